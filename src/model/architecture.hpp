#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace convoke {

enum class Architecture : std::uint8_t { x86_32, x86_64, arm32, arm64, riscv64 };

/// What holds for a processor in every convention.
struct ArchitectureFacts {
    Architecture architecture;
    std::string_view name;
    /// What LLVM calls it, and the extensions that our own code may use.
    const char* llvm_triple;
    const char* llvm_features;
    std::uint32_t word;
    std::string_view stack_pointer;
    std::string_view frame_pointer;
    /// Empty where the call instruction pushes the return address.
    std::string_view link_register;
    /// Memory at a register `{0}` plus an offset `{1}`, as the maker's manual spells it.
    std::string_view address;
    std::string_view call;
    std::string_view ret;
    /// Of a function that keeps a frame pointer and has no locals. Instructions are separated by `; `.
    /// Every such frame holds the return address one word below the arguments, then the saved pointer.
    std::string_view prologue;
    std::string_view epilogue;
    /// The `stack` offset that the frame pointer holds after the prologue.
    std::int64_t frame_offset;
};

inline constexpr auto architectures = std::to_array<ArchitectureFacts>({
    {Architecture::x86_32, "x86-32", "i686", "", 4, "esp", "ebp", "", "[{0}{1:+}]", "call", "ret",
     "push ebp; mov ebp, esp", "pop ebp", -8},
    {Architecture::x86_64, "x86-64", "x86_64", "", 8, "rsp", "rbp", "", "[{0}{1:+}]", "call", "ret",
     "push rbp; mov rbp, rsp", "pop rbp", -16},
    {Architecture::arm32, "arm", "armv7a", "+neon", 4, "sp", "r7", "lr", "[{0}, #{1}]", "bl", "bx lr",
     "push {r7, lr}; mov r7, sp", "pop {r7, lr}", -8},
    {Architecture::arm64, "aarch64", "aarch64", "+bti", 8, "sp", "x29", "x30", "[{0}, #{1}]", "bl", "ret",
     "stp x29, x30, [sp, #-16]!; mov x29, sp", "ldp x29, x30, [sp], #16", -16},
    {Architecture::riscv64, "riscv64", "riscv64", "+d,+c", 8, "sp", "s0", "ra", "{1}({0})", "call", "ret",
     "addi sp, sp, -16; sd ra, 8(sp); sd s0, 0(sp); addi s0, sp, 16", "ld ra, 8(sp); ld s0, 0(sp); addi sp, sp, 16", 0},
});

constexpr const ArchitectureFacts& architecture_facts(Architecture architecture) {
    const ArchitectureFacts* facts = architectures.data();
    while (facts->architecture != architecture) ++facts;
    return *facts;
}

/// One column of the table, so that firmware links none of its texts.
inline constexpr auto word_sizes = [] {
    std::array<std::uint8_t, architectures.size()> sizes{};
    for (const ArchitectureFacts& facts : architectures)
        sizes[static_cast<std::size_t>(facts.architecture)] = static_cast<std::uint8_t>(facts.word);
    return sizes;
}();

constexpr bool is_x86(Architecture architecture) {
    return architecture == Architecture::x86_32 || architecture == Architecture::x86_64;
}

}  // namespace convoke
