// EnumSystemLocalesA, unlike EnumWindows, has no parameter for its callback's state. A lambda needs none.
#include <windows.h>

#include <convoke/convoke.hpp>
#include <cstdio>
#include <set>
#include <string>

int main() {
    std::set<std::string> locales;
    const convoke::Callback collect([&](char* identifier) -> BOOL {
        locales.insert(identifier);
        return TRUE;
    });
    EnumSystemLocalesA(collect, LCID_SUPPORTED);

    std::printf("American English is %s\n", locales.contains("00000409") ? "supported" : "missing");
}
