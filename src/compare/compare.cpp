#include "compare/compare.hpp"

#include "compare/judge.hpp"
#include "compare/layout.hpp"
#include "compare/wire.hpp"

namespace convoke {
namespace {

bool has_result(const Plan& plan) { return plan.result.type->kind != Kind::void_type; }

std::size_t x87_registers(const Value& value) {
    return static_cast<std::size_t>(
        std::ranges::count_if(value.pieces(), [](const Piece& piece) { return piece.reg.bank == Bank::x87; }));
}

/// Of two copies of a value, `va_arg` reads the one in an integer register, and a named parameter the other.
std::vector<Piece> pieces_read(const Value& value, bool is_named) {
    std::vector<Piece> pieces;
    for (const Piece& piece : value.pieces()) {
        if (pieces.empty() || pieces.back().offset != piece.offset) {
            pieces.push_back(piece);
        } else if ((piece.reg.bank == Bank::integer) != is_named) {
            pieces.back() = piece;
        }
    }
    return pieces;
}

/// The parameter of `spelled` that stands for the hidden result pointer of `hidden`.
ValueId find_explicit_pointer(const Plan& spelled, const Plan& hidden) {
    const bool returns_value = has_result(spelled) && spelled.result.type->kind != Kind::pointer;
    if (!hidden.result.is_indirect() || returns_value || spelled.params.size() <= hidden.params.size()) return {};
    const Piece& wanted = hidden.result.pieces().front();
    auto found = std::ranges::find_if(spelled.params, [&](const Value& value) {
        return value.type->kind == Kind::pointer && value.piece_count != 0 && value.pieces()[0].reg == wanted.reg &&
               value.pieces()[0].stack == wanted.stack;
    });
    if (found == spelled.params.end()) return {};
    // Where only another parameter has the result's type, that one is meant, and it is in the wrong place.
    const auto leads_to_result = [&](const Value& value) {
        const Type* pointee = pointee_of(*value.type);
        return pointee != nullptr && match_layouts(*pointee, *hidden.result.type).agreement == Agreement::same;
    };
    const auto leading = spelled.params.first(std::min<std::size_t>(2, spelled.params.size()));
    const auto typed = std::ranges::find_if(leading, leads_to_result);
    const bool is_input = typed != leading.end() && std::ranges::any_of(hidden.params, leads_to_result);
    if (typed != leading.end() && !is_input && !leads_to_result(*found)) found = typed;
    return parameter_id(static_cast<std::size_t>(found - spelled.params.begin()));
}

/// On x86 only Clang's code relies on the sender's extension, and a declaration does not say who compiles it.
bool may_extend_again(const Call& reader) {
    const Target& target = reader.function.target;
    return target.compiler != Compiler::clang && is_x86(target.architecture);
}

class Comparer {
public:
    Comparer(const Call& caller, const Call& callee, const Pairing& pairing)
        : calls_{&caller, &callee},
          caller_(caller.plan),
          callee_(callee.plan),
          named_count_(callee.function.signature.named_count),
          pairing_(pairing),
          architecture_(caller.function.target.architecture),
          arguments_(architecture_) {}

    Comparison run() {
        if (!caller_.facts.is_native) return run_managed();
        for (std::size_t index = 0; index < caller_.params.size(); ++index)
            arguments_.send(*calls_[0], parameter_id(index));
        if (caller_.result.is_indirect()) arguments_.send(*calls_[0], result_pointer_id);
        read_parameters();
        read_result_pointer();
        check_frame();
        read_result();
        check_return();
        std::ranges::stable_sort(out_.differences, {}, &Difference::moment);
        return std::move(out_);
    }

private:
    /// Returns whether the value survives.
    bool add(std::optional<Difference> difference, Moment moment, ValueId caller = {}, ValueId callee = {}) {
        if (!difference) return true;
        difference->moment = moment;
        difference->caller_value = caller;
        difference->callee_value = callee;
        return out_.differences.emplace_back(std::move(*difference)).is_harmless();
    }

    /// The runtime places every value, so only the types can differ.
    Comparison run_managed() {
        for (std::size_t index = 0; index < callee_.params.size(); ++index) {
            Reading reading{.reader = parameter_id(index), .counterpart = pairing_.params[index].counterpart};
            reading.is_intact = add(reading.counterpart ? judge_types(*value_of(caller_, reading.counterpart).type,
                                                                      *callee_.params[index].type)
                                                        : harmful(Fault::garbage),
                                    Moment::arguments, reading.counterpart, reading.reader);
            out_.params.push_back(std::move(reading));
        }
        report_unread();
        if (has_result(caller_)) {
            add(has_result(callee_) ? judge_types(*callee_.result.type, *caller_.result.type) : harmful(Fault::garbage),
                Moment::result, result_id, has_result(callee_) ? result_id : ValueId{});
        }
        return std::move(out_);
    }

    static std::vector<Transfer> relied_on_bytes(const Wire& wire, const Value& value, const Plan& plan) {
        if (value.piece_count != 1 || value.pieces()[0].extension == Extension::none) return {};
        return wire.read_above(value.pieces()[0], plan.facts.extends_to);
    }

