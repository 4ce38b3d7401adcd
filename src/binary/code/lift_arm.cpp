#include "binary/code/arm_syntax.hpp"
#include "binary/code/lift.hpp"

namespace convoke::binary {
namespace {

constexpr Cell arm32_link = 14;
constexpr Cell arm32_pc = 15;

class ArmLifter {
public:
    ArmLifter(const Decoded& decoded, const Decoder& decoder, const Image& image, Instruction& out)
        : decoded_(decoded),
          opcode_(*decoded.opcode),
          image_(image),
          out_(out),
          is_64_(image.target.architecture == Architecture::arm64),
          syntax_(read_arm_syntax(decoder, decoded.condition != Condition::always && opcode_.name != "t2IT")),
          word_(is_64_ ? 8 : 4),
          stack_pointer_(cell::integer(is_64_ ? 31 : 13)) {
        const auto found = image.operands.find(start());
        if (found != image.operands.end()) referent_ = found->second;
    }

    void lift() {
        out_.condition = decoded_.condition;
        out_.sets_flags = std::ranges::any_of(opcode_.implicit_writes, &Place::is_flags) ||
                          std::ranges::any_of(decoded_.operands, [](const Operand& operand) {
                              return operand.is_written && operand.place.is_flags;
                          });
        if (opcode_.name == "t2IT") {
            out_.governs = static_cast<std::uint8_t>(syntax_.mnemonic.size() - 1);
        } else if (is({"nop", "hint", "bti", "pld", "pldw", "pli", "prfm", "prfum"}) ||
                   starts_with_any(syntax_.mnemonic, {"paci", "auti", "xpac"})) {
            out_.is_padding = is({"nop"});
        } else if (opcode_.facts.isTrap() || is({"udf", "trap"})) {
            out_.flow = Flow::trap;
        } else if (is({"svc", "bkpt", "hvc", "smc"})) {
            out_.flow = Flow::system_call;
        } else {
            set_program_counter();
            if (opcode_.facts.isBranch() || opcode_.facts.isCall() || opcode_.facts.isReturn()) {
                transfer();
                return;
            }
            if (!access_memory() && !compute()) describe(Action::touch);
            jump_if_program_counter_is_written();
        }
    }

private:
    [[nodiscard]] bool is(std::initializer_list<std::string_view> mnemonics) const {
        return is_one_of(syntax_.mnemonic, mnemonics);
    }
    [[nodiscard]] bool shifts_right() const { return starts_with_any(syntax_.shift_kind, {"lsr", "asr", "r"}); }
    [[nodiscard]] bool is_thumb() const { return !is_64_ && (out_.address & 1) != 0; }
    [[nodiscard]] std::uint64_t start() const { return byte_address(out_.address, image_.target.architecture); }
    [[nodiscard]] std::int64_t program_counter() const {
        return static_cast<std::int64_t>(start()) + (is_thumb() ? 4 : 8);
    }
    [[nodiscard]] Cell cell_at(std::size_t index) const {
        return index < syntax_.registers.size() ? syntax_.registers[index].cell : cell::zero;
    }

    void set_program_counter() {
        const bool is_base = std::ranges::any_of(syntax_.address_registers, &Place::is_program_counter);
        if (!is_base && std::ranges::none_of(syntax_.registers, &Place::is_program_counter)) return;
        const bool is_rounded = !is({"tbb", "tbh"}) && (is_base || syntax_.constant);
        out_.add(Action::assign, arm32_pc, 4, {.offset = is_rounded ? program_counter() & ~3 : program_counter()});
        own_steps_ = out_.steps.size();
    }

    void jump_if_program_counter_is_written() {
        const auto writes_it = [](const Step& step) {
            return step.cell == arm32_pc && step.action >= Action::clobber && step.action <= Action::load;
        };
        if (is_64_ ||
            std::none_of(out_.steps.begin() + static_cast<std::ptrdiff_t>(own_steps_), out_.steps.end(), writes_it)) {
            return;
        }
        const bool is_popped = is({"pop"}) || (syntax_.is_post_indexed && address().base == stack_pointer_);
        out_.flow = is_popped ? Flow::ret : Flow::jump;
        // Only a load changes the instruction set.
        out_.add(Action::assign, cell::destination, 4,
                 {.base = arm32_pc, .offset = is_thumb() && !opcode_.facts.mayLoad() ? 1 : 0});
    }

