#include "import/source.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

#include "common/crash_guard.hpp"
#include "common/input_error.hpp"
#include "import/clang/preprocessing.hpp"
#include "import/clang/unit.hpp"
#include "import/pasted/rewrite.hpp"
#include "import/pasted/supplies.hpp"
#include "import/pasted/vocabulary.hpp"
#include "import/pasted/windows_headers.hpp"
#include "import/toolchain.hpp"

namespace convoke {
namespace {

using pasted::Reach;
using Functions = std::optional<std::vector<Declaration>>;

void report_crash(int /*signal*/, siginfo_t* /*details*/, void* /*context*/) {
    exit_saying(2,
                "convoke: Clang could not finish reading the source, most likely because something in it is "
                "nested thousands of levels deep. Give only the declarations that you need.\n");
}

/// Adds the last semicolon, and the types of `--varargs` where they can name the source's own.
std::string completed(const std::string& text, const std::string& varargs) {
    const llvm::StringRef trimmed = llvm::StringRef(text).rtrim();
    const llvm::StringRef last_line = trimmed.substr(trimmed.find_last_of("\r\n") + 1);
    const bool is_line_taken = last_line.contains('#') || last_line.contains("//") || trimmed.contains("\\\n");
    std::string result = trimmed.str() + (is_line_taken ? "\n\n;" : trimmed.ends_with(";") ? "" : ";");
    if (const llvm::StringRef types = llvm::StringRef(varargs).trim(); !types.empty() && types != "void") {
        // With a first parameter, C cannot take a misspelt type for an old-style parameter name.
        result += fmt::format("\nvoid {}(int,\n#line 1 \"{}\"\n{}\n);", varargs_carrier, setting_name(Setting::varargs),
                              pasted::plain_characters(types));
    }
    return result;
}

/// One way to take a source.
struct Reading {
    bool is_cxx;
    Reach reach = Reach::standard;
    std::string headers{};
};

/// Tries a source as C, then as C++, and only then as something pasted from elsewhere, so that
/// valid input is never rewritten.
class Importer {
public:
    Importer(const Source& source, const Selection& selection, const Target& target)
        : source_(source), selection_(selection), target_(target) {}

    std::vector<Declaration> run() {
        require_plain_meaning(source_.text, source_.path.empty() ? "the source" : fmt::format("'{}'", source_.path));
        const std::string text = pasted::plain_characters(source_.text);
        Functions functions = read({.text = text}, {.is_cxx = false});
        if (!functions) functions = read({.text = text}, {.is_cxx = true});
        if (!functions) functions = read_pasted(text);
        if (!functions) throw InputError(failure_message());
        return std::move(*functions);
    }

private:
    Functions read(const pasted::Rewritten& input, const Reading& reading) {
        if (source_.language == (reading.is_cxx ? Language::c : Language::cxx)) return std::nullopt;
        // A decompiler's function bodies are full of names that nothing declares.
        Attempt attempt{.is_cxx = reading.is_cxx,
                        .text = completed(input.text, selection_.varargs),
                        .skips_bodies = reading.reach == Reach::opaque};
        if (reading.reach != Reach::standard) {
            attempt.notations = pasted::take_custom_notation(attempt.text, target_.architecture);
        }
        pasted::Supplies supplies(attempt.text, reading.is_cxx, reading.reach, target_);
        while (true) {
            attempt.prelude = supplies.prelude(reading.headers) + input.prelude;
            Unit unit(attempt, source_, target_);
            if (unit.complaints().count == 0) {
                std::vector<Declaration> functions = read_functions(unit, source_, selection_, target_);
                note_guesses(functions, supplies.guessed());
                return functions;
            }
            if (supplies.learn(unit.complaints().unknown_names)) continue;
            if (reading.headers.empty()) remember(std::move(attempt), unit.complaints());
            return std::nullopt;
        }
    }

    Functions read_pasted(const std::string& text) {
        pasted::Rewritten input = pasted::remove_notation(text);
        const bool is_foreign = input.text != text || pasted::has_foreign_words(pasted::Tokens(text), target_);
        const bool needs_convention = is_foreign && lacks_convention(pasted::Tokens(input.text));
        Functions functions = read_foreign(input, is_foreign, needs_convention);
        if (!functions || !needs_convention) return functions;

        const auto is_unsettled = [](const Declaration& function) {
            return function.signature.convention == Convention::unspecified && !function.signature.is_variadic;
        };
        std::string_view note = "The text names no convention; this one is from Windows' own header.";
        if (input.has_directions && std::ranges::any_of(*functions, is_unsettled)) {
            input.text = pasted::with_winapi(input.text);
            functions = read_foreign(input, is_foreign, false);
            if (!functions) return functions;
            note =
                "Microsoft's pages leave out WINAPI, so it is supplied. If this function is not Windows' own, write "
                "its convention.";
        }
        for (Declaration& function : *functions) {
            if (function.signature.convention != Convention::unspecified) function.notes.emplace_back(note);
        }
        return functions;
    }

