#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "report/answer.hpp"

namespace convoke::cli {

inline constexpr std::string_view tool_summary = "Explains, compares and makes calls in any calling convention";

inline constexpr std::string_view exit_statuses =
    "0 all is well, 1 a mismatch or a cause was found, 2 bad usage or bad input.";

struct Option {
    /// `-o,--output` for a flag, `SOURCE` for a positional argument.
    std::string names;
    /// What help calls the value: `FILE`.
    std::string value_name;
    std::string help;
    /// A vector makes a flag repeatable, and makes a positional argument take the rest.
    std::variant<bool*, std::string*, std::vector<std::string>*> destination;
    /// When not empty, the only values allowed.
    std::vector<std::string> choices{};
    bool is_required = false;

    [[nodiscard]] bool is_positional() const { return !names.starts_with('-'); }
    [[nodiscard]] bool is_flag() const { return std::holds_alternative<bool*>(destination); }
    [[nodiscard]] bool is_repeatable() const { return std::holds_alternative<std::vector<std::string>*>(destination); }
    [[nodiscard]] std::vector<std::string> spellings() const;
    /// With the choices.
    [[nodiscard]] std::string full_help() const;
};

/// An option that takes gcc, clang or msvc.
Option compiler_option(std::string& compiler, std::string names = "--compiler",
                       std::string help = "Whose rules apply where compilers disagree");

/// One subcommand. Options are plain data, which keeps the parser's headers to one file.
class Command {
public:
    virtual ~Command() = default;

    virtual std::vector<Option> options() = 0;
    /// Runs once the options are filled in. Throws InputError for bad input.
    virtual ExitStatus run() = 0;
};

struct CommandEntry {
    std::string_view name;
    std::string_view summary;
    /// A whole command line, for the help.
    std::string_view example;
    std::unique_ptr<Command> (*make)();
};

inline std::vector<CommandEntry>& commands() {
    static std::vector<CommandEntry> entries;
    return entries;
}

/// A constant of this type in a command's file adds the command to the tool.
template <typename Concrete>
struct Registration {
    Registration(std::string_view name, std::string_view summary, std::string_view example) {
        commands().push_back(
            {name, summary, example, []() -> std::unique_ptr<Command> { return std::make_unique<Concrete>(); }});
    }
};

}  // namespace convoke::cli