    void transfer() {
        out_.flow = opcode_.facts.isCall() ? Flow::call : opcode_.facts.isReturn() ? Flow::ret : Flow::jump;
        if (is({"tbb", "tbh"})) {
            copy_index();
            out_.add(Action::load, cell::temporary, is({"tbb"}) ? 1 : 2, address());
            out_.add(Action::assign, cell::destination, 4, {arm32_pc, cell::temporary, 1, 1});
        } else if (decoded_.target) {
            branch(*decoded_.target);
        } else if (out_.flow != Flow::ret) {
            if (!is_64_ && cell_at(0) == arm32_link && !opcode_.facts.isCall()) out_.flow = Flow::ret;
            out_.add(Action::demand, cell_at(0), word_);
            out_.add(Action::assign, cell::destination, word_, {.base = cell_at(0)});
        }
    }

    void branch(std::uint64_t target) {
        const bool lands_in_thumb = !is_64_ && is_thumb() != is({"blx"});
        out_.target = target | (lands_in_thumb ? 1 : 0);
        // The instruction holds the addend, and the symbol tells the instruction set.
        if (referent_)
            out_.target =
                *referent_ + ((target - start() + 2 * (is({"blx"}) ? 1 : 0)) & ~std::uint64_t{is({"blx"}) ? 3U : 0U});
        if (!syntax_.registers.empty()) {
            out_.condition = Condition::other;
            out_.add(is({"cbz", "cbnz"}) ? Action::demand : Action::touch, cell_at(0), syntax_.registers[0].width);
        } else if (is_64_ && !syntax_.suffix.empty()) {
            out_.condition = static_cast<Condition>(std::min<std::int64_t>(decoded_.operands[0].value, 14));
        }
    }

    /// Calls `visit(cell, width)` for each cell of a place.
    template <typename Visit>
    void for_each_part(const Place& place, Visit visit) const {
        const int parts = std::popcount(place.cells);
        if (parts > 1) {
            for_each_bit(place.cells, [&](Cell cell) { visit(cell, is_64_ ? 16U : 4U); });
        } else {
            visit(place.cell, unsigned{place.width});
        }
    }

    [[nodiscard]] Sum address() const {
        const std::vector<Place>& parts = syntax_.address_registers;
        if (parts.empty()) return {.offset = syntax_.constant.value_or(0)};
        if (parts.size() == 1) return {.base = parts[0].cell, .offset = syntax_.offset};
        return {parts[0].cell, cell::temporary, syntax_.shift, 0};
    }

    bool access_memory() {
        std::string_view name = syntax_.mnemonic;
        if (name.starts_with('v')) name.remove_prefix(1);
        if (starts_with_any(name, {"push", "pop", "ldm", "stm"})) return access_list(name);
        if (syntax_.has_lanes || starts_with_any(name, {"strex", "stlex", "stx", "stlx"}) ||
            !starts_with_any(name, {"ldr", "ldur", "ldp", "ldnp", "ldar", "ldax", "ldx", "ldap", "str", "stur", "stp",
                                    "stnp", "stlr"})) {
            return false;
        }
        const bool loads = name.starts_with('l');
        const unsigned narrow = name.ends_with('b') ? 1 : name.ends_with('h') ? 2 : name.ends_with("sw") ? 4 : 0;
        copy_index();
        const Sum moved = address();
        Sum at = syntax_.is_post_indexed ? Sum{.base = moved.base} : moved;
        // The first of two loads may overwrite the base, so both go through a copy.
        if (loads && std::ranges::any_of(syntax_.registers, [&](const Place& p) { return p.cell == at.base; }) &&
            syntax_.registers.size() > 1) {
            out_.add(Action::assign, cell::destination, word_, {.base = at.base});
            at.base = cell::destination;
        }
        const bool moves_base = syntax_.writes_back || syntax_.is_post_indexed;
        const bool is_signed = narrow != 0 && name[name.size() - 2] == 's';
        for (const Place& place : syntax_.registers) {
            for_each_part(place, [&](Cell cell, unsigned width) {
                const auto size = static_cast<std::uint8_t>(narrow != 0 ? narrow : width);
                const bool is_stacking = !is_64_ && moves_base && moved.base == stack_pointer_;
                out_.steps.push_back({loads ? Action::load : Action::store, cell, size, at, is_signed, is_stacking});
                at.offset += size;
            });
        }
        if (moves_base) out_.add(Action::assign, moved.base, word_, moved);
        return true;
    }

    /// Leaves an address's index in the temporary, at its own width.
    void copy_index() {
        if (syntax_.address_registers.size() < 2) return;
        const Place& index = syntax_.address_registers[1];
        const bool is_plain = !syntax_.is_negated && !shifts_right();
        out_.add(Action::assign, cell::temporary, index.width, {.base = index.cell});
        if (!is_plain) out_.add(Action::clobber, cell::temporary);
    }

