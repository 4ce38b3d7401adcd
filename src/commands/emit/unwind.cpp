#include "commands/emit/unwind.hpp"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include "declaration/places.hpp"

namespace convoke::listing {
namespace {

using enum Architecture;
using enum Unwinding::Table;
using fmt::format;
using isa::Purpose;

constexpr std::int32_t deepest_win64_save = 240;

/// What follows an instruction of a prologue or an epilogue.
struct Mark {
    Architecture architecture;
    Unwinding::Table table;
    Purpose purpose;
    /// How the instruction starts, with one space after its mnemonic.
    std::string_view start;
    /// Separated by `; `. `{p}` is the prefix of x86's registers, and `{saves}` is `save_area`.
    std::string_view directives;
};

constexpr auto marks = std::to_array<Mark>({
    {x86_32, dwarf, Purpose::enter, "push", ".cfi_def_cfa_offset 8; .cfi_offset {p}ebp, -8"},
    {x86_32, dwarf, Purpose::enter, "mov", ".cfi_def_cfa_register {p}ebp"},
    {x86_32, dwarf, Purpose::leave, "leave", ".cfi_def_cfa {p}esp, 4; .cfi_restore {p}ebp"},
    {x86_64, dwarf, Purpose::enter, "push", ".cfi_def_cfa_offset 16; .cfi_offset {p}rbp, -16"},
    {x86_64, dwarf, Purpose::enter, "mov", ".cfi_def_cfa_register {p}rbp"},
    {x86_64, dwarf, Purpose::leave, "leave", ".cfi_def_cfa {p}rsp, 8; .cfi_restore {p}rbp"},
    {x86_64, windows, Purpose::enter, "push", ".seh_pushreg {p}rbp"},
    // Saves are counted upwards from the frame's base, so that is declared to lie below them.
    {x86_64, windows, Purpose::enter, "mov", ".seh_stackalloc {saves}; .seh_setframe {p}rbp, {saves}"},
    {arm32, arm, Purpose::enter, "push", ".save {{r11, lr}}"},
    {arm32, arm, Purpose::enter, "mov", ".setfp r11, sp"},
    {arm64, dwarf, Purpose::enter, "stp", ".cfi_def_cfa_offset 16; .cfi_offset x30, -8; .cfi_offset x29, -16"},
    {arm64, dwarf, Purpose::enter, "mov", ".cfi_def_cfa x29, 16"},
    {arm64, dwarf, Purpose::leave, "ldp", ".cfi_def_cfa sp, 0; .cfi_restore x30; .cfi_restore x29"},
    {arm64, windows, Purpose::enter, "stp", ".seh_save_fplr_x 16"},
    {arm64, windows, Purpose::enter, "mov", ".seh_set_fp"},
    {arm64, windows, Purpose::leave, "mov", ".seh_startepilogue"},
    {arm64, windows, Purpose::leave, "ldp", ".seh_save_fplr_x 16; .seh_endepilogue"},
    {riscv64, dwarf, Purpose::enter, "addi sp", ".cfi_def_cfa_offset 16"},
    {riscv64, dwarf, Purpose::enter, "addi s0", ".cfi_def_cfa s0, 0; .cfi_offset ra, -8; .cfi_offset s0, -16"},
    {riscv64, dwarf, Purpose::leave, "addi sp, s0", ".cfi_def_cfa sp, 16; .cfi_restore ra"},
    {riscv64, dwarf, Purpose::leave, "addi sp, sp", ".cfi_def_cfa_offset 0; .cfi_restore s0"},
});

Unwinding::Table table_for(const Target& target) {
    // Bare metal would have to link an unwinder, and Microsoft's 32-bit code needs no table.
    if (target.system == System::bare_metal) return none;
    if (target.architecture == arm32) return arm;
    if (target.system != System::windows) return dwarf;
    if (target.architecture != x86_32) return windows;
    return target.cxx_abi == CxxAbi::microsoft ? none : dwarf;
}

}  // namespace

Unwinding::Unwinding(const Bridge& bridge, const Stub& stub, Style style)
    : bridge_(bridge), stub_(stub), style_(style), table_(table_for(bridge.target())) {
    if (table_ != windows) return;
    is_missing_ = save_area() > (bridge.target().architecture == x86_64 ? deepest_win64_save : 0);
    // Windows takes a function without an entry for one without a frame.
    if (is_missing_ || stub.shape == isa::Shape::leaf) table_ = none;
}

std::int32_t Unwinding::save_area() const { return stub_.saved.empty() ? 0 : (15 - stub_.saved.back().offset) & -16; }

std::string Unwinding::name(Register reg) const {
    const Architecture architecture = bridge_.target().architecture;
    if (architecture == arm64 && reg.bank == Bank::vector) return format("d{}", reg.number);
    return (is_x86(architecture) && style_.syntax == Syntax::att ? "%" : "") + register_name(reg, architecture);
}

Lines Unwinding::start() const {
    if (table_ == windows) return {".seh_proc " + spell_symbol(bridge_.defined.symbol, bridge_.target())};
    return table_ == none ? Lines{} : Lines{table_ == dwarf ? ".cfi_startproc" : ".fnstart"};
}

Lines Unwinding::end() const {
    if (table_ == windows) return {".seh_endproc"};
    return table_ == none ? Lines{} : Lines{table_ == dwarf ? ".cfi_endproc" : ".fnend"};
}

Lines Unwinding::describe_saves() const {
    Lines lines;
    std::int32_t described = -stub_.processor.frame_header;
    for (const auto& [reg, offset] : stub_.saved) {
        const bool is_vector = reg.bank == Bank::vector;
        if (table_ == dwarf) {
            // GCC's unwinder for x86 has no slots for vector registers.
            if (is_vector && is_x86(bridge_.target().architecture)) continue;
            lines.push_back(format(".cfi_offset {}, {}", name(reg), offset - stub_.processor.arguments_from_frame));
        } else if (table_ == windows) {
            lines.push_back(format(".seh_save{} {}, {}", is_vector ? "xmm" : "reg", name(reg), save_area() + offset));
        } else if (table_ == arm && reg.number < 16) {
            // No compiled code counts on d16 and above, and GNU as fails on them.
            if (const std::int32_t gap = described - offset - reg.width) lines.push_back(format(".pad #{}", gap));
            lines.push_back(format(".{}save {{{}}}", is_vector ? "v" : "", name(reg)));
            described = offset;
        }
    }
    return lines;
}

Lines Unwinding::after(const Run& run, const Instruction& instruction) const {
    Lines lines;
    const std::string text = instruction.mnemonic + " " + instruction.operands;
    for (const Mark& mark : marks) {
        if (mark.architecture != bridge_.target().architecture || mark.table != table_ || mark.purpose != run.purpose ||
            !text.starts_with(mark.start))
            continue;
        for (const llvm::StringRef directive : llvm::split(mark.directives, "; ")) {
            if (directive.starts_with(".seh_stackalloc") && save_area() == 0) continue;
            lines.push_back(format(fmt::runtime(std::string_view(directive)),
                                   fmt::arg("p", style_.syntax == Syntax::att ? "%" : ""),
                                   fmt::arg("saves", save_area())));
        }
    }
    if (&instruction != &run.instructions.back()) return lines;
    if (run.purpose == Purpose::save) lines = describe_saves();
    if (table_ == windows && run.purpose == (stub_.saved.empty() ? Purpose::enter : Purpose::save))
        lines.emplace_back(".seh_endprologue");
    if (table_ == dwarf && run.purpose == Purpose::restore) {
        for (const Saved& saved : stub_.saved) {
            if (saved.reg.bank == Bank::integer || !is_x86(bridge_.target().architecture))
                lines.push_back(".cfi_restore " + name(saved.reg));
        }
    }
    return lines;
}

}  // namespace convoke::listing
