#include "commands/why/usual.hpp"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

#include <vector>

namespace convoke {

std::string usual_fix(const SymbolName& parts) {
    struct Advice {
        llvm::Regex names;
        std::string_view fix;
    };
    static const std::vector<Advice> table = [] {
        std::vector<Advice> rows;
        const auto add = [&](const char* names, std::string_view fix) { rows.push_back({llvm::Regex(names), fix}); };
        add("^(main|wmain)$",
            "Define main, or if this is a library or a windowed program, link it as one (-shared, /DLL, "
            "/SUBSYSTEM:WINDOWS).");
        add("^w?WinMain$", "Define main and link a console program (/SUBSYSTEM:CONSOLE), or define WinMain.");
        add("^(a?(sin|cos|tan)h?|atan2|sqrt|cbrt|pow|exp2?|log(2|10)?|floor|ceil|l?round|trunc|fmod|hypot)[fl]?$",
            "Add -lm after your own files.");
        add("^pthread_", "Add -pthread.");
        add("^dl(open|sym|close|error|addr)$", "Add -ldl after your own files.");
        add("^__atomic_", "Add -latomic after your own files.");
        add("^(__gxx_personality|__cxa_|operator (new|delete)|std::(cout|cerr|ios_base)|vtable for __cxxabiv1)",
            "Link with the C++ driver (g++, clang++), which adds the C++ library.");
        add("^(GOMP_|omp_|__kmpc_)", "Give -fopenmp to the link command too.");
        add("^__(a|ub|t|m)san_", "Give the same -fsanitize to the link command too.");
        add("^(__aeabi_|__u?(div|mod)[dt]i3$)", "Link through the compiler rather than with ld itself, or add -lgcc.");
        add("^_(exit|sbrk|write|read|close|lseek|fstat|isatty|kill|getpid)$",
            "On bare metal, define newlib's system calls, or link with --specs=nosys.specs.");
        add("^(WSA[A-Z]|closesocket$|ioctlsocket$)", "Link ws2_32.");
        add("^(vtable|typeinfo) for ",
            "Define the class's first virtual function that is neither inline nor pure, since its table is emitted "
            "with that one. "
            "A Qt class also needs its moc file.");
        return rows;
    }();
    for (const Advice& advice : table) {
        if (advice.names.match(llvm::StringRef(parts.name).take_front(64))) return std::string(advice.fix);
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

}  // namespace convoke
