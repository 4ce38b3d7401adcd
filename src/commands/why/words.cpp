#include "commands/why/words.hpp"

#include <fmt/format.h>

#include "commands/why/usual.hpp"
#include "common/input_error.hpp"
#include "declaration/keywords.hpp"
#include "symbols/name.hpp"

namespace convoke {
namespace {

using fmt::format;
using Family = Platform::Family;

std::string platform_text(const Platform& platform, std::string_view processor) {
    constexpr auto formats = std::to_array<std::string_view>({"", " (ELF)", " Windows", " (Mach-O)"});
    const std::string width =
        platform.pointer_size != 0 ? format("{}-bit", 8 * platform.pointer_size) : "another platform";
    return format("{}{}", processor.empty() ? width : std::string(processor),
                  formats[static_cast<std::size_t>(platform.family)]);
}

std::string_view library_of(const SymbolName& parts) {
    const auto has = [&](std::string_view mark) { return parts.declaration.find(mark) != std::string::npos; };
    if (has("__1::") || has("__2::") || has("__ndk1::") || has("__Cr::")) return "libc++";
    if (has("__debug::")) return "libstdc++ with _GLIBCXX_DEBUG";
    return has("cxx11") ? "libstdc++ with _GLIBCXX_USE_CXX11_ABI=1" : "libstdc++ with _GLIBCXX_USE_CXX11_ABI=0";
}

class Explainer {
public:
    Explainer(const Match& match, const LinkMessage& message, LinkError& error)
        : wanted_(match.name->parts),
          platform_(match.name->platform),
          found_(*match.definition),
          message_(message),
          error_(error),
          place_(found_.place.empty() ? "the other side" : found_.place) {}

    void explain(NameDifference difference) {
        using enum NameDifference;
        switch (difference) {
        case none: return not_linked();
        case hidden_in_library: return hidden();
        case is_static:
            return say(Cause::not_exported, format("{} defines it, but only for its own use.", place_),
                       "Remove 'static' from the definition, or take it out of its unnamed namespace.");
        case wants_import:
            return say(
                Cause::linkage,
                format("It is declared __declspec(dllimport), but {} holds the code itself and is no import library.",
                       place_),
                "Declare it without dllimport, usually by defining the library's macro for static use, or link the "
                "DLL's import library.");
        case needs_import:
            return say(Cause::linkage, format("It is data in a DLL, for which {} has only a pointer.", place_),
                       "Declare it __declspec(dllimport).");
        case convention: return other_convention();
        case library: return other_library();
        case compiler:
            return say(
                Cause::library_abi,
                format("{} was built for {} C++ ABI, and the caller for the other. Their names and classes differ.",
                       place_, found_.parts.scheme == Scheme::microsoft ? "Microsoft's" : "GCC's"),
                "Build both sides with the same toolchain, or let them meet in extern \"C\" functions.");
        case language: return other_language();
        case architecture: return other_architecture();
        default: return other_parameters();
        }
    }

private:
    void say(Cause cause, std::string message, std::string fix) {
        error_.cause = cause;
        error_.message = std::move(message);
        error_.fix = std::move(fix);
    }

    void not_linked() {
        const bool is_dll = found_.kind == FileKind::shared_library && found_.platform.family == Family::windows;
        std::string fix =
            format("Add {} to the link command", found_.path.empty() ? "the library that defines it" : found_.path);
        if (is_dll) {
            fix = format("Add the import library of {} to the link command", found_.path);
            if (wanted_.argument_bytes && !found_.parts.argument_bytes)
                fix += format(". If you make it from a .def file, write {}@{} there and use dlltool -k", wanted_.name,
                              *wanted_.argument_bytes);
        } else if (message_.linker == Linker::gnu && found_.kind != FileKind::object) {
            fix += ", after the files that use it: this linker takes from a library only what is needed by then";
        }
        say(Cause::not_linked,
            format("{} defines it, so that file did not reach the linker{}.",
                   found_.place.empty() ? "A library that another one loads" : found_.place,
                   message_.linker == Linker::gnu && message_.kind != LinkMessage::Kind::indirect &&
                           found_.kind != FileKind::object
                       ? ", or came too early"
                       : ""),
            fix + ".");
        if (platform_.processor.empty() && platform_.pointer_size == 0 && found_.kind && found_.processor != "x86-64") {
            error_.notes.push_back(format("That file is for {}. The log does not tell what is linked for; {} does.",
                                          found_.processor, setting_name(Setting::target)));
        }
    }

