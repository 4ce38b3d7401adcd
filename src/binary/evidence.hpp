#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/registers.hpp"
#include "model/signature.hpp"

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

    /// Registers in which some convention passes arguments, then stack slots, both in rising order.
    std::vector<Read> reads{};
    /// Read on one path after another path has set them. Each is an argument, or a variable that is
    /// only set on the paths that really occur. On Arm 32 the vector bits are `d` registers.
    RegisterSet possible_registers{};
    /// No other argument can be used: all paths were followed, and none hands arguments on to unseen code.
    bool is_complete = false;
    /// It saves the argument registers as `va_start` does. Those saves are not among `reads`.
    bool saves_variadic_registers = false;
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
    /// General registers that every return leaves with a constant, or with another register's value.
    RegisterSet destroyed{};
    /// Every return finds a value in the first vector register that was computed and never used.
    bool returns_vector = false;

    /// The end of the highest stack slot in `reads`.
    std::uint32_t stack_read = 0;
};

/// A function as DWARF describes it.
struct DebugSignature {
    /// `int f(char *name, double)`.
    std::string declaration{};
    /// With `this`. The convention is unspecified unless the compiler recorded it, which GCC does not.
    /// Of a class's traits only `is_cxx`, `has_bases` and `polymorphic` are sure; see `is_exact`.
    Signature signature{};
    /// False when a class is passed or returned by value and the traits that place it are not recorded.
    bool is_exact = true;
    /// It records a convention that Convoke does not model.
    bool is_foreign = false;
    std::string result_type{};
    std::vector<std::string> param_names{};
    std::vector<std::string> param_types{};
    /// Keeps alive all that `signature` points to.
    std::shared_ptr<const void> storage{};
};

struct Evidence {
    /// Nothing for data, and where the code is in a file that is not at hand; `no_code` then says why.
    std::optional<CodeEvidence> code{};
    std::string no_code{};
    /// `NTDLL.RtlFree`, when the export only forwards or jumps to another library's function.
    std::string forwards_to{};
    std::optional<DebugSignature> debug{};
};

}  // namespace convoke
