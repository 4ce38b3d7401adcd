// The man page, from the definitions that the parser and the help use.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "cli/command.hpp"
#include "common/write_file.hpp"

namespace convoke::cli {
namespace {

/// Text for roff, in which commands can still be copied as they are shown.
std::string roff_escaped(std::string_view text) {
    std::string out = "\\&";
    for (const char c : text) {
        switch (c) {
        case '\\': out += "\\e"; break;
        case '-': out += "\\-"; break;
        case '\'': out += "\\(aq"; break;
        case '`': out += "\\(ga"; break;
        case ',': out += ",\\:"; break;
        default: out += c;
        }
    }
    return out;
}

std::string section_for(const CommandEntry& entry) {
    const std::unique_ptr<Command> command = entry.make();
    std::string usage = fmt::format("convoke {}", entry.name);
    std::string items;
    for (const Option& option : command->options()) {
        const std::string names = fmt::format("{}{}", fmt::join(option.spellings(), ", "),
                                              option.is_positional() && option.is_repeatable() ? "..." : "");
        const std::string value = option.is_positional() || option.value_name.empty() ? "" : " " + option.value_name;
        if (option.is_required) {
            usage += fmt::format(" {}{}", names, value);
        } else if (option.is_positional()) {
            usage += fmt::format(" [{}]", names);
        }
        items += fmt::format(".TP\n\\fB{}\\fI{}\\fR\n{}\n", roff_escaped(names), roff_escaped(value),
                             roff_escaped(option.full_help()));
    }
    return fmt::format(".SS {}\n{}.\n{}.PP\nExample:\n.IP\n.B {}\n", roff_escaped(usage), roff_escaped(entry.summary),
                       items, roff_escaped(entry.example));
}

class Manual : public Command {
public:
    std::vector<Option> options() override { return {}; }

    ExitStatus run() override {
        std::string page = fmt::format(
            ".TH CONVOKE 1 \"\" \"convoke {}\"\n.nh\n.ad l\n.SH NAME\nconvoke \\- {}\n.SH SYNOPSIS\n"
            ".B convoke\n.I COMMAND\n[\\fIOPTIONS\\fR]\n.SH COMMANDS\n",
            CONVOKE_VERSION, tool_summary);
        for (const CommandEntry& entry : commands()) page += section_for(entry);
        page += fmt::format(
            ".SH EXIT STATUS\n{}\n.SH ENVIRONMENT\n.TP\n.B NO_COLOR\nTurns colour off.\n"
            ".SH SEE ALSO\nThe manual, in share/doc/convoke under the prefix that Convoke is installed in.\n",
            exit_statuses);
        write_file("-", page);
        return ExitStatus::all_is_well;
    }
};

const Registration<Manual> manual_command("manual", "Print the man page", "convoke manual | man -l -");

}  // namespace
}  // namespace convoke::cli
