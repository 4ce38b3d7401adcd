#include "commands/why/words.hpp"

#include <fmt/format.h>
#include <llvm/Support/Regex.h>

#include "common/input_error.hpp"
#include "declaration/keywords.hpp"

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

LinkError not_linked(const WantedName& wanted, const Definition& found, const LinkMessage& message) {
    const bool is_order_sensitive = message.linker == Linker::gnu && found.kind != FileKind::object;
    std::string fix =
        format("Add {} to the link command", found.path.empty() ? "the library that defines it" : found.path);
    if (found.kind == FileKind::shared_library && found.platform.family == Family::windows) {
        fix = format("Add the import library of {} to the link command", found.path);
        if (wanted.parts.argument_bytes && !found.parts.argument_bytes)
            fix += format(". If you make it from a .def file, write {}@{} there and use dlltool -k", wanted.parts.name,
                          *wanted.parts.argument_bytes);
    } else if (is_order_sensitive) {
        fix += ", after the files that use it: this linker takes from a library only what is needed by then";
    }
    LinkError error{
        Cause::not_linked,
        format("{} defines it, so that file did not reach the linker{}.",
               found.place.empty() ? "A library that another one loads" : found.place,
               is_order_sensitive && message.kind != LinkMessage::Kind::indirect ? ", or came too early" : ""),
        fix + "."};
    if (wanted.platform.processor.empty() && wanted.platform.pointer_size == 0 && found.kind &&
        found.processor != "x86-64") {
        error.notes.push_back(format("That file is for {}. The log does not tell what is linked for; {} does.",
                                     found.processor, setting_name(Setting::target)));
    }
    return error;
}

std::string place_of(const Definition& found) { return found.place.empty() ? "the other side" : found.place; }

/// What the definition's name or code says of its convention.
std::string describe_convention(const Definition& found) {
    if (found.parts.convention != Convention::unspecified) return std::string(name_of(found.parts.convention));
    if (found.reads_registers) return "a function that takes arguments in registers";
    return found.callee_pops ? format("a function that pops {} bytes", *found.callee_pops)
                             : "a function in the default convention";
}

LinkError other_convention(const SymbolName& wanted, const Definition& found, bool is_fixed_up) {
    std::string message =
        format("The caller declares it {}, but {} defines it as {}.",
               wanted.convention != Convention::unspecified ? name_of(wanted.convention) : "the default convention",
               place_of(found), describe_convention(found));
    if (is_fixed_up) {
        message += " The linker joined the two all the same";
        const std::uint32_t bytes = wanted.argument_bytes.value_or(found.parts.argument_bytes.value_or(0));
        message +=
            bytes == 0
                ? "; without parameters that does no harm."
                : format(", so unless the name misleads, each call leaves the stack pointer off by up to {} bytes.",
                         bytes);
    }
    const std::string_view keyword = keyword_of(found.parts.convention, *find_target("i686-windows-msvc"));
    return {Cause::convention, message,
            format("Give both sides the same convention{}{}, best through one macro in a header that both include. "
                   "An alias or --enable-stdcall-fixup would link, and then corrupt the stack.",
                   keyword.empty() ? "" : ": declare it ", keyword)};
}

LinkError other_library(std::string_view wanted, std::string_view found, const std::string& place) {
    const bool is_dual_abi = wanted.find("CXX11") != wanted.npos && found.find("CXX11") != found.npos;
    return {
        Cause::library_abi,
        format("The caller was built for {}, and {} for {}. Their types have different layouts.", wanted, place, found),
        is_dual_abi
            ? format("Rebuild {} with -D{}, or build the caller with -D{}.", place, wanted.substr(wanted.find('_')),
                     found.substr(found.find('_')))
            : "Build both sides with the same C++ library and the same settings for it (-stdlib, _GLIBCXX_DEBUG)."};
}

