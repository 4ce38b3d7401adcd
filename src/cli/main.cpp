#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <sstream>

#include "cli/command.hpp"
#include "common/input_error.hpp"
#include "common/suggest.hpp"
#include "common/write_file.hpp"
#include "report/text.hpp"

namespace convoke::cli {
namespace {

constexpr std::size_t help_indent = 34;

/// Lets the messages of all lower layers speak of flags.
void name_settings_by_their_flags() {
    rename_setting(Setting::target, "--target", "TARGET");
    rename_setting(Setting::compiler, "--compiler", "COMPILER");
    rename_setting(Setting::language, "--lang", "LANGUAGE");
    rename_setting(Setting::function, "--function", "NAME");
    rename_setting(Setting::all_functions, "--all");
    rename_setting(Setting::varargs, "--varargs", "'TYPE, ...'");
    rename_setting(Setting::include_folder, "-I", "FOLDER");
    rename_setting(Setting::define, "-D", "NAME=VALUE");
    rename_setting(Setting::sysroot, "--sysroot", "FOLDER");
    rename_setting(Setting::compiler_flags, "--cflags", "'FLAGS'");
    rename_setting(Setting::encoding, "--encoding", "NAME");
    rename_setting(Setting::callee_function, "--callee-function", "NAME");
    rename_setting(Setting::callee_varargs, "--callee-varargs", "'TYPE, ...'");
    rename_setting(Setting::types, "--types", "SOURCE");
    rename_setting(Setting::against, "--against", "FILE");
    rename_setting(Setting::library, "--library", "NAME");
    rename_setting(Setting::reference, "--reference", "FOLDER");
    rename_setting(Setting::new_baseline, "--write-baseline", "FILE");
    rename_setting(Setting::verbose, "--verbose");
    rename_setting(Setting::format, "--format", "FORMAT");
    rename_setting(Setting::role, "--as", "ROLE");
    rename_setting(Setting::adapter_convention, "--from", "CONVENTION");
    rename_setting(Setting::symbol, "--name", "SYMBOL");
}

/// CLI11 splits `[1, 2]` at its commas, and takes `-.5` and `-inf` for options. A word behind this
/// mark reaches its command as it was typed.
constexpr char verbatim_mark = '\x1F';

bool needs_mark(std::string_view word) {
    const bool is_text = word.starts_with('-') && word.size() > 1 && word[1] != '-' &&
                         std::isalpha(static_cast<unsigned char>(word[1])) == 0;
    return is_text || word.empty() || word == "-inf" || word == "-nan" || word == "-i" || word == "++" ||
           word == "%%" || word.starts_with('[') || word.starts_with('{') || word.starts_with(verbatim_mark);
}

/// Last first, as CLI11 wants them.
std::vector<std::string> marked_words(std::span<char*> arguments) {
    std::vector<std::string> words;
    bool are_options_over = false;
    for (const std::string word : arguments) {
        if (word == "--" && !std::exchange(are_options_over, true)) continue;
        words.push_back(are_options_over || needs_mark(word) ? verbatim_mark + word : word);
    }
    std::ranges::reverse(words);
    return words;
}

std::string wrapped(std::string_view text, std::size_t indent) {
    return fmt::to_string(fmt::join(wrap(text, text_columns - indent), "\n"));
}

class Help : public CLI::Formatter {
public:
    Help() { column_width(help_indent); }

