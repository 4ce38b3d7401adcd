// Shell completion, from the definitions that the parser and the help use.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/command.hpp"
#include "common/write_file.hpp"
#include "model/target.hpp"

namespace convoke::cli {
namespace {

/// Empty where the value is free text or a path.
std::vector<std::string> values_of(const Option& option) {
    if (option.value_name != "TARGET") return option.choices;
    std::vector<std::string> names;
    names.reserve(targets.size());
    for (const Target& target : targets) names.emplace_back(target.name);
    return names;
}

/// With a backslash before each of the `special` characters.
std::string escaped(std::string_view text, std::string_view special) {
    std::string out;
    for (const char c : text) {
        if (special.find(c) != std::string_view::npos) out += '\\';
        out += c;
    }
    return out;
}

/// In single quotes, as all three shells read them.
std::string shell_quoted(std::string_view text) {
    std::string out = "'";
    for (const char c : text) out += c == '\'' ? std::string_view("'\\''") : std::string_view(&c, 1);
    return out + "'";
}

std::vector<Option> options_of(const CommandEntry& entry) {
    std::vector<Option> options = entry.make()->options();
    options.push_back({"-h,--help", "", "Show the command's help", static_cast<bool*>(nullptr)});
    return options;
}

std::string for_bash() {
    std::string names;
    std::string cases;
    for (const CommandEntry& entry : commands()) {
        names += fmt::format(" {}", entry.name);
        std::string flags;
        std::string others;
        for (const Option& option : options_of(entry)) {
            const std::string values = fmt::to_string(fmt::join(values_of(option), " "));
            if (option.is_positional()) {
                others += values;
                continue;
            }
            for (const std::string& spelling : option.spellings()) {
                flags += " " + spelling;
                if (!option.is_flag())
                    cases += fmt::format("    {}:{}:*) words={} ;;\n", entry.name, spelling, shell_quoted(values));
            }
        }
        cases += fmt::format("    {0}:*:-*) words={1} ;;\n    {0}:*) words={2} ;;\n", entry.name, shell_quoted(flags),
                             shell_quoted(others));
    }
    return fmt::format(R"(_convoke() {{
    local words=
    case ${{COMP_WORDS[1]}}:$3:$2 in
{}    esac
    ((COMP_CWORD > 1)) || words={}
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _convoke convoke
)",
                       cases, shell_quoted("--help --version" + names));
}

std::string for_zsh() {
    std::string names;
    std::string cases;
    for (const CommandEntry& entry : commands()) {
        names += " " + shell_quoted(fmt::format("{}:{}", entry.name, entry.summary));
        cases += fmt::format("{}) _arguments", entry.name);
        std::string others = "_files";
        for (const Option& option : options_of(entry)) {
            const std::vector<std::string> values = values_of(option);
            const std::string action = values.empty() ? "_files" : fmt::format("({})", fmt::join(values, " "));
            if (option.is_positional()) {
                others = action;
                continue;
            }
            for (const std::string& spelling : option.spellings()) {
                const std::string value =
                    option.is_flag() ? "" : fmt::format(":{}:{}", escaped(option.value_name, ":"), action);
                cases += " " + shell_quoted(fmt::format("{}{}[{}]{}", option.is_repeatable() ? "*" : "", spelling,
                                                        escaped(option.help, "[]:\\"), value));
            }
        }
        cases += fmt::format(" '*:argument:{}' ;;\n", others);
    }
    return fmt::format(R"(#compdef convoke
if ((CURRENT == 2)); then
    local -a names=({})
    _describe command names
    return
fi
shift words
((CURRENT--))
case $words[1] in
{}esac
)",
                       names, cases);
}

std::string for_fish() {
    std::string script;
    for (const CommandEntry& entry : commands()) {
        script += fmt::format("complete -c convoke -n __fish_use_subcommand -f -a {} -d {}\n", entry.name,
                              shell_quoted(escaped(entry.summary, "\\")));
        for (const Option& option : options_of(entry)) {
            const std::vector<std::string> values = values_of(option);
            if (option.is_positional() && values.empty()) continue;
            script += fmt::format("complete -c convoke -n '__fish_seen_subcommand_from {}'", entry.name);
            if (!option.is_positional()) {
                for (const std::string& spelling : option.spellings())
                    script += spelling.starts_with("--") ? " -l " + spelling.substr(2) : " -s " + spelling.substr(1);
                if (!option.is_flag()) script += " -r";
            }
            if (!values.empty()) script += fmt::format(" -f -a '{}'", fmt::join(values, " "));
            script += fmt::format(" -d {}\n", shell_quoted(escaped(option.help, "\\")));
        }
    }
    return script;
}

class Completion : public Command {
public:
    std::vector<Option> options() override {
        return {{"SHELL", "", "The shell", &shell_, {"bash", "zsh", "fish"}, true}};
    }

    ExitStatus run() override {
        write_file("-", shell_ == "bash" ? for_bash() : shell_ == "zsh" ? for_zsh() : for_fish());
        return ExitStatus::all_is_well;
    }

private:
    std::string shell_;
};

const Registration<Completion> completion_command("completion", "Print the script that completes commands in a shell",
                                                  "source <(convoke completion bash)");

}  // namespace
}  // namespace convoke::cli