LinkError other_language(const SymbolName& wanted, const Definition& found) {
    LinkError error{Cause::linkage};
    if (wanted.scheme == Scheme::c) {
        error.message = format("The caller asks for a C name, but {} was compiled as C++.", place_of(found));
        error.fix = "Declare it extern \"C\" in a header that the C++ file includes before the definition.";
    } else {
        error.message = format("The caller asks for a C++ name, but {} defines it with C linkage.", place_of(found));
        error.fix = "Put extern \"C\" before the declaration, or around the #include of its header.";
    }
    const Convention theirs = found.parts.convention;
    const bool are_known = theirs != Convention::unspecified && wanted.convention != Convention::unspecified;
    if (are_known && theirs != wanted.convention && found.is_function) {
        error.notes.push_back(
            format("The conventions differ too: {} against {}.", name_of(wanted.convention), name_of(theirs)));
    }
    return error;
}

LinkError other_architecture(const Platform& platform, const Definition& found) {
    const std::string wanted = platform_text(platform, platform.processor);
    const bool is_known = platform.contradicts(found.platform);
    return {Cause::architecture,
            format("{} defines it for {}, but the link is for {}.", place_of(found),
                   platform_text(found.platform, found.processor), is_known ? wanted : "another platform"),
            format("Link a build of {} for {}, or build the rest for {}.", found.path,
                   is_known ? wanted : "your target", found.processor)};
}

LinkError other_parameters(const SymbolName& wanted, const Definition& found) {
    return {Cause::parameters,
            wanted.scheme == Scheme::c
                ? format("The caller passes {} bytes of parameters, but the function in {} takes {}.",
                         wanted.argument_bytes.value_or(0), place_of(found),
                         found.parts.argument_bytes.value_or(found.callee_pops.value_or(0)))
                : format("The caller declares {}, but {} defines {}.", wanted.declaration, place_of(found),
                         found.parts.declaration),
            "Make the declaration and the definition agree, by including one header in both. If they do agree, one "
            "side was built from an older version."};
}

/// What usually mends a missing name of this kind, in a sentence. Empty when the name suggests nothing.
std::string usual_fix(const SymbolName& parts) {
    static const std::pair<llvm::Regex, const char*> advice[] = {
        {llvm::Regex("^(main|wmain)$"),
         "Define main, or if this is a library or a windowed program, link it as one (-shared, /DLL, "
         "/SUBSYSTEM:WINDOWS)."},
        {llvm::Regex("^w?WinMain$"), "Define main and link a console program (/SUBSYSTEM:CONSOLE), or define WinMain."},
        {llvm::Regex(
             "^(a?(sin|cos|tan)h?|atan2|sqrt|cbrt|pow|exp2?|log(2|10)?|floor|ceil|l?round|trunc|fmod|hypot)[fl]?$"),
         "Add -lm after your own files."},
        {llvm::Regex("^pthread_"), "Add -pthread."},
        {llvm::Regex("^dl(open|sym|close|error|addr)$"), "Add -ldl after your own files."},
        {llvm::Regex("^__atomic_"), "Add -latomic after your own files."},
        {llvm::Regex(
             "^(__gxx_personality|__cxa_|operator (new|delete)|std::(cout|cerr|ios_base)|vtable for __cxxabiv1)"),
         "Link with the C++ driver (g++, clang++), which adds the C++ library."},
        {llvm::Regex("^(GOMP_|omp_|__kmpc_)"), "Give -fopenmp to the link command too."},
        {llvm::Regex("^__(a|ub|t|m)san_"), "Give the same -fsanitize to the link command too."},
        {llvm::Regex("^(__aeabi_|__u?(div|mod)[dt]i3$)"),
         "Link through the compiler rather than with ld itself, or add -lgcc."},
        {llvm::Regex("^_(exit|sbrk|write|read|close|lseek|fstat|isatty|kill|getpid)$"),
         "On bare metal, define newlib's system calls, or link with --specs=nosys.specs."},
        {llvm::Regex("^(WSA[A-Z]|closesocket$|ioctlsocket$)"), "Link ws2_32."},
        {llvm::Regex("^(vtable|typeinfo) for "),
         "Define the class's first virtual function that is neither inline nor pure, since its table is emitted with "
         "that one. A Qt class also needs its moc file."},
    };
    for (const auto& [names, fix] : advice) {
        if (names.match(llvm::StringRef(parts.name).take_front(64))) return fix;
    }
    const bool is_library = parts.name.starts_with("std::");
    if (parts.name.find('<') != std::string::npos && parts.name.find("operator<") == std::string::npos && !is_library) {
        return "Put the template's definition in its header, or instantiate it explicitly for these arguments.";
    }
    if (parts.scheme != Scheme::c && parts.parameters.empty() && !parts.is_free && !is_library) {
        return "Define it in one source file, or declare it inline: 'static' in a class only declares it.";
    }
    return parts.is_import ? "Link the import library of the DLL that exports it." : "";
}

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