    std::string make_option_opts(const CLI::Option* option) const override {
        return option->get_positional() || option->get_option_text().empty() ? "" : " " + option->get_option_text();
    }
};

void add_option(CLI::App& app, const Option& option) {
    const std::string help = wrapped(option.full_help(), help_indent);
    if (bool* const* flag = std::get_if<bool*>(&option.destination)) {
        app.add_flag(option.names, **flag, help);
        return;
    }
    CLI::Option* added = nullptr;
    if (std::string* const* text = std::get_if<std::string*>(&option.destination)) {
        added = app.add_option(option.names, **text, help);
    } else {
        added = app.add_option(option.names, *std::get<std::vector<std::string>*>(option.destination), help);
        // Otherwise `--target A SOURCE` would take SOURCE for a second target.
        if (!option.is_positional()) added->allow_extra_args(false);
    }
    added->option_text(option.value_name)->required(option.is_required);
    added->transform([](std::string word) { return word.starts_with(verbatim_mark) ? word.erase(0, 1) : word; });
    if (!option.choices.empty()) added->check(CLI::IsMember(option.choices));
}

/// Says what is wrong with a command line, and what may have been meant.
std::string usage_message(const CLI::App& app, const CLI::ParseError& error) {
    const std::vector<std::string> unused = app.remaining(true);
    std::vector<std::string> known;
    if (app.get_subcommands().empty()) {
        for (const CommandEntry& entry : commands()) known.emplace_back(entry.name);
        return fmt::format("{} The commands are {}; `convoke --help` says what they do.",
                           unused.empty()
                               ? "a command is needed."
                               : fmt::format("unknown command '{}'.{}", unused[0], did_you_mean(unused[0], known)),
                           fmt::join(known, ", "));
    }
    const CLI::App& command = *app.get_subcommands().front();
    std::string cause = std::string(error.what()) + ".";
    if (!unused.empty() && unused[0].starts_with('-')) {
        for (const CLI::Option* option : command.get_options()) known.push_back(option->get_name());
        const std::string name = unused[0].substr(0, unused[0].find('='));
        cause = fmt::format("unknown option '{}'.{} If it is no option, put -- before it.", name,
                            did_you_mean(name, known));
    } else if (!unused.empty()) {
        cause = fmt::format("'{}' is one argument too many. Put a declaration in quotes, as one argument.", unused[0]);
    }
    std::erase(cause, verbatim_mark);
    return fmt::format("{} See `convoke {} --help`.", cause, command.get_name());
}

ExitStatus run(std::span<char*> arguments) {
    name_settings_by_their_flags();
    CLI::App app(fmt::format("{}.\n", tool_summary), "convoke");
    app.formatter(std::make_shared<Help>());
    app.require_subcommand(1);
    app.set_help_flag("-h,--help", "Show this help");
    app.set_version_flag("--version", "convoke " CONVOKE_VERSION, "Show the version");
    app.footer(fmt::format("`convoke COMMAND --help` has a command's options and an example.\nExit status: {}",
                           exit_statuses));

    // The command that people want first comes first, and not by the alphabet.
    std::ranges::sort(commands(), {},
                      [](const CommandEntry& entry) { return std::pair(entry.name != "explain", entry.name); });
    std::vector<std::pair<CLI::App*, std::unique_ptr<Command>>> choices;
    for (const CommandEntry& entry : commands()) {
        CLI::App* subcommand = app.add_subcommand(std::string(entry.name), wrapped(entry.summary, help_indent));
        subcommand->footer(fmt::format("Example:\n  {}", entry.example));
        choices.emplace_back(subcommand, entry.make());
        for (const Option& option : choices.back().second->options()) add_option(*subcommand, option);
    }

    try {
        std::vector<std::string> words = marked_words(arguments);
        if (!words.empty() && words.back() == "help") {
            words.pop_back();
            words.insert(words.begin(), "--help");
        }
        app.parse(words);
    } catch (const CLI::Success& request) {
        std::ostringstream text;
        app.exit(request, text);
        write_file("-", text.str());
        return ExitStatus::all_is_well;
    } catch (const CLI::ParseError& error) {
        throw InputError(usage_message(app, error));
    }
    const auto chosen = std::ranges::find_if(choices, [](const auto& choice) { return choice.first->parsed(); });
    return chosen->second->run();
}

}  // namespace
}  // namespace convoke::cli

int main(int argc, char** argv) {
    try {
        return static_cast<int>(convoke::cli::run({argv + 1, argv + argc}));
    } catch (const std::exception& error) {
        fmt::print(stderr, "convoke: {}\n", convoke::printable(error.what()));
        return static_cast<int>(convoke::ExitStatus::bad_input);
    }
}