    bool access_list(std::string_view name) {
        const bool is_stacking = name.starts_with('p');
        const bool loads = name == "pop" || name.starts_with('l');
        const Cell base = is_stacking ? stack_pointer_ : cell_at(0);
        const auto list = std::span(syntax_.registers).subspan(is_stacking ? 0 : 1);
        std::int64_t bytes = 0;
        for (const Place& place : list) bytes += place.width;
        const bool descends = name == "push" || name.ends_with("db") || name.ends_with("da");
        const bool is_shifted = name.ends_with("ib") || name.ends_with("da");
        const bool moves_base = is_stacking || syntax_.writes_back;
        out_.add(Action::assign, cell::destination, 4, {.base = base});
        Sum at{.base = cell::destination, .offset = (descends ? -bytes : 0) + (is_shifted ? 4 : 0)};
        for (const Place& place : list) {
            for_each_part(place, [&](Cell cell, unsigned width) {
                out_.steps.push_back({loads ? Action::load : Action::store, cell, static_cast<std::uint8_t>(width), at,
                                      false, moves_base && base == stack_pointer_});
                at.offset += width;
            });
        }
        if (moves_base) out_.add(Action::assign, base, 4, {.base = base, .offset = descends ? -bytes : bytes});
        return true;
    }

    bool move() {
        const Place& result = syntax_.registers[0];
        if (syntax_.registers.size() == 1 && syntax_.constant && !cell::is_vector(result.cell)) {
            out_.add(Action::assign, result.cell, result.width, {.offset = *syntax_.constant});
            return true;
        }
        if (syntax_.registers.size() != 2) return false;
        const Place& source = syntax_.registers[1];
        if (std::popcount(result.cells) > 1) {
            if (source.width != result.width || source.cells == 0) return false;
            for (Cell part = 0; part < result.width / 4; ++part) {
                out_.add(Action::assign, result.cell + part, 4, {.base = static_cast<Cell>(source.cell + part)});
            }
            return true;
        }
        if (std::popcount(source.cells) > 1) return false;
        out_.is_padding = result.cell == source.cell && result.width == word_ && !out_.sets_flags;
        if (!out_.is_padding) out_.add(Action::assign, result.cell, result.width, {.base = source.cell});
        return true;
    }

    bool add_or_subtract(bool subtracts) {
        const bool has_two_operands = syntax_.registers.size() == (syntax_.constant ? 1 : 2);
        const Cell left = cell_at(has_two_operands ? 0 : 1);
        const Place& result = syntax_.registers[0];
        if (syntax_.constant) {
            std::int64_t amount = *syntax_.constant << syntax_.shift;
            if (referent_) amount = static_cast<std::int64_t>(*referent_ & 0xfff);
            // Arm's printer spells a constant with an unusual rotation as two numbers.
            if (opcode_.name == "ADDri" || opcode_.name == "SUBri") {
                const auto encoded = static_cast<std::uint32_t>(decoded_.operands[2].value);
                amount = static_cast<std::int32_t>(std::rotr(encoded & 0xff, static_cast<int>(encoded >> 8) * 2));
            }
            out_.add(Action::assign, result.cell, result.width, {.base = left, .offset = subtracts ? -amount : amount});
            if (subtracts && out_.sets_flags) out_.add(Action::compare, cell::other, 0, {.offset = amount});
            return true;
        }
        const std::string& kind = syntax_.shift_kind;
        if (syntax_.registers.size() > 3 || syntax_.shift >= 8 || shifts_right()) return false;
        const Place& right = syntax_.registers.back();
        const unsigned width = kind.ends_with("xtb") ? 1 : kind.ends_with("xth") ? 2 : right.width;
        out_.add(Action::assign, cell::temporary, width, {.base = right.cell});
        out_.steps.back().is_signed = kind.starts_with("sxt");
        out_.add(subtracts ? Action::mix : Action::assign, result.cell, result.width,
                 {left, cell::temporary, syntax_.shift, 0});
        return true;
    }

    void set_address() {
        std::int64_t address = syntax_.constant.value_or(0);
        if (is({"adrp"}) && referent_) address = static_cast<std::int64_t>(*referent_ & ~std::uint64_t{0xfff});
        if (is({"adr"}) && !is_64_) address += program_counter() & ~3;
        if (is({"adr"}) && is_64_)
            address = static_cast<std::int64_t>(referent_.value_or(start())) + decoded_.operands[1].value;
        out_.add(Action::assign, cell_at(0), word_, {.offset = address});
    }