    /// From the cheapest and surest way to the one that assumes most.
    Functions read_foreign(const pasted::Rewritten& as_c, bool is_foreign, bool needs_convention) {
        pasted::Rewritten as_cxx = as_c;
        pasted::add_missing_classes(as_cxx);
        const bool has_stand_ins = !as_cxx.prelude.empty();
        const pasted::Tokens tokens(as_c.text);
        const std::string folder = as_c.text.find("#include") == std::string::npos ? mingw_headers(target_) : "";
        std::optional<std::string> header;
        const auto home = [&] {
            if (!header) header = has_stand_ins ? "" : pasted::find_windows_header(tokens, folder);
            return *header;
        };

        for (const bool is_cxx : {false, true}) {
            if (!is_cxx && has_stand_ins) continue;
            const pasted::Rewritten& input = is_cxx ? as_cxx : as_c;
            const auto read_with_windows = [&](bool types_only) {
                return read(input, {is_cxx, Reach::foreign, pasted::windows_includes(tokens, home(), types_only)});
            };
            // A prototype that differs from the header's is an error in C, but would pass for an overload in C++.
            const bool asks_windows_first = needs_convention && !folder.empty() &&
                                            (!is_cxx || source_.language == Language::cxx) && !home().empty();
            Functions functions = asks_windows_first ? read_with_windows(false) : std::nullopt;
            if (!functions) functions = read(input, {is_cxx, Reach::foreign});
            if (!functions && !folder.empty() && misses_windows_name()) functions = read_with_windows(true);
            if (!functions && (is_foreign || has_stand_ins)) functions = read(input, {is_cxx, Reach::opaque});
            if (functions) return functions;
        }
        return std::nullopt;
    }

    /// Only 32-bit Windows has a choice of conventions for its own functions.
    [[nodiscard]] bool lacks_convention(const pasted::Tokens& tokens) const {
        for (std::size_t index = 0; index < tokens.size(); ++index) {
            if (pasted::is_convention(tokens[index]) || pasted::is_custom_mark(tokens[index])) return false;
        }
        return target_.is_win32();
    }

    /// Windows writes its types in capitals.
    [[nodiscard]] bool misses_windows_name() const {
        return std::ranges::any_of(complaints_.unknown_names, [](const std::string& name) {
            return name.size() > 2 && std::ranges::none_of(name, llvm::isLower);
        });
    }

    static void note_guesses(std::vector<Declaration>& functions, const pasted::Names& guessed) {
        if (guessed.empty()) return;
        for (Declaration& function : functions) {
            pasted::Names used;
            for (const std::string_view word : pasted::tokenize(function.declaration)) {
                if (guessed.contains(word)) used.emplace(word);
            }
            if (used.empty()) continue;
            function.notes.push_back(fmt::format(
                "Nothing declares {}. A pointer travels the same whatever it points to, but the C++ symbol may differ.",
                fmt::join(used, ", ")));
        }
    }

    /// The reading that got furthest is most likely the one that was meant.
    void remember(Attempt attempt, const Complaints& complaints) {
        const auto merit = [](const Complaints& of) {
            return std::pair(of.first_offset, -static_cast<long>(of.count));
        };
        if (complaints_.count > 0 && merit(complaints) < merit(complaints_)) return;
        best_attempt_ = std::move(attempt);
        complaints_ = complaints;
    }

    std::string failure_message() {
        best_attempt_.suggests = true;
        const Unit unit(best_attempt_, source_, target_);
        const Complaints& complaints = unit.complaints();
        std::string advice =
            "Correct the source. For a type or macro that it does not declare, add its definition, its #include, or " +
            setting_usage(Setting::define) + ".";
        if (target_.system != System::windows && pasted::has_foreign_words(pasted::Tokens(source_.text), target_) &&
            misses_windows_name()) {
            advice += fmt::format(" For all of Windows' types, add {} or {}.", setting_name(Setting::target, "win64"),
                                  setting_name(Setting::target, "win32"));
        }
        if (!complaints.missing_header.empty()) advice = missing_header_advice(complaints.missing_header, target_);
        const std::string_view language = source_.language == Language::detect ? "C or C++"
                                          : best_attempt_.is_cxx               ? "C++"
                                                                               : "C";
        return fmt::format("the source does not compile as {} for {}:\n{}{}", language, target_.name, complaints.text,
                           advice);
    }

    const Source& source_;
    const Selection& selection_;
    const Target& target_;
    Attempt best_attempt_;
    Complaints complaints_;
};

}  // namespace

Language language_of_file(const std::string& path) {
    const std::string_view extension = llvm::sys::path::extension(path);
    if (pasted::is_among(extension, ".c .i")) return Language::c;
    const bool is_cxx =
        pasted::is_among(extension, ".cpp .cc .cxx .c++ .cp .C .CPP .hpp .hh .hxx .h++ .HPP .ipp .tcc .ii");
    return is_cxx ? Language::cxx : Language::detect;
}

std::vector<Declaration> import_source(const Source& source, const Selection& selection, const Target& target) {
    const CrashGuard guard(report_crash);
    return import_unguarded(source, selection, target);
}

std::vector<Declaration> import_unguarded(const Source& source, const Selection& selection, const Target& target) {
    return Importer(source, selection, target).run();
}

}  // namespace convoke
