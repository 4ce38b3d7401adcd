#include "cli/answering.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "common/write_file.hpp"

namespace convoke::cli {

void AnsweringCommand::add_output(std::vector<Option>& options, std::span<const char* const> formats) {
    if (std::ranges::count(formats, std::string_view("svg")) > 0) {
        options.push_back({"--theme",
                           "THEME",
                           "Colours of svg and html; auto follows the viewer",
                           &form_.theme,
                           {"auto", "light", "dark"}});
    }
    options.push_back(
        {"--format", "FORMAT", "How to write the result", &form_.format, {formats.begin(), formats.end()}});
    options.push_back({"-o,--output", "FILE", "Write the result to FILE", &path_});
}

ExitStatus AnsweringCommand::run() {
    const char* no_colour = std::getenv("NO_COLOR");
    form_.is_standard_output = path_.empty();
    form_.use_colour = path_.empty() && isatty(STDOUT_FILENO) != 0 && (no_colour == nullptr || *no_colour == '\0');
    const Answer given = answer(form_);
    if (given.result) write_file(path_.empty() ? "-" : path_, *given.result);
    std::fputs(given.messages.c_str(), stderr);
    return given.status;
}

}  // namespace convoke::cli
