// Goes from a header and a library to calls, without describing a type.
#include <convoke/headers.hpp>
#include <cstdio>

int main() try {
    const convoke::HeaderLibrary libm("libm.so.6", "#include <math.h>");
    const convoke::ImportedFunction power = libm.function("pow");
    std::printf("%g\n", power.call<double>(2, 10));

    const convoke::HeaderLibrary libc("libc.so.6", "#include <stdio.h>");
    libc.function("printf", "const char *, int").call("%s takes %d\n", power->declaration, power->count);
} catch (const convoke::HeaderError& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
