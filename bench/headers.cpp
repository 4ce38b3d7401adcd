// What it costs a binding to open a header, and to look names up among its thousands.

#include <chrono>
#include <convoke/headers.hpp>
#include <cstdio>

#include "timing.hpp"

int main() try {
    std::string source;
    for (int number = 0; number < 5000; ++number) {
        const std::string name = "library_function_" + std::to_string(number);
        source +=
            "int " + name + "(int) __asm__(\"abs\");\n#define " + name + "_FLAG (1 + " + std::to_string(number) + ")\n";
    }
    const auto start = std::chrono::steady_clock::now();
    const convoke::HeaderLibrary header("libc.so.6", source);
    const std::chrono::duration<double, std::milli> opening = std::chrono::steady_clock::now() - start;
    std::printf("opening 5,000 functions and 5,000 macros: %.0f ms\n", opening.count());

    const auto look_up = [&](const char* name) -> convoke::bench::Loop {
        return [&, name](long count) {
            while (count-- > 0) {
                try {
                    std::ignore = header.function(name);
                } catch (const convoke::HeaderError&) {  // NOLINT(bugprone-empty-catch): its text is not asked for.
                }
            }
        };
    };
    const char* misspelt = "library_fucntion_2500";
    const auto times =
        convoke::bench::time_together({{"found", look_up("library_function_2500")}, {"not found", look_up(misspelt)}});
    for (const auto& [name, time] : times) std::printf("  %-20s%10.2f us\n", name.c_str(), time / 1000);

    look_up(misspelt)(1);
    const auto asked = std::chrono::steady_clock::now();
    const char* error = convoke_header_error();
    const std::chrono::duration<double, std::micro> suggesting = std::chrono::steady_clock::now() - asked;
    std::printf("  %-20s%10.2f us  %s\n", "a suggestion", suggesting.count(), error);
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
}
