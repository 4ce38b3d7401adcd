#include <array>

#include "binary/code/lift.hpp"
#include "binary/code/x86_meaning.hpp"
#include "model/registers.hpp"

namespace convoke::binary {
namespace {

Condition condition_of(const Decoded& decoded) {
    switch (decoded.opcode->name.starts_with("JCC") ? decoded.operands.back().value : 0) {
    case 2: return Condition::below;
    case 3: return Condition::above_or_equal;
    case 6: return Condition::below_or_equal;
    case 7: return Condition::above;
    default: return Condition::other;
    }
}

/// A few places. No instruction that compilers use has more.
struct Places {
    std::array<Place, 8> items{};
    std::size_t size = 0;

    void add(const Place& place) {
        if (place.cell != cell::zero && !place.is_flags && size < items.size()) items[size++] = place;
    }
    [[nodiscard]] std::span<const Place> all() const { return {items.data(), size}; }
};

class X86Lifter {
public:
    X86Lifter(const Decoded& decoded, const Meaning& meaning, const Image& image, Instruction& out)
        : decoded_(decoded), opcode_(*decoded.opcode), meaning_(meaning), image_(image), out_(out) {
        sort_operands();
    }

    void lift() {
        out_.x87_change = meaning_.x87_change;
        if (opcode_.facts.isReturn()) {
            out_.flow = opcode_.name.starts_with("RET") ? Flow::ret : Flow::invalid;
            out_.pops = static_cast<std::uint16_t>(constant_.value_or(0));
        } else if (opcode_.facts.isCall() || opcode_.facts.isBranch()) {
            transfer();
        } else if (!special()) {
            describe(meaning_.form == Form::demanding && !constant_test() ? Action::demand : Action::touch);
        }
        // The stack protector's check subtracts the thread's canary from its copy.
        if (is_in_segment_ && out_.sets_flags && results_.size == 1 && meaning_.form != Form::add)
            out_.add(Action::discard, result().cell);
    }

private:
    /// A memory operand stands among the sources and results as `cell::temporary`.
    void sort_operands() {
        const bool is_address = meaning_.form == Form::address;
        const std::size_t first = is_address ? 1 : opcode_.first_address_operand;
        const std::size_t count = is_address ? 5 : opcode_.address_operands;
        for (std::size_t i = 0; i < decoded_.operands.size(); ++i) {
            const Operand& operand = decoded_.operands[i];
            if (i >= first && i < first + count) {
                if (i == first) read_address(std::span(decoded_.operands).subspan(first, count));
            } else if (!operand.is_register) {
                constant_ = operand.value;
            } else {
                (operand.is_written ? results_ : sources_).add(operand.place);
            }
        }
        for (const Place& place : opcode_.implicit_reads) {
            if (place.cells != 0 && place.cell != x86::sp) sources_.add(place);
        }
        for (const Place& place : opcode_.implicit_writes) {
            out_.sets_flags |= place.is_flags;
            if (place.cells != 0) results_.add(place);
        }
        width_ = results_.size > 0 ? results_.items[0].width : sources_.size > 0 ? sources_.items[0].width : word();
        if (constant_ && width_ == 4) constant_ = static_cast<std::int32_t>(*constant_);
    }

    void read_address(std::span<const Operand> parts) {
        if (meaning_.form == Form::string) return;
        if (parts.size() == 5) {
            memory_ = {parts[0].place.cell, parts[2].place.cell,
                       static_cast<std::uint8_t>(std::countr_zero(static_cast<unsigned>(parts[1].value))),
                       parts[3].value};
            if (parts[0].place.is_program_counter) {
                memory_ = {.offset = static_cast<std::int64_t>(out_.end()) + parts[3].value};
            }
        } else {
            memory_ = {.offset = parts[0].value};
        }
        // Behind a segment, or a vector of indices, the registers are no address.
        is_in_segment_ = parts.back().place.cell != cell::zero;
        const bool is_opaque = is_in_segment_ || cell::is_vector(memory_.index);
        names_kernel_entry_ = is_opaque && word() == 4 && memory_.base == cell::zero && memory_.offset == 0x10;
        if (is_opaque && meaning_.form != Form::nothing) {
            out_.add(Action::touch, memory_.base, 1);
            out_.add(Action::touch, memory_.index, 1);
            memory_ = {.base = cell::other};
        }
        if (meaning_.form == Form::address || meaning_.form == Form::nothing) return;
        const bool is_stacking = meaning_.form == Form::push || meaning_.form == Form::pop;
        const Place place{.cell = cell::temporary, .width = meaning_.memory_size};
        if (opcode_.facts.mayLoad() && meaning_.form != Form::pop) {
            out_.steps.push_back({Action::load, place.cell, place.width, memory_, meaning_.is_signed, is_stacking});
            sources_.add(place);
        }
        if (opcode_.facts.mayStore() && meaning_.form != Form::push) results_.add(place);
    }

