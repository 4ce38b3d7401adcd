#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "declaration/declaration.hpp"
#include "model/registers.hpp"

namespace convoke {

/// A place whose value at entry the code certainly uses, on some path.
struct Read {
    /// As wide as in a Plan: a general register whole, `xmm0` 16 bytes, Arm 32's `s0` 4, AArch64's `v0` 16.
    Register reg{};
    /// Without a register: the start of a pointer-sized slot, counted as a Plan counts it.
    std::uint32_t stack = 0;
    /// The low bytes that certainly matter, because they are compared, stored or part of an address.
    /// At least 1. A copy or a sum proves no width, since compilers use wide ones for narrow values.
    std::uint8_t size = 1;
    /// The widest operand that took the value from this place.
    std::uint8_t widest = 1;
    /// The size of the scalar float that an instruction takes it for, or 0. On the stack it starts at `stack`.
    std::uint8_t float_size = 0;
    /// The value itself is an address that the code reads or writes through.
    bool is_read_through = false;
    bool is_written_through = false;
    /// It is read as `va_arg` reads, or as `getcontext` saves every register, so a caller need not set it.
    bool is_optional = false;
    /// Nothing happens to it but that it is copied to a result register.
    bool is_only_returned = false;
    /// A stack slot that nothing can have written to before it is read.
    bool is_pristine = false;
    /// Of an instruction that shows `size`. `Binary::instruction_at` prints it.
    std::uint64_t address = 0;
};

/// What a function's machine code shows. Each fact is certain; a missing one proves nothing unless it says so.
struct CodeEvidence {
    /// The N of `ret N`; 0 on processors without it. Nothing when undecided.
    std::optional<std::uint32_t> callee_pops{};
    /// Of a return instruction that shows it.
    std::uint64_t return_address = 0;
    /// Why `callee_pops` is undecided: "it never returns".
    std::string undecided{};
    bool never_returns = false;

    /// Registers, then stack slots, both in rising order. A register in which no convention passes arguments is
    /// listed only if the code computes with it.
    std::vector<Read> reads{};
    /// Some of `reads` are such registers.
    bool reads_other_registers = false;
    /// Read on one path after another path has set them. Each is an argument, or a variable that is
    /// only set on the paths that really occur. On Arm 32 the vector bits are `d` registers.
    RegisterSet possible_registers{};
    /// No other argument can be used: all paths were followed, and none hands arguments on to unseen code.
    bool is_complete = false;
    /// It saves the argument registers as `va_start` does. Those saves are not among `reads`.
    bool saves_variadic_registers = false;
    /// It takes an address among its stack arguments, as it does to copy a large struct.
    bool points_at_arguments = false;
    /// It makes a system call, and the kernel ignores some of what such code hands it.
    bool calls_system = false;

    /// Every return hands back, in the first result register, the value that came in this place.
    /// With `is_written_through` that is how a hidden result pointer looks, but so does `strcpy`.
    std::optional<Read> returned_argument{};
    /// Whether a return leaves a value on the x87 stack. Nothing when undecided, and off x86.
    std::optional<bool> returns_x87{};
    /// Result registers that nothing writes on the way to any return, so they hold no result unless an
    /// argument came in them. A call to unseen code counts as writing all. On Arm 32 the vector bits are `d` registers.
    RegisterSet unwritten{};
    /// Result registers that code which was seen sets, on the way to some return. `unread_results` are those that
    /// some return finds unread since, which tells a result from a leftover, and `clear_results` those that all do.
    RegisterSet set_results{};
    RegisterSet unread_results{};
    RegisterSet clear_results{};
    /// Result registers that some return leaves as they came.
    RegisterSet kept_results{};
    /// General registers that every return leaves with a constant, or with another register's value.
    RegisterSet destroyed{};
    /// Every return finds a value in the first vector register that was computed and never used.
    bool returns_vector = false;

    /// The end of the highest stack slot in `reads`.
    std::uint32_t stack_read = 0;
};

inline constexpr std::string_view foreign_convention =
    "its debug information names a convention that Convoke does not model";

struct Evidence {
    /// Nothing for data, and where the code is in a file that is not at hand; `no_code` then says why.
    std::optional<CodeEvidence> code{};
    std::string no_code{};
    /// `NTDLL.RtlFree`, when the export only forwards or jumps to another library's function.
    std::string forwards_to{};
    /// As the debug information has it, with `this`. The convention is unspecified unless the compiler recorded it,
    /// which GCC does not. With an `error`, such as `foreign_convention`, no Plan follows from its signature.
    std::optional<Declaration> debug{};
};

}  // namespace convoke
