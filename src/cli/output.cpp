#include "cli/output.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "common/write_file.hpp"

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

void OutputOptions::write(std::string_view result) const { write_file(path.empty() ? "-" : path, result); }

}  // namespace convoke::cli