    void read_parameters() {
        for (std::size_t index = 0; index < callee_.params.size(); ++index) read_parameter(index);
        if (out_.is_compatible() && caller_.params.size() <= callee_.params.size()) return;
        if (!out_.is_compatible() && is_regrouping(caller_, callee_, out_.params)) {
            out_.differences = {harmless(Fault::regrouped)};
            for (Reading& reading : out_.params) reading.is_intact = true;
            return;
        }
        report_unread();
    }

    void read_parameter(std::size_t index) {
        const Value& value = callee_.params[index];
        const auto [counterpart, is_unused] = pairing_.params[index];
        Reading& reading = out_.params.emplace_back(
            Reading{parameter_id(index), arguments_.read(pieces_read(value, index < named_count_)), counterpart});

        std::optional<Difference> difference;
        if (counterpart == result_pointer_id && reading.transfers.front().source == counterpart) {
            difference = harmless(Fault::explicit_result_pointer);
        } else if (counterpart.role == ValueId::Role::parameter) {
            difference =
                judge({value_of(caller_, counterpart), value, reading, relied_on_bytes(arguments_, value, callee_),
                       callee_.facts.callee_copies, may_extend_again(*calls_[1])});
        } else {
            difference = judge_unsent(value, reading);
        }
        if (difference && is_unused && value.destroyed_by != Side::callee) difference->harm = Harm::none;
        const bool survives = add(difference, Moment::arguments, counterpart, reading.reader);
        reading.is_intact = survives && !(difference && is_unused);
        if (survives && counterpart.role == ValueId::Role::parameter) check_lifetime(counterpart, reading.reader);
    }

    void check_lifetime(ValueId caller, ValueId callee) {
        const Side sent = value_of(caller_, caller).destroyed_by;
        const Side read = value_of(callee_, callee).destroyed_by;
        if (sent == read) return;
        if (sent == Side::callee) {
            add(harmful(Fault::never_destroyed), Moment::after, caller, callee);
        } else if (sent == Side::nobody) {
            add(harmful(Fault::copied_bitwise, read != Side::caller), Moment::body, caller, callee);
        } else if (read == Side::callee) {
            add(harmful(Fault::destroyed_twice), Moment::after, caller, callee);
        }
    }

    void report_unread() {
        std::vector<bool> is_read(caller_.params.size());
        const auto mark = [&](ValueId id) {
            if (id.role == ValueId::Role::parameter) is_read[id.index] = true;
        };
        mark(pairing_.result_pointer);
        for (const Reading& reading : out_.params) {
            mark(reading.counterpart);
            for (const Transfer& transfer : reading.transfers) mark(transfer.source);
        }
        for (std::size_t index = 0; index < is_read.size(); ++index) {
            if (is_read[index]) continue;
            const bool leaks = caller_.params[index].destroyed_by == Side::callee;
            add(leaks ? harmful(Fault::never_destroyed) : harmless(Fault::unread),
                leaks ? Moment::after : Moment::arguments, parameter_id(index));
        }
    }

    void read_result_pointer() {
        if (!callee_.result.is_indirect()) return;
        Reading& reading = out_.result_pointer.emplace(
            Reading{result_pointer_id, arguments_.read(callee_.result.pieces()), pairing_.result_pointer});
        reading.is_intact = reading.counterpart && std::ranges::all_of(reading.transfers, [&](const Transfer& part) {
                                return part.source == reading.counterpart;
                            });
        if (reading.is_intact && reading.counterpart == result_pointer_id) return;
        add(reading.is_intact ? harmless(Fault::explicit_result_pointer) : harmful(Fault::result_pointer),
            Moment::arguments, reading.counterpart, result_pointer_id);
        // It comes first: what else goes wrong usually follows from it.
        std::ranges::rotate(out_.differences, out_.differences.end() - 1);
    }

    void check_frame() {
        if (callee_.constant && !caller_.constant) {
            const auto is_in_vector = [](const Value& value) {
                return std::ranges::any_of(value.pieces(), [](const Piece& p) { return p.reg.bank == Bank::vector; });
            };
            add(harmful(Fault::constant, std::ranges::any_of(callee_.params.subspan(named_count_), is_in_vector)),
                Moment::call);
        }
        if (callee_.facts.shadow_space > caller_.stack_bytes) add(harmful(Fault::shadow_space), Moment::body);
        if (callee_.stack_align > caller_.stack_align) {
            // Most functions never notice. One with an over-aligned argument on the stack does.
            add(harmful(Fault::stack_alignment, callee_.stack_align != callee_.facts.stack_align), Moment::call);
        }
        const RegisterSet clobbered{caller_.facts.preserved.integer & callee_.facts.scratch.integer,
                                    caller_.facts.preserved.vector & callee_.facts.scratch.vector};
        if (clobbered != RegisterSet{}) {
            add(harmful(Fault::clobbered_registers), Moment::body);
            out_.differences.back().registers = clobbered;
        }
    }

