#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "model/architecture.hpp"

namespace convoke {

enum class System : std::uint8_t { gnu_linux, windows, apple, bare_metal };

enum class Compiler : std::uint8_t { gcc, clang, msvc };

/// Decides class layout, C++ names and how classes are passed. On Windows it also tells
/// Microsoft's environment from MinGW's.
enum class CxxAbi : std::uint8_t { itanium, microsoft };

enum class FloatAbi : std::uint8_t { hard, soft };

/// A triple and the compiler whose rules apply on it.
///
/// Code is taken to be built with the vector extension that its own types need: a function that
/// passes a 32-byte vector on x86 has AVX.
struct Target {
    std::string_view name;
    Architecture architecture;
    System system;
    Compiler compiler;
    CxxAbi cxx_abi = CxxAbi::itanium;
    FloatAbi float_abi = FloatAbi::hard;
    /// MinGW on Microsoft's Universal C Runtime, which changes no call, but `printf` and a few types.
    bool has_ucrt = false;

    [[nodiscard]] constexpr std::uint32_t pointer_size() const {
        return word_sizes[static_cast<std::size_t>(architecture)];
    }

    [[nodiscard]] constexpr bool is_win32() const {
        return architecture == Architecture::x86_32 && system == System::windows;
    }

    [[nodiscard]] constexpr Target with(Compiler other) const {
        Target target = *this;
        target.compiler = other;
        return target;
    }

    friend constexpr bool operator==(const Target&, const Target&) = default;
};

/// Every supported triple, with its platform's own compiler.
inline constexpr auto targets = [] {
    using enum Architecture;
    using enum System;
    using enum Compiler;
    using enum CxxAbi;
    return std::to_array<Target>({
        {"i686-windows-msvc", x86_32, windows, msvc, microsoft},
        {"i686-windows-gnu", x86_32, windows, gcc},
        {"i686-linux-gnu", x86_32, gnu_linux, gcc},
        {"x86_64-linux-gnu", x86_64, gnu_linux, gcc},
        {"x86_64-apple-macos", x86_64, apple, clang},
        {"x86_64-windows-msvc", x86_64, windows, msvc, microsoft},
        {"x86_64-windows-gnu", x86_64, windows, gcc},
        {"thumbv7em-none-eabi", arm32, bare_metal, gcc, itanium, FloatAbi::soft},
        {"thumbv7em-none-eabihf", arm32, bare_metal, gcc},
        {"arm-linux-gnueabi", arm32, gnu_linux, gcc, itanium, FloatAbi::soft},
        {"arm-linux-gnueabihf", arm32, gnu_linux, gcc},
        {"aarch64-linux-gnu", arm64, gnu_linux, gcc},
        {"arm64-apple-macos", arm64, apple, clang},
        {"aarch64-windows-msvc", arm64, windows, msvc, microsoft},
        {"riscv64-linux-gnu", riscv64, gnu_linux, gcc},
    });
}();

/// The target with exactly this name, or null.
constexpr const Target* find_target(std::string_view name) {
    for (const Target& target : targets) {
        if (target.name == name) return &target;
    }
    return nullptr;
}

/// Whether `compiler` builds code for the target's platform.
constexpr bool builds_for(Compiler compiler, const Target& target) {
    return compiler == Compiler::clang || compiler == find_target(target.name)->compiler;
}

constexpr std::string_view name_of(Compiler compiler) {
    return std::to_array<std::string_view>({"gcc", "clang", "msvc"})[static_cast<std::size_t>(compiler)];
}

}  // namespace convoke