LinkError explain_match(const Match& match, const LinkMessage& message) {
    using enum Distance;
    const SymbolName& wanted = match.name->parts;
    const Definition& found = *match.definition;
    const std::string place = place_of(found);
    switch (match.distance) {
    case none: return not_linked(*match.name, found, message);
    case hidden_in_library:
        return {
            Cause::not_exported, place + " holds it, but does not export it.",
            found.platform.family == Family::windows
                ? "Mark the definition __declspec(dllexport), or list it in the DLL's .def file."
                : "Give the definition __attribute__((visibility(\"default\"))), and see that it is not static, nor "
                  "hidden by a version script."};
    case is_static:
        return {Cause::not_exported, place + " defines it, but only for its own use.",
                "Remove 'static' from the definition, or take it out of its unnamed namespace."};
    case wants_import:
        return {
            Cause::linkage,
            "It is declared __declspec(dllimport), but " + place + " holds the code itself and is no import library.",
            "Declare it without dllimport, usually by defining the library's macro for static use, or link the "
            "DLL's import library."};
    case needs_import:
        return {Cause::linkage, format("It is data in a DLL, for which {} has only a pointer.", place),
                "Declare it __declspec(dllimport)."};
    case compiler:
        return {Cause::library_abi,
                format("{} was built for {} C++ ABI, and the caller for the other. Their names and classes differ.",
                       place, found.parts.scheme == Scheme::microsoft ? "Microsoft's" : "GCC's"),
                "Build both sides with the same toolchain, or let them meet in extern \"C\" functions."};
    case convention: return other_convention(wanted, found, message.kind == LinkMessage::Kind::fixed_up);
    case library: return other_library(library_of(wanted), library_of(found.parts), place);
    case language: return other_language(wanted, found);
    case architecture: return other_architecture(match.name->platform, found);
    default: return other_parameters(wanted, found);
    }
}

LinkError explain_absence(const SymbolName& name, const WhyReport& report) {
    const std::string usual = usual_fix(name);
    const std::string first = usual.empty() ? "" : usual + " ";
    if (!report.unread_file.empty()) {
        return {Cause::unknown,
                format("No file that was searched defines it, but {} could not be searched.", report.unread_file),
                first + "Give libraries in place of their stubs, and objects built without link-time optimisation."};
    }
    if (report.files_searched == 0) {
        return {Cause::unknown, "The log alone does not tell why it is missing.",
                format("{}Give your objects and libraries with {} to find what was meant.", first,
                       setting_name(Setting::against))};
    }
    return {Cause::not_defined,
            report.files_searched == 1 ? "The file searched does not define it."
                                       : format("None of the {} files searched defines it.", report.files_searched),
            usual.empty() ? "Define it, or add the source file or library that does to the build." : usual};
}

LinkError explain_file_fault(const LinkMessage& message) {
    LinkError error{.cause = Cause::architecture, .file = message.file, .line = message.line};
    error.message = format("The linker says: {}.", llvm::StringRef(message.words).rtrim('.').str());
    if (message.kind == LinkMessage::Kind::missing_library) {
        error.cause = Cause::not_linked;
        error.file = "-l" + message.file;
        error.fix = format("Install or build lib{}, and name its folder with -L.", message.file);
    } else if (message.kind == LinkMessage::Kind::float_abi) {
        error.message +=
            " One side passes floats in floating-point registers (hard float), "
            "and the other in integer ones (soft float).";
        error.fix =
            "Build every object and library with the same -mfloat-abi (on RISC-V, -mabi), and give it to the link "
            "command too, so that it picks the matching C library.";
    } else {
        error.fix = format("Link a build of {} for {}, or build the rest for its architecture.",
                           message.file.empty() ? "that file" : message.file,
                           message.platform.processor.empty() ? "your target" : message.platform.processor);
    }
    return error;
}

}  // namespace convoke
