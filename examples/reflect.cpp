// Reads a header's constants, variables and types at run time.

#include <convoke/headers.hpp>
#include <cstdio>

int main() try {
    const convoke::HeaderLibrary libc("libc.so.6", "#include <stdio.h>\n#include <time.h>");
    std::fprintf(libc.variable<FILE*>("stdout"), "EOF is %d\n", libc.constant<int>("EOF"));

    const convoke_declared_type* moment = libc.find(CONVOKE_SORT_TYPE, "timespec")->type;
    for (const convoke_member& field : std::span(moment->members, moment->count))
        std::printf("%s %s at %zu\n", field.type->name, field.name, field.offset);
} catch (const convoke::HeaderError& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