    void read_result() {
        Wire wire(architecture_);
        const std::uint32_t word = callee_.result.is_indirect() ? callee_.result.pieces()[0].size : 0;
        if (!callee_.result.is_indirect()) {
            wire.send(*calls_[1], result_id);
        } else if (callee_.returned_pointer) {
            const Piece returned{0, word, 0, callee_.returned_pointer, Extension::none};
            wire.write({&returned, 1}, Content::address, result_id, 0);
        }
        if (caller_.result.is_indirect()) return read_result_in_memory(wire);
        if (callee_.result.is_indirect() && out_.result_pointer->is_intact) {
            check_room(value_of(caller_, pairing_.result_pointer));
        }
        if (!has_result(caller_)) {
            if (callee_.result.mode == Mode::direct) add(harmless(Fault::unread), Moment::result, {}, result_id);
            return;
        }

        const ValueId sent = has_result(callee_) ? result_id : ValueId{};
        Reading& reading = out_.result.emplace(Reading{result_id, wire.read(caller_.result.pieces()), sent});
        if (callee_.result.is_indirect() && out_.result_pointer->is_intact && callee_.returned_pointer) return;
        reading.is_intact =
            add(sent ? judge({callee_.result, caller_.result, reading, relied_on_bytes(wire, caller_.result, caller_),
                              false, may_extend_again(*calls_[0])})
                     : judge_unsent(caller_.result, reading),
                Moment::result, result_id, sent);
    }

    /// The callee builds its result where a pointer that the caller spelled out leads.
    void check_room(const Value& pointer) {
        const Type* room = pointee_of(*pointer.type);
        if (room == nullptr || room->size == 1) return;
        add(judge_room(*callee_.result.type, *room), Moment::result, pairing_.result_pointer, result_id);
    }

    void read_result_in_memory(const Wire& wire) {
        Reading& reading = out_.result.emplace(Reading{result_id, {}, has_result(callee_) ? result_id : ValueId{}});
        const auto spelled = std::ranges::find(out_.params, result_pointer_id, &Reading::counterpart);
        if (callee_.result.is_indirect()) {
            reading.is_intact =
                out_.result_pointer->is_intact &&
                add(judge_room(*callee_.result.type, *caller_.result.type), Moment::result, result_id, result_id);
        } else if (spelled == out_.params.end()) {
            reading.is_intact = false;
            add(harmful(Fault::result_pointer), Moment::result, result_id, reading.counterpart);
        } else if (!spelled->is_intact) {
            reading.is_intact = false;
        } else if (const Type* written = pointee_of(*value_of(callee_, spelled->reader).type)) {
            reading.is_intact = written->size == 1 || add(judge_room(*written, *caller_.result.type), Moment::result,
                                                          result_id, spelled->reader);
        }
        const Piece returned{0, 1, 0, caller_.returned_pointer, Extension::none};
        if (reading.is_intact && returned.reg && wire.read({&returned, 1})[0].content == Content::garbage) {
            add(harmful(Fault::returned_pointer), Moment::result, result_id);
        }
        if (!reading.is_intact) return;
        reading.transfers = {{caller_.result.pieces()[0], Content::value, result_id}};
    }

    void check_return() {
        const std::size_t pushed = x87_registers(callee_.result);
        const std::size_t popped = x87_registers(caller_.result);
        if (pushed != popped) add(harmful(pushed > popped ? Fault::x87_overflow : Fault::x87_underflow), Moment::after);
        out_.stack_drift =
            static_cast<std::int32_t>(callee_.callee_pops) - static_cast<std::int32_t>(caller_.callee_pops);
        if (out_.stack_drift != 0) add(harmful(Fault::stack_drift), Moment::ret);
    }

    std::array<const Call*, 2> calls_;
    const Plan& caller_;
    const Plan& callee_;
    std::uint32_t named_count_;
    const Pairing& pairing_;
    Architecture architecture_;
    Wire arguments_;
    Comparison out_;
};

}  // namespace

Pairing pair_by_position(const Plan& caller, const Plan& callee) {
    Pairing pairing{.result_pointer = find_explicit_pointer(caller, callee)};
    const ValueId spelled_by_callee = find_explicit_pointer(callee, caller);
    std::size_t next = 0;
    for (std::size_t index = 0; index < callee.params.size(); ++index) {
        if (parameter_id(next) == pairing.result_pointer) ++next;
        if (parameter_id(index) == spelled_by_callee) {
            pairing.params.push_back({result_pointer_id});
        } else {
            pairing.params.push_back({next < caller.params.size() ? parameter_id(next++) : ValueId{}});
        }
    }
    if (caller.result.is_indirect() && callee.result.is_indirect()) pairing.result_pointer = result_pointer_id;
    return pairing;
}

Comparison compare(const Call& caller, const Call& callee, const Pairing& pairing) {
    if (caller.function.target.architecture != callee.function.target.architecture) {
        return {
            .differences = {{.moment = Moment::link, .fault = Fault::different_architecture, .harm = Harm::certain}}};
    }
    if (caller.plan.facts.is_native != callee.plan.facts.is_native) {
        return {.differences = {{.moment = Moment::link, .fault = Fault::not_native, .harm = Harm::certain}}};
    }
    return Comparer(caller, callee, pairing).run();
}

}  // namespace convoke