    void hidden() {
        say(Cause::not_exported, format("{} holds it, but does not export it.", place_),
            found_.platform.family == Family::windows
                ? "Mark the definition __declspec(dllexport), or list it in the DLL's .def file."
                : "Give the definition __attribute__((visibility(\"default\"))), and see that it is not static, nor "
                  "hidden by a version script.");
    }

    /// What the definition's name or code says of its convention.
    [[nodiscard]] std::string found_convention() const {
        if (found_.parts.convention != Convention::unspecified) return std::string(name_of(found_.parts.convention));
        if (found_.reads_registers) return "a function that takes arguments in registers";
        return found_.callee_pops ? format("a function that pops {} bytes", *found_.callee_pops)
                                  : "a function in the default convention";
    }

    void other_convention() {
        const Target& windows = *find_target("i686-windows-msvc");
        const std::string_view wanted =
            wanted_.convention != Convention::unspecified ? name_of(wanted_.convention) : "the default convention";
        const std::string_view keyword = keyword_of(found_.parts.convention, windows);
        std::string message =
            format("The caller declares it {}, but {} defines it as {}.", wanted, place_, found_convention());
        if (message_.kind == LinkMessage::Kind::fixed_up) {
            message += " The linker joined the two all the same";
            const std::uint32_t bytes = wanted_.argument_bytes.value_or(found_.parts.argument_bytes.value_or(0));
            message +=
                bytes == 0
                    ? "; without parameters that does no harm."
                    : format(", so unless the name misleads, each call leaves the stack pointer off by up to {} bytes.",
                             bytes);
        }
        say(Cause::convention, message,
            format("Give both sides the same convention{}, best through one macro in a header that both include. An "
                   "alias or "
                   "--enable-stdcall-fixup would link, and then corrupt the stack.",
                   keyword.empty() ? "" : format(": declare it {}", keyword)));
    }

    void other_library() {
        const std::string_view wanted = library_of(wanted_);
        const std::string_view found = library_of(found_.parts);
        const bool is_dual_abi = wanted.find("CXX11") != wanted.npos && found.find("CXX11") != found.npos;
        say(Cause::library_abi,
            format("The caller was built for {}, and {} for {}. Their types have different layouts.", wanted, place_,
                   found),
            is_dual_abi
                ? format("Rebuild {} with -D{}, or build the caller with -D{}.", place_,
                         wanted.substr(wanted.find('_')), found.substr(found.find('_')))
                : "Build both sides with the same C++ library and the same settings for it (-stdlib, _GLIBCXX_DEBUG).");
    }

    void other_language() {
        if (wanted_.scheme == Scheme::c) {
            say(Cause::linkage, format("The caller asks for a C name, but {} was compiled as C++.", place_),
                "Declare it extern \"C\" in a header that the C++ file includes before the definition.");
        } else {
            say(Cause::linkage, format("The caller asks for a C++ name, but {} defines it with C linkage.", place_),
                "Put extern \"C\" before the declaration, or around the #include of its header.");
        }
        const Convention found = found_.parts.convention;
        if (found != Convention::unspecified && wanted_.convention != Convention::unspecified &&
            found != wanted_.convention && found_.is_function) {
            error_.notes.push_back(
                format("The conventions differ too: {} against {}.", name_of(wanted_.convention), name_of(found)));
        }
    }

    void other_architecture() {
        const std::string wanted = platform_text(platform_, platform_.processor);
        const bool is_known = platform_.contradicts(found_.platform);
        say(Cause::architecture,
            format("{} defines it for {}, but the link is for {}.", place_,
                   platform_text(found_.platform, found_.processor), is_known ? wanted : "another platform"),
            format("Link a build of {} for {}, or build the rest for {}.", found_.path,
                   is_known ? wanted : "your target", found_.processor));
    }