    bool compute() {
        if (syntax_.registers.empty()) return false;
        const bool is_whole_copy = opcode_.name == "ORRv16i8" || opcode_.name == "ORRv8i8";
        if (is({"mov", "movs", "movw", "fmov", "vmov"}) && (!syntax_.has_lanes || is_whole_copy)) return move();
        if (syntax_.has_lanes || cell::is_vector(cell_at(0))) return false;
        const std::size_t count = syntax_.registers.size();
        if (is({"eor", "eors", "sub", "subs", "sbc", "sbcs"}) && count > 1 && !syntax_.constant &&
            syntax_.shift_kind.empty() && cell_at(count - 1) == cell_at(count - 2)) {
            out_.add(Action::clobber, cell_at(0));
        } else if (is({"add", "adds", "addw", "sub", "subs", "subw"})) {
            return add_or_subtract(syntax_.mnemonic.front() == 's');
        } else if (is({"movt"}) && syntax_.constant) {
            // The upper half is zero before, as `movw` leaves it.
            out_.add(Action::assign, cell_at(0), 4, {.base = cell_at(0), .offset = *syntax_.constant << 16});
        } else if (is({"adr", "adrp"})) {
            set_address();
        } else if (is({"cmp", "cmn", "ccmp", "sdiv", "udiv", "scvtf", "ucvtf", "clz", "rev", "smulh", "umulh"}) ||
                   (is({"lsr", "asr"}) && syntax_.constant)) {
            describe(starts_with_any(syntax_.shift_kind, {"uxt", "sxt", "lsl"}) ? Action::touch : Action::demand);
            if (is({"cmp"}) && syntax_.constant)
                out_.add(Action::compare, cell::other, 0, {.offset = *syntax_.constant});
            if (is({"cmp"}) && count == 2 && syntax_.shift_kind.empty())
                out_.add(Action::equate, cell::other, 0, {cell_at(0), cell_at(1)});
        } else if (is({"and", "bic"}) && syntax_.constant &&
                   (cell_at(0) == stack_pointer_ || cell_at(1) == stack_pointer_)) {
            out_.add(Action::assign, cell_at(0), word_, {.base = cell_at(1)});
            out_.add(Action::align, cell_at(0), word_);
        } else if (is({"and", "ands"}) && syntax_.constant) {
            describe(Action::touch);
            out_.add(Action::limit, cell::other, 0, {.offset = *syntax_.constant});
        } else {
            return false;
        }
        return true;
    }

    /// The size of the scalar floats that the instruction takes from a register, or 0.
    [[nodiscard]] unsigned float_size(const Place& place) const {
        if (!cell::is_vector(place.cell) || syntax_.has_lanes || place.width > 8 || is({"fmov", "vmov"})) return 0;
        if (is_64_) return syntax_.mnemonic.starts_with('f') ? place.width : 0;
        return syntax_.suffix.ends_with(place.width == 4 ? ".f32" : ".f64") ? place.width : 0;
    }

    /// Reads every source and writes every result.
    void describe(Action reading) {
        // These fill part of a register, whose other bits may be anything.
        const bool merges = is({"bfi", "bfxil", "bfc", "movk", "mov", "fmov", "vmov", "ld1", "vld1"});
        const bool cancels = is({"eor", "veor"}) && syntax_.registers.size() == 3 && cell_at(1) == cell_at(2) &&
                             syntax_.shift_kind.empty();
        for (const Operand& operand : decoded_.operands) {
            if (!operand.is_register || operand.is_written || cancels) continue;
            const unsigned as_float = float_size(operand.place);
            for_each_part(operand.place, [&](Cell cell, unsigned width) {
                if (merges && operand.is_tied && (cell::is_vector(cell) || !opcode_.facts.mayLoad())) {
                    out_.add(Action::mention, cell);
                } else if (as_float != 0 && cell == operand.place.cell) {
                    out_.add(Action::demand_float, cell, as_float);
                } else {
                    out_.add(reading, cell, width);
                }
            });
        }
        if ((opcode_.facts.mayStore() || opcode_.facts.mayLoad()) && !syntax_.address_registers.empty()) {
            const Sum somewhere{.base = syntax_.address_registers[0].cell, .index = cell::other};
            out_.add(opcode_.facts.mayStore() ? Action::store : Action::load, cell::other, 1, somewhere);
        }
        Cells written = 0;
        for (const Operand& operand : decoded_.operands) written |= operand.is_written ? operand.place.cells : 0;
        for (const Place& place : opcode_.implicit_writes) written |= place.cells;
        for_each_bit(written, [&](Cell cell) { out_.add(Action::clobber, cell); });
    }

    const Decoded& decoded_;
    const Opcode& opcode_;
    const Image& image_;
    Instruction& out_;
    bool is_64_;
    ArmSyntax syntax_;
    std::uint8_t word_;
    Cell stack_pointer_;
    /// What a relocation makes the instruction refer to.
    std::optional<std::uint64_t> referent_;
    /// Steps before this one only give `pc` its value.
    std::size_t own_steps_ = 0;
};

}  // namespace

void lift_arm(const Decoded& decoded, const Decoder& decoder, const Image& image, Instruction& out) {
    ArmLifter(decoded, decoder, image, out).lift();
}

}  // namespace convoke::binary
