#pragma once

#include <optional>

#include "isa/stubs.hpp"

namespace convoke::isa {

/// A word that a stub keeps: in the register `place.base`, or in memory.
struct Operand {
    Memory place{};
    bool is_register = false;

    static Operand in(Gpr reg) { return {{reg}, true}; }
};

constexpr std::uint32_t bit(Gpr reg) { return 1U << reg; }

/// A stub's frame and registers. What the body needs of both is only known once it is written, so
/// `write` repeats it until the prologue fits.
class StubWriter {
public:
    Code write();
    /// Whether what was written ends in a tail call.
    [[nodiscard]] bool is_leaf() const { return granted_.is_leaf; }

protected:
    /// `entry` is how the stub itself is called.
    StubWriter(const Setting& setting, const Recipe& entry, bool has_record);
    ~StubWriter() = default;

    virtual void write_body() = 0;

    [[nodiscard]] bool is_listing() const { return listener_ != nullptr; }
    void note(Purpose purpose, std::uint32_t argument = 0) const;

    /// Gives up if a value travels in a register that the frame or the Assembler needs.
    void check_places(const Recipe& recipe);

    [[nodiscard]] RegisterSet set_of(Register reg) const;
    /// From now on the register holds something, or no longer does.
    void occupy(Register reg);
    void vacate(Register reg);
    /// It is about to be written.
    void overwrite(Register reg);
    void free(Gpr reg) { busy_.integer &= ~bit(reg); }
    /// The free registers that need no saving.
    [[nodiscard]] std::uint32_t spare() const { return processor.temporaries & ~busy_.integer & entry.scratch.integer; }
    /// A free register among `allowed`, which is saved first if it must be.
    Gpr take(std::uint32_t allowed = ~0U);
    /// A free vector register that needs no saving, until the next one is written.
    [[nodiscard]] std::optional<Register> spare_vector() const;

    /// A register that is taken when it is first needed, and until the end of a scope.
    class Temporary {
    public:
        explicit Temporary(StubWriter& writer, std::uint32_t allowed = ~0U) : writer_(writer), allowed_(allowed) {}
        /// One that is taken already, and stays so.
        Temporary(StubWriter& writer, Register lent) : writer_(writer), reg_(lent.number) {}
        Temporary(const Temporary&) = delete;
        ~Temporary() {
            if (reg_ != none && allowed_ != 0) writer_.free(reg_);
        }
        operator Gpr() { return reg_ != none ? reg_ : reg_ = writer_.take(allowed_); }

    private:
        static constexpr Gpr none = 0xff;

        StubWriter& writer_;
        std::uint32_t allowed_ = 0;
        Gpr reg_ = none;
    };

    /// Room in the frame. The first is at the stack pointer.
    Memory reserve(Frame room);
    Memory reserve_word() { return reserve({word, word}); }

    /// Where the word that an incoming move names is now.
    [[nodiscard]] Operand incoming(const Move& move) const;
    [[nodiscard]] Memory incoming_stack(const Move& move) const;
    /// A value that came in the frame pointer is where `enter` saved that.
    [[nodiscard]] bool came_in_frame_pointer(const Move& move) const;
    [[nodiscard]] Operand record() const;

    /// Takes account of a call. With `may_be_last`, it becomes a jump if the stub needs no frame.
    void call(Operand function, const Recipe& callee, bool may_be_last = false);
    /// After a call that is not the last use of the frame.
    void undo_pops(const Recipe& callee);

    Assembler& code;
    const Processor& processor;
    const std::uint32_t word;
    const Recipe& plain;
    const Recipe& entry;
    RegisterSet busy_;
    /// What is reserved lies at least this far below the frame pointer.
    std::uint32_t least_depth = 0;

private:
    struct Needs {
        Frame frame;
        RegisterSet saved;
        bool is_leaf = false;

        friend bool operator==(const Needs&, const Needs&) = default;
    };

    [[nodiscard]] bool has_frame() const { return !granted_.is_leaf || (has_record_ && !record_register_); }
    Needs write_pass();
    [[nodiscard]] std::uint32_t nameable() const;
    [[nodiscard]] RegisterSet unwound() const;
    [[nodiscard]] Shape shape() const;
    enum class Saves : std::uint8_t { measure, store, load };
    std::uint32_t move_saved(Saves direction);
    void allocate();
    [[nodiscard]] std::uint32_t header_depth() const;
    void call_through_relay(Operand function, const Recipe& callee);

    Listener* listener_;
    bool calls_through_register_;
    Relays relays_;
    bool has_record_;
    std::optional<Gpr> record_register_;
    Needs granted_;
    Frame frame_;
    RegisterSet changed_;
    /// The frame that a tail call would make needless.
    std::optional<Frame> tail_frame_;
};

}  // namespace convoke::isa