    void other_parameters() {
        std::string message;
        if (wanted_.scheme == Scheme::c) {
            message = format("The caller passes {} bytes of parameters, but the function in {} takes {}.",
                             wanted_.argument_bytes.value_or(0), place_,
                             found_.parts.argument_bytes.value_or(found_.callee_pops.value_or(0)));
        } else {
            message = format("The caller declares {}, but {} defines {}.", wanted_.declaration, place_,
                             found_.parts.declaration);
        }
        say(Cause::parameters, message,
            "Make the declaration and the definition agree, by including one header in both. If they do agree, one "
            "side was built from an older version.");
    }

    const SymbolName& wanted_;
    const Platform& platform_;
    const Definition& found_;
    const LinkMessage& message_;
    LinkError& error_;
    std::string place_;
};

}  // namespace

std::string describe_name(const SymbolName& parts) {
    std::string text;
    if (parts.scheme != Scheme::c) {
        text = format("the C++ {} {}", parts.parameters.empty() ? "object" : "function", parts.declaration);
    } else {
        text = format("the C {} {}", parts.argument_bytes ? "function" : "name", parts.name);
    }
    if (parts.argument_bytes) {
        text += format(", {} with {} bytes of parameters", name_of(parts.convention), *parts.argument_bytes);
    } else if (parts.scheme == Scheme::c && parts.convention != Convention::unspecified) {
        text += format(", a {} function or a variable", name_of(parts.convention));
    }
    return parts.is_import ? text + ", from a DLL" : text;
}

void explain_match(const Match& match, const LinkMessage& message, LinkError& error) {
    Explainer(match, message, error).explain(match.difference);
}

void explain_absence(const WantedName& name, const WhyReport& report, LinkError& error) {
    const std::string usual = usual_fix(name.parts);
    const std::size_t files_searched = report.files_searched;
    if (!report.unread_file.empty()) {
        error.cause = Cause::unknown;
        error.message =
            format("No file that was searched defines it, but {} could not be searched.", report.unread_file);
        error.fix = (usual.empty() ? "" : usual + " ") +
                    "Give libraries in place of their stubs, and objects built without link-time optimisation.";
        return;
    }
    if (files_searched == 0) {
        error.cause = Cause::unknown;
        error.message = "The log alone does not tell why it is missing.";
        error.fix =
            (usual.empty() ? "" : usual + " ") +
            format("Give your objects and libraries with {} to find what was meant.", setting_name(Setting::against));
        return;
    }
    error.cause = Cause::not_defined;
    error.message = files_searched == 1 ? "The file searched does not define it."
                                        : format("None of the {} files searched defines it.", files_searched);
    error.fix = usual.empty() ? "Define it, or add the source file or library that does to the build." : usual;
}

void explain_file_fault(const LinkMessage& message, LinkError& error) {
    error.message = format("The linker says: {}.", message.words.substr(0, message.words.find_last_not_of('.') + 1));
    error.cause = Cause::architecture;
    if (message.kind == LinkMessage::Kind::missing_library) {
        error.cause = Cause::not_linked;
        error.file = "-l" + message.file;
        error.fix = format("Install or build lib{}, and name its folder with -L.", message.file);
    } else if (message.kind == LinkMessage::Kind::float_abi) {
        error.message +=
            " One side passes floats in floating-point registers (hard float), and the other in integer ones (soft "
            "float).";
        error.fix =
            "Build every object and library with the same -mfloat-abi (on RISC-V, -mabi), and give it to the link "
            "command too, so that it picks the matching C library.";
    } else {
        const Platform& platform = message.platform;
        error.fix = format("Link a build of {} for {}, or build the rest for its architecture.",
                           message.file.empty() ? "that file" : message.file,
                           platform.processor.empty() ? "your target" : platform.processor);
    }
}

}  // namespace convoke
