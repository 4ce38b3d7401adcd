#include "report/listing/stub.hpp"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include <utility>

#include "common/input_error.hpp"
#include "declaration/places.hpp"
#include "isa/arm32/assembler.hpp"
#include "isa/arm64/assembler.hpp"
#include "isa/riscv64/assembler.hpp"
#include "isa/x86/assembler.hpp"
#include "lower/register_names.hpp"

namespace convoke::listing {
namespace {

using isa::Purpose;

/// More than the longest copy that is not a loop, with every offset out of reach.
constexpr std::size_t bytes_for_a_move = 1024;
constexpr std::size_t bytes_for_a_frame = 4096;

class Moves {
public:
    Moves(const Plan& plan, const Target& target) : storage_(count_moves(plan)) {
        if (!make_recipe(plan, target.pointer_size(), storage_, recipe))
            throw InputError("its values need too large a frame. Pass the largest by pointer.");
    }
    Moves(const Moves&) = delete;

    Recipe recipe;

private:
    std::vector<Move> storage_;
};

/// Keeps what the last pass of the writer said.
struct Notes final : isa::Listener {
    struct Note {
        std::size_t position;
        Purpose purpose;
        std::uint32_t argument;
    };

    void note(std::size_t position, Purpose purpose, std::uint32_t argument) override {
        if (purpose == Purpose::enter) {
            notes.clear();
            saved.clear();
        }
        notes.push_back({position, purpose, argument});
    }
    void note_saved(Register reg, std::int32_t offset) override { saved.push_back({reg, offset}); }

    std::vector<Note> notes;
    std::vector<Saved> saved;
};

/// Only a custom convention can name a place that the moves do not reach.
void check_places(const Recipe& recipe, const isa::Processor& processor, Architecture architecture) {
    const auto check = [&](const Move& move, bool is_result) {
        const Register reg = move.reg;
        const std::uint32_t usable =
            processor.temporaries | processor.platform_registers | (is_result ? 0 : 1U << processor.frame_pointer);
        if ((move.passes_address() && reg && reg.bank != Bank::integer) ||
            (reg.bank == Bank::integer && (usable >> reg.number & 1) == 0) ||
            (reg.bank == Bank::x87 && (!is_result || reg.number >= recipe.result.x87_count))) {
            throw InputError(fmt::format("a listing cannot keep {} in {}. Name another register, or write it by hand.",
                                         move.passes_address() ? "an address"
                                         : is_result           ? "a result"
                                                               : "an argument",
                                         register_name(reg, architecture)));
        }
    };
    for (const Move& move : recipe.arguments) check(move, false);
    for (const Move& move : recipe.result.moves()) check(move, recipe.result.is_direct());
}

/// Linux alone asks for marks on what indirect branches reach.
bool is_wanted(const Instruction& instruction, const Target& target) {
    return target.system == System::gnu_linux ||
           !llvm::is_contained({"endbr32", "endbr64", "bti"}, llvm::StringRef(instruction.mnemonic));
}

std::vector<Run> runs_of(std::vector<Instruction> instructions, std::span<const Notes::Note> notes,
                         const Target& target) {
    std::vector<Run> runs;
    for (Instruction& instruction : instructions) {
        while (notes.size() > 1 && notes[1].position <= instruction.position) notes = notes.subspan(1);
        if (!is_wanted(instruction, target)) continue;
        const Notes::Note& note = notes.front();
        if (runs.empty() || runs.back().purpose != note.purpose || runs.back().argument != note.argument)
            runs.push_back({note.purpose, note.argument});
        runs.back().instructions.push_back(std::move(instruction));
    }
    return runs;
}

Stub compile_with(isa::Assembler& code, const Bridge& bridge, Style style, const Recipe& entry, const Recipe& callee) {
    const Target& target = bridge.target();
    Notes notes;
    const auto write = [&](bool calls_through_register) {
        const auto setting = [&](const Recipe& plain) {
            return isa::Setting{code, plain, &notes, calls_through_register};
        };
        if (bridge.role == Role::caller) return isa::write_call(setting(entry), callee);
        if (bridge.role == Role::callee) return isa::write_callback(setting(callee), entry);
        const Call plain = plan_call({.target = target, .signature = isa::plain_signature(target.pointer_size())});
        return isa::write_adapter(setting(Moves(plain.plan, target).recipe), entry, callee, {});
    };
    const isa::Processor& processor = code.processor;
    check_places(entry, processor, target.architecture);
    check_places(callee, processor, target.architecture);
    // 32-bit x86 cannot address memory from its program counter.
    bool needs_register = style.is_position_independent && target.architecture == Architecture::x86_32 &&
                          target.system == System::gnu_linux && takes_suffix(bridge.called.symbol);
    isa::Code written = write(needs_register);
    if (written.bytes.empty() && std::exchange(needs_register, false)) written = write(false);
    if (written.bytes.empty()) {
        throw InputError(entry.callee_pops > UINT16_MAX
                             ? "it pops more than `ret N` can. Pass the largest argument by pointer."
                             : "its values leave no register free to move them with. Put fewer in registers.");
    }

    const Syntax syntax = is_x86(target.architecture) ? style.syntax : Syntax::att;
    Stub stub{runs_of(disassemble(written.bytes, target.architecture, syntax), notes.notes, target),
              notes.saved,
              written.shape,
              processor,
              callee.caller.size + (bridge.role == Role::callee ? entry.callee.size : 0),
              needs_register};
    for (Run& run : stub.runs) {
        if (run.purpose == Purpose::call && !bridge.dispatch.slot) {
            run.instructions.back().flow =
                stub.shape == isa::Shape::leaf ? Instruction::Flow::tail_call : Instruction::Flow::call;
            run.instructions.back().operands.clear();
        }
    }
    return stub;
}

}  // namespace

RegisterSet Stub::saved_set(Architecture architecture) const {
    RegisterSet set;
    for (const Saved& one : saved) set = set | set_of(one.reg, architecture);
    return set;
}

Stub compile(const Bridge& bridge, Style style) {
    const Target& target = bridge.target();
    const Moves entry(bridge.defined.plan, target);
    Moves callee(bridge.called.plan, target);
    callee.recipe.dispatch = bridge.dispatch;
    std::vector<std::byte> buffer(bytes_for_a_frame +
                                  bytes_for_a_move * (entry.recipe.arguments.size() + callee.recipe.arguments.size()));
    const auto with = [&](isa::Assembler&& code) {
        return compile_with(code, bridge, style, entry.recipe, callee.recipe);
    };
    const std::uint32_t word = target.pointer_size();
    switch (target.architecture) {
    case Architecture::arm32: return with(isa::Arm32Assembler(buffer, word));
    case Architecture::arm64: return with(isa::Arm64Assembler(buffer, word));
    case Architecture::riscv64: return with(isa::Riscv64Assembler(buffer, word));
    case Architecture::x86_32:
    case Architecture::x86_64: break;
    }
    return with(isa::X86Assembler(buffer, word));
}

}  // namespace convoke::listing
