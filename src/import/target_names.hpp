#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "model/target.hpp"

namespace convoke {

struct ShortName {
    std::string_view name;
    std::string_view target;
};

inline constexpr auto short_target_names = std::to_array<ShortName>({
    {"win32", "i686-windows-msvc"},        {"win64", "x86_64-windows-msvc"},
    {"win-arm64", "aarch64-windows-msvc"}, {"mingw32", "i686-windows-gnu"},
    {"mingw64", "x86_64-windows-gnu"},     {"linux32", "i686-linux-gnu"},
    {"linux64", "x86_64-linux-gnu"},       {"x86", "i686-linux-gnu"},
    {"x64", "x86_64-linux-gnu"},           {"x86-64", "x86_64-linux-gnu"},
    {"sysv64", "x86_64-linux-gnu"},        {"macos-x64", "x86_64-apple-macos"},
    {"macos-arm64", "arm64-apple-macos"},  {"apple-silicon", "arm64-apple-macos"},
    {"cortex-m4", "thumbv7em-none-eabi"},  {"cortex-m4f", "thumbv7em-none-eabihf"},
    {"armel", "arm-linux-gnueabi"},        {"armhf", "arm-linux-gnueabihf"},
    {"arm64", "aarch64-linux-gnu"},        {"riscv64", "riscv64-linux-gnu"},
});

/// The target for a short name or any spelling of its triple. Null where the name asks for other rules, macros or
/// instructions than a target has.
const Target* match_target(std::string_view spelling);

/// Why `match_target` has nothing for the name. It suggests no target with another ABI.
std::string why_no_target(std::string_view spelling);

/// The target under a compiler's rules, if one is given. Throws InputError when that does not build for it.
Target built_by(std::optional<Compiler> compiler, const Target& target);

}  // namespace convoke
