#include "report/listing/dialect.hpp"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "common/input_error.hpp"
#include "declaration/places.hpp"
#include "report/text.hpp"

namespace convoke::listing {
namespace {

using enum Architecture;
using fmt::format;

constexpr const char* to_att = ".att_syntax";
constexpr const char* to_intel = ".intel_syntax noprefix";

bool is_elf(const Target& target) { return target.system == System::gnu_linux || target.system == System::bare_metal; }

bool is_intel(const Target& target, Style style) {
    return is_x86(target.architecture) && style.syntax == Syntax::intel;
}

/// Whether an operand with this name might be read as a register or an operator, as `mod`, `si` and `y1` are.
bool is_reserved(llvm::StringRef symbol, Architecture architecture) {
    constexpr std::string_view arm64_words = " fp lr sp wsp xzr wzr za zt ffr nzcv vg fpcr fpsr ip pn ";
    constexpr std::string_view intel_words =
        " al ah ax eax rax bl bh bx ebx rbx cl ch cx ecx rcx dl dh dx edx rdx si sil esi rsi di dil edi rdi bp bpl ebp"
        " rbp sp spl esp rsp ip eip rip eiz riz axl bxl cxl dxl cs ds es fs gs ss st mm xmm ymm zmm tmm cr dr db tr bnd"
        " and eq ge gt le lt mod ne not offset or shl shr xor short near far flat ptr byte word dword fword qword "
        "mmword"
        " tbyte oword xword xmmword ymmword zmmword bcst float double long size length type sizeof lengthof flags ";
    const llvm::StringRef stem = symbol.take_until(llvm::isDigit);
    if (stem.size() == 1 && symbol.size() > 1 && symbol.size() <= 4) return true;
    return (architecture == arm64 ? arm64_words : intel_words).find(" " + stem.lower() + " ") != std::string::npos;
}

/// Clang keeps symbols that start so out of the object file.
std::string_view private_prefix(const Target& target) {
    return target.system == System::apple || (target.system == System::windows && target.architecture == x86_32) ? "L"
                                                                                                                 : ".L";
}

/// The loader's lazy binding only keeps the registers that standard conventions use.
bool needs_eager_binding(const Bridge& bridge) {
    return bridge.target().system == System::gnu_linux && bridge.called.function.signature.custom != nullptr;
}

Lines call_through_table(const std::string& verb, const std::string& symbol, const std::string& reg,
                         const std::string& label, bool is_leaf) {
    Lines lines{spell("call", label + "_here"), label + "_here:", spell("popl", "%" + reg), label + "_add:"};
    if (is_leaf) {
        lines.insert(lines.begin() + 3, ".cfi_adjust_cfa_offset -4");
        lines.insert(lines.begin() + 1, ".cfi_adjust_cfa_offset 4");
    }
    lines.push_back(spell("addl", format("$_GLOBAL_OFFSET_TABLE_ + ({0}_add - {0}_here), %{1}", label, reg)));
    lines.push_back(spell(verb, format("*{}@GOT(%{})", symbol, reg)));
    return lines;
}

}  // namespace

std::string spell(std::string_view mnemonic, std::string_view operands) {
    return operands.empty() ? std::string(mnemonic) : format("{:7} {}", mnemonic, operands);
}

std::string spell_symbol(const std::string& symbol, const Target& target) {
    if (symbol != printable(symbol) || symbol.find_first_of("\"\\\n") != symbol.npos || symbol.starts_with('.') ||
        symbol.starts_with('%')) {
        throw InputError(
            "its symbol has a quote, a backslash or a control character, or starts with . or %, and assemblers do not "
            "agree on such names. Change its asm label.");
    }
    const bool is_plain = llvm::all_of(symbol, [](char c) { return llvm::isAlnum(c) || c == '_'; }) &&
                          !llvm::isDigit(symbol.front()) &&
                          (target.architecture != arm64 || !is_reserved(symbol, arm64));
    return is_plain ? symbol : format("\"{}\"", symbol);
}

std::string local_label(std::string_view name, const Target& target) {
    return format("{}{}", target.compiler == Compiler::gcc || is_elf(target) ? ".L" : private_prefix(target), name);
}

std::string spell_address(Register base, std::string_view offset, const Target& target, Style style) {
    const std::string name = register_name(base, target.architecture);
    if (is_intel(target, style)) return format("[{} + {}]", name, offset);
    if (target.architecture == arm32 || target.architecture == arm64) return format("[{}, #{}]", name, offset);
    return format("{}({}{})", offset, target.architecture == riscv64 ? "" : "%", name);
}

Lines spell_call(const Bridge& bridge, const Stub& stub, const Run& run, const Instruction& call,
                 const std::string& label, Style style) {
    const Target& target = bridge.target();
    const std::string& name = bridge.called.symbol;
    const std::string symbol = spell_symbol(name, target);
    const bool is_tail = call.flow == Instruction::Flow::tail_call;
    if (target.architecture == riscv64) {
        const char* verb = is_tail ? "tail" : "call";
        // Clang takes no quotes there.
        return symbol == name ? Lines{spell(verb, symbol)}
                              : Lines{format(".set {}, {}", label, symbol), spell(verb, label)};
    }
    if (!is_x86(target.architecture)) return {spell(call.mnemonic, symbol)};

    Lines lines{spell(call.mnemonic, symbol)};
    bool needs_att = is_reserved(name, target.architecture) || name.starts_with('$');
    if (stub.calls_through_register) {
        const Register free{Bank::integer, static_cast<std::uint8_t>(run.argument), 4};
        lines = call_through_table(call.mnemonic, symbol, register_name(free, x86_32), label, is_tail);
        needs_att = true;
    } else if (target.architecture == x86_64 && needs_eager_binding(bridge) && takes_suffix(name)) {
        lines = {spell(call.mnemonic, format("*{}@GOTPCREL(%rip)", symbol))};
        needs_att = true;
    } else if (target.architecture == x86_64 && is_elf(target) && style.is_position_independent && symbol == name) {
        lines.front() += "@PLT";
    }
    if (needs_att && is_intel(target, style)) {
        lines.emplace(lines.begin(), to_att);
        lines.emplace_back(to_intel);
    }
    return lines;
}

Lines open_function(const Bridge& bridge) {
    const Target& target = bridge.target();
    const std::string symbol = spell_symbol(bridge.defined.symbol, target);
    Lines lines{".globl " + symbol};
    if (is_elf(target)) lines.push_back(format(".type {}, %function", symbol));
    if (target.system == System::windows) lines.push_back(format(".def {}; .scl 2; .type 32; .endef", symbol));
    for (const Call* call : {&bridge.defined, &bridge.called}) {
        // These make the loader bind the symbol at once.
        const bool has_mark = is_elf(target) && (target.architecture == arm64 || target.architecture == riscv64);
        if (call->function.signature.custom == nullptr || !has_mark) continue;
        lines.push_back(
            format(".variant_{} {}", target.architecture == arm64 ? "pcs" : "cc", spell_symbol(call->symbol, target)));
    }
    lines.push_back(format(".p2align {}", is_x86(target.architecture) ? 4 : 2));
    if (target.system == System::bare_metal) lines.emplace_back(".thumb_func");
    lines.push_back(symbol + ":");
    return lines;
}

Lines close_function(const Bridge& bridge) {
    if (!is_elf(bridge.target())) return {};
    return {format(".size {0}, . - {0}", spell_symbol(bridge.defined.symbol, bridge.target()))};
}

Lines open_syntax(const Target& target, Style style) { return is_intel(target, style) ? Lines{to_intel} : Lines{}; }
Lines close_syntax(const Target& target, Style style) { return is_intel(target, style) ? Lines{to_att} : Lines{}; }

Floats floats_of(const Stub& stub) {
    Floats floats = Floats::none;
    for (const Run& run : stub.runs) {
        for (const Instruction& instruction : run.instructions) {
            if (!instruction.mnemonic.starts_with('v')) continue;
            floats = std::max(floats, Floats::lower_bank);
            for (llvm::StringRef operand : llvm::split(instruction.operands, ", ")) {
                unsigned number = 0;
                if (operand.consume_front("d") && llvm::to_integer(operand, number) && number >= 16)
                    return Floats::upper_bank;
            }
        }
    }
    return floats;
}

Lines open_file(const Target& target, Floats floats) {
    Lines lines;
    if (target.architecture == arm32) {
        const bool is_thumb = target.system == System::bare_metal;
        lines = {".syntax unified", is_thumb ? ".arch armv7e-m" : ".arch armv5te", is_thumb ? ".thumb" : ".arm"};
        if (floats != Floats::none && target.float_abi == FloatAbi::soft)
            lines.emplace_back("/* The convention names floating-point registers, so this needs an FPU. */");
        const char* unit = floats == Floats::upper_bank ? "vfpv3" : is_thumb ? "fpv4-sp-d16" : "vfpv2";
        if (floats != Floats::none) lines.push_back(format(".fpu {}", unit));
    }
    // Microsoft's linker wants to hear that an object has no exception handlers to register.
    if (target.architecture == x86_32 && target.cxx_abi == CxxAbi::microsoft)
        lines = {".def @feat.00; .scl 3; .type 0; .endef", ".set @feat.00, 1"};
    lines.emplace_back(".text");
    return lines;
}

Lines close_file(const Target& target) {
    if (target.system != System::gnu_linux) return {};
    Lines lines{"/* The stack need not be executable. */", R"(.section .note.GNU-stack, "", %progbits)"};
    if (target.architecture == arm32 || target.architecture == riscv64) return lines;
    // A GNU property note with the processor's FEATURE_1_AND. One object without it turns the feature off.
    const bool is_arm = target.architecture == arm64;
    const bool is_wide = target.pointer_size() == 8;
    lines.insert(lines.end(), {format("/* The code keeps to {}. */", is_arm ? "BTI" : "CET's IBT and shadow stack"),
                               R"(.section .note.gnu.property, "a", %note)", format(".p2align {}", is_wide ? 3 : 2),
                               format(".long 4, {}, 5, 0x554e47, {}{}", is_wide ? 16 : 12,
                                      is_arm ? "0xc0000000, 4, 1" : "0xc0000002, 4, 3", is_wide ? ", 0" : "")});
    return lines;
}

std::string assembler_command(const Target& target, std::span<const std::string> symbols) {
    if (target.compiler != Compiler::gcc) {
        const auto is_private = [&](const std::string& symbol) { return symbol.starts_with(private_prefix(target)); };
        return format("clang --target={}{} -c", target.name, llvm::any_of(symbols, is_private) ? " -Wa,-L" : "");
    }
    if (target.system == System::bare_metal) return "arm-none-eabi-gcc -c";
    if (target.system != System::windows) return format("{}-gcc -c", target.name);
    return format("{}-w64-mingw32-gcc -c", target.architecture == x86_32 ? "i686" : "x86_64");
}

}  // namespace convoke::listing