    [[nodiscard]] std::uint8_t word() const { return static_cast<std::uint8_t>(image_.target.pointer_size()); }
    [[nodiscard]] const Place& source(std::size_t index = 0) const { return sources_.items[index]; }
    [[nodiscard]] const Place& result() const { return results_.items[0]; }
    /// `test edi, 1` looks at one bit, however wide its operand.
    [[nodiscard]] bool constant_test() const { return constant_ && results_.size == 0; }

    void write(Action action, const Sum& sum = {}, unsigned width = 0) {
        out_.add(result().is_high ? Action::clobber : action, result().cell, width != 0 ? width : result().width, sum);
        out_.steps.back().is_signed = meaning_.is_signed;
        if (result().cell == cell::temporary) out_.add(Action::store, cell::temporary, result().width, memory_);
    }

    void move_stack_pointer(std::int64_t by) {
        out_.add(Action::assign, x86::sp, word(), {.base = x86::sp, .offset = by});
    }

    void push(Cell value) {
        out_.steps.push_back({Action::store, value, word(), {.base = x86::sp, .offset = -word()}, false, true});
        move_stack_pointer(-word());
    }

    void pop(Cell into) {
        out_.steps.push_back({Action::load, into, word(), {.base = x86::sp}, false, true});
        if (into != x86::sp) move_stack_pointer(word());
    }

    void transfer() {
        out_.flow = opcode_.facts.isCall() ? Flow::call : Flow::jump;
        if (opcode_.facts.isBranch() && !opcode_.facts.isBarrier()) out_.condition = condition_of(decoded_);
        out_.target = decoded_.target;
        if (opcode_.facts.isCall() && out_.target == out_.end()) {
            // A call of the next instruction, to learn its address.
            out_.flow = Flow::next;
            out_.add(Action::assign, cell::temporary, word(), {.offset = static_cast<std::int64_t>(out_.end())});
            push(cell::temporary);
        } else if (opcode_.facts.isCall() && names_kernel_entry_) {
            out_.flow = Flow::system_call;
        } else if (!out_.target) {
            out_.add(Action::demand, source().cell, word());
            out_.add(Action::assign, cell::destination, word(),
                     {.base = sources_.size > 0 ? source().cell : cell::other});
        } else if (sources_.size > 0) {
            out_.add(Action::touch, source().cell, source().width);
        }
    }

    /// Reads every source and writes every result.
    void describe(Action reading) {
        const bool merges = meaning_.merges && sources_.size > 1 && cell::is_vector(source().cell);
        for (const Place& place : sources_.all()) {
            // Only some leaves of `cpuid` take a number in ecx.
            if ((merges && &place == &source()) || (place.cell == x86::cx && opcode_.name == "CPUID")) {
                out_.add(Action::mention, place.cell);
            } else if (meaning_.float_size != 0 && (cell::is_vector(place.cell) || place.cell == cell::temporary)) {
                out_.add(Action::demand_float, place.cell, meaning_.float_size);
            } else {
                out_.add(cell::is_vector(place.cell) ? Action::touch : reading, place.cell,
                         place.is_high ? 2 : place.width);
            }
        }
        clobber_results();
    }

    void clobber_results() {
        for (const Place& place : results_.all()) {
            out_.add(Action::clobber, place.cell);
            if (place.cell == cell::temporary) out_.add(Action::store, place.cell, place.width, memory_);
        }
    }

    /// `and [x], 0` is a short way to store a constant, and the old value does not matter.
    void overwrite() {
        std::erase_if(out_.steps, [](const Step& step) { return step.action == Action::load; });
        clobber_results();
    }

    void string() {
        const std::uint8_t prefix = image_.bytes_at(out_.address).front();
        if (prefix == 0xf2 || prefix == 0xf3) {
            out_.add(Action::demand, x86::cx, word());
            out_.add(Action::clobber, x86::cx);
        }
        const bool writes = starts_with_any(opcode_.name, {"MOVS", "STOS"});
        for (const Place& place : sources_.all()) {
            if (place.cell == x86::ax) continue;
            const Sum somewhere{.base = place.cell, .index = cell::other};
            out_.add(writes && place.cell == x86::di ? Action::store : Action::load, cell::other, 1, somewhere);
        }
        describe(Action::touch);
    }

