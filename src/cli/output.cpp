#include "cli/output.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "common/input_error.hpp"

namespace convoke::cli {

void OutputOptions::add_to(std::vector<Option>& options, std::vector<std::string> formats) {
    if (std::ranges::count(formats, "svg") > 0) {
        options.push_back({"--theme",
                           "THEME",
                           "Colours of svg and html; auto follows the viewer",
                           &theme,
                           {"auto", "light", "dark"}});
    }
    options.push_back({"--format", "FORMAT", "How to write the result", &format, std::move(formats)});
    options.push_back({"-o,--output", "FILE", "Write the result to FILE", &path});
}

bool OutputOptions::wants_colour() const {
    const char* no_colour = std::getenv("NO_COLOR");
    return path.empty() && isatty(STDOUT_FILENO) != 0 && (no_colour == nullptr || *no_colour == '\0');
}

void OutputOptions::write(std::string_view result) const {
    const bool to_file = !path.empty() && path != "-";
    std::FILE* file = to_file ? std::fopen(path.c_str(), "wb") : stdout;
    bool written = file != nullptr && std::fwrite(result.data(), 1, result.size(), file) == result.size();
    if (file != nullptr) written = (to_file ? std::fclose(file) : std::fflush(file)) == 0 && written;
    if (!written) {
        throw InputError(fmt::format("cannot write to {}: {}. Name another place with -o FILE.",
                                     to_file ? path : "standard output", std::strerror(errno)));
    }
}

}  // namespace convoke::cli