    /// False when there is nothing to add to the description.
    bool special() {
        switch (meaning_.form) {
        case Form::nothing: out_.is_padding = opcode_.name.starts_with("NOOP"); return true;
        case Form::trap: out_.flow = opcode_.name == "INT3" ? Flow::breakpoint : Flow::trap; return true;
        // Windows ends a process with `int 0x29`.
        case Form::system_call: out_.flow = constant_ == 0x29 ? Flow::trap : Flow::system_call; return true;
        case Form::string: string(); return true;
        case Form::leave:
            out_.add(Action::assign, x86::sp, word(), {.base = x86::bp});
            pop(x86::bp);
            return true;
        case Form::push:
            if (constant_) out_.add(Action::assign, cell::temporary, word(), {.offset = *constant_});
            push(constant_ ? cell::temporary : sources_.size > 0 ? source().cell : cell::other);
            return true;
        case Form::pop:
            pop(decoded_.operands.empty() ? cell::other : result().cell);
            if (result().cell == cell::temporary) out_.add(Action::store, cell::temporary, word(), memory_);
            return true;
        case Form::compare:
            describe(Action::demand);
            if (constant_) out_.add(Action::compare, cell::other, 0, {.offset = *constant_});
            return true;
        default: break;
        }
        if (meaning_.cancels_itself && sources_.size > 1 && sources_.size + results_.size > 2 &&
            std::ranges::all_of(sources_.all(), [&](const Place& other) {
                return other.cell == source().cell && other.is_high == source().is_high;
            })) {
            clobber_results();
            return true;
        }
        if (meaning_.form == Form::exchange) return exchange();
        return results_.size == 1 && !source().is_high && !source(1).is_high && single_result();
    }

    bool exchange() {
        if (sources_.size != 2 || opcode_.facts.mayLoad()) return false;
        out_.is_padding = source().cell == source(1).cell;
        if (out_.is_padding) return true;
        out_.add(Action::assign, cell::temporary, width_, {.base = source().cell});
        out_.add(Action::assign, source().cell, width_, {.base = source(1).cell});
        out_.add(Action::assign, source(1).cell, width_, {.base = cell::temporary});
        return true;
    }

    bool move() {
        if (sources_.size > 1) return false;
        if (constant_) {
            const std::int64_t value = result().width == 4 ? static_cast<std::uint32_t>(*constant_) : *constant_;
            write(Action::assign, {.offset = value});
        } else if (source().cell == result().cell && source().width == word() && result().width == word()) {
            out_.is_padding = true;
        } else if (result().cell == cell::temporary) {
            out_.add(Action::store, source().cell, result().width, memory_);
        } else if (source().cell == cell::temporary && !result().is_high) {
            out_.steps.back().cell = result().cell;
        } else {
            write(Action::assign, {.base = source().cell}, std::min(source().width, result().width));
        }
        return true;
    }

    bool single_result() {
        const Sum both{.base = source().cell, .index = source(1).cell};
        switch (meaning_.form) {
        case Form::move: return move();
        case Form::address:
            out_.is_padding =
                memory_.base == result().cell && memory_.index == cell::zero && memory_.offset == 0 && width_ == word();
            if (!out_.is_padding) write(Action::assign, memory_);
            return true;
        case Form::select: write(Action::select, {.base = source(1).cell}); return true;
        case Form::add: write(Action::assign, {both.base, both.index, 0, constant_.value_or(0)}); return true;
        case Form::subtract:
            if (!constant_) {
                write(Action::mix, both);
                return true;
            }
            write(Action::assign, {.base = both.base, .offset = -*constant_});
            out_.add(Action::compare, cell::other, 0, {.offset = *constant_});
            return true;
        case Form::mixing: write(Action::mix, both); return true;
        case Form::shift_left:
            if (!constant_ || *constant_ < 0 || *constant_ >= 8) return false;
            write(Action::mix, both);
            return true;
        case Form::bit_and:
            if (constant_ == 0) {
                overwrite();
            } else if (constant_ && *constant_ < 0 && result().cell != cell::temporary) {
                write(Action::align);
            } else if (sources_.size == 2) {
                out_.add(Action::mask, both.base, source().width, {.base = both.index});
                out_.add(Action::mask, both.index, source(1).width, {.base = both.base});
                clobber_results();
            } else {
                describe(Action::touch);
                if (constant_) out_.add(Action::limit, cell::other, 0, {.offset = *constant_});
            }
            return true;
        case Form::bit_or:
            if (constant_ == -1) overwrite();
            // With 0 it is a fence or a stack probe.
            return constant_ == -1 || (constant_ == 0 && result().cell == cell::temporary);
        default: return false;
        }
    }

    const Decoded& decoded_;
    const Opcode& opcode_;
    const Meaning& meaning_;
    const Image& image_;
    Instruction& out_;
    Places sources_;
    Places results_;
    Sum memory_;
    bool is_in_segment_ = false;
    /// `gs:[0x10]`, through which glibc makes system calls on x86-32.
    bool names_kernel_entry_ = false;
    std::optional<std::int64_t> constant_;
    std::uint8_t width_ = 0;
};

}  // namespace

void lift_x86(const Decoded& decoded, const Image& image, Instruction& out) {
    static std::vector<std::optional<Meaning>> meanings;
    const unsigned number = decoded.opcode->facts.getOpcode();
    if (meanings.size() <= number) meanings.resize(number + 1);
    std::optional<Meaning>& meaning = meanings[number];
    if (!meaning) meaning = meaning_of(*decoded.opcode);
    X86Lifter(decoded, *meaning, image, out).lift();
}

}  // namespace convoke::binary
