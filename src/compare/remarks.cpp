#include "compare/remarks.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "compare/layout.hpp"
#include "compare/leaves.hpp"
#include "declaration/places.hpp"
#include "declaration/prototype.hpp"
#include "lower/rules.hpp"

namespace convoke {
namespace {

using fmt::format;

/// One end of a value's way.
struct End {
    const Call& call;
    ValueId id;
    std::string_view side;

    [[nodiscard]] const Value& value() const { return value_of(call.plan, id); }
    [[nodiscard]] std::string type() const { return type_of(call, id); }
    [[nodiscard]] std::uint32_t size() const { return value().type->size; }
    [[nodiscard]] std::string name() const {
        return id.role == ValueId::Role::parameter ? format("'{}'", label_of(call, id)) : "the " + label_of(call, id);
    }
    [[nodiscard]] std::string belief() const {
        const std::string_view reason = describe(value().rule).reason;
        return format("The {} has {} {}{}{}.", side, id == result_pointer_id ? "the result" : name(),
                      whereabouts(value(), call.function.target.architecture), reason.empty() ? "" : ": ", reason);
    }
};

std::string describe_scalar(const Type& type) {
    if (type.kind == Kind::pointer) return "a pointer";
    if (type.is_integer()) return format("a {}-bit integer", type.size * 8).insert(1, type.size == 1 ? "n" : "");
    constexpr auto names =
        std::to_array<std::string_view>({"an aggregate", "a 16-bit float", "a bfloat16", "a 32-bit float",
                                         "a 64-bit float", "an 80-bit x87 float", "a 128-bit float"});
    return std::string(names.at(static_cast<std::size_t>(type.format)));
}

/// `'size.x' (int, 4 bytes at 8)`.
std::string describe_member(const Type& record, std::uint32_t offset) {
    if (offset >= record.size) return "nothing";
    std::string path;
    std::uint32_t start = 0;
    const Type* type = &record;
    while (type->kind == Kind::struct_type) {
        const Field* field = field_at(*type, offset - start);
        if (field == nullptr) return "padding";
        if (field->name != nullptr && !field->is_base) path += format("{}{}", path.empty() ? "" : ".", field->name);
        if (field->is_bit_field) return format("the bit-field '{}' of {} bits", path, field->bit_width);
        start += field->offset();
        type = field->type;
    }
    const std::string what =
        format("{}, {} byte{} at {}", spelling_of(*type), type->size, type->size == 1 ? "" : "s", start);
    return path.empty() ? what : format("'{}' ({})", path, what);
}

class Wording {
public:
    Wording(const Diff& diff, const Difference& difference)
        : diff_(diff),
          difference_(difference),
          architecture_(diff.caller.function.target.architecture),
          caller_{diff.caller, difference.caller_value, "caller"},
          callee_{diff.callee, difference.callee_value, "callee"},
          is_result_(difference.moment == Moment::result),
          sender_(is_result_ ? callee_ : caller_),
          reader_(is_result_ ? caller_ : callee_) {}

    [[nodiscard]] Difference run() const {
        Difference words =
            difference_.fault < Fault::result_pointer && (caller_.id || callee_.id) ? about_value() : about_call();
        if (words.value.empty()) {
            const End& end = reader_.id ? reader_ : sender_;
            words.value = is_result_ || end.id == result_pointer_id ? "result" : label_of(end.call, end.id);
        }
        Difference worded = difference_;
        worded.value = std::move(words.value);
        worded.message = std::move(words.message);
        worded.why = std::move(words.why);
        return worded;
    }

private:
    static Difference say(std::string message, std::string why = {}) {
        return {{}, std::move(message), std::move(why)};
    }

    [[nodiscard]] const Reading* reading() const {
        const Comparison& comparison = diff_.comparison;
        if (is_result_) return comparison.result ? &*comparison.result : nullptr;
        if (callee_.id == result_pointer_id) return &*comparison.result_pointer;
        return &comparison.params[callee_.id.index];
    }

    [[nodiscard]] std::string beliefs() const {
        const Reading* taken = reading();
        if (difference_.is_harmless() && taken != nullptr && !taken->is_intact) {
            return "That is harmless as long as the callee does not use it.";
        }
        if (caller_.id && callee_.id) return caller_.belief() + "\n" + callee_.belief();
        return is_result_ ? "The callee returns nothing." : "The caller passes nothing for it.";
    }

    [[nodiscard]] std::string what_it_gets() const {
        const Reading* taken = reading();
        const bool is_in_pieces = taken != nullptr && taken->transfers.size() > 1;
        return is_in_pieces ? format("It gets {}.", quote_received(diff_, *taken)) : "";
    }

    [[nodiscard]] Difference about_stray() const {
        const Reading* taken = reading();
        const std::string places = taken != nullptr ? places_read(*taken, architecture_) : "";
        if (places.empty()) return say(format("{} gets garbage: the {} sends none", reader_.name(), sender_.side));
        if (difference_.fault == Fault::garbage) {
            return say(format("{} gets garbage: the {} reads {}, which the {} does not set", reader_.name(),
                              reader_.side, places, sender_.side),
                       beliefs());
        }
        return say(format("{} is read from {}, which holds {}{}", reader_.name(), places, quote_received(diff_, *taken),
                          reader_.value().is_indirect() ? ", and the callee follows that as an address" : ""),
                   beliefs());
    }

    [[nodiscard]] Difference about_value() const {
        if (difference_.fault == Fault::garbage || difference_.fault == Fault::misplaced) return about_stray();
        if (difference_.fault == Fault::unread) {
            return say(format("the {} does not read {}", reader_.side, sender_.name()));
        }
        const std::string name = reader_.name();
        const bool read_alike = sender_.type() == reader_.type();
        const std::string types =
            read_alike ? format("{} is {} on both sides, which is not the same type on each", name, sender_.type())
                       : format("{} is sent as {} and read as {}", name, sender_.type(), reader_.type());
        const Type& caller = *caller_.value().type;
        const Type& callee = *callee_.value().type;
        switch (difference_.fault) {
        case Fault::value_as_address:
            return say(format("the {} takes the value of {} for its address", reader_.side, sender_.name()), beliefs());
        case Fault::address_as_value:
            return say(
                format("{} gets {}, not its value", name,
                       sender_.value().is_indirect() ? quote_received(diff_, *reading()) : "the address of a struct"),
                beliefs());
        case Fault::pointer_for_object: return say(types + ", which travel alike", about_shared_object());
        case Fault::wider:
            if (difference_.is_harmless())
                return say(types, format("It arrives whole because the {} widens it here.", sender_.side));
            return say(format("{}: the {} reads {} bytes where the {} sends {}", types, reader_.side, reader_.size(),
                              sender_.side, sender_.size()),
                       what_it_gets());
        case Fault::narrower:
            if (difference_.is_harmless())
                return say(types,
                           "Nothing is lost: each value is an enumerator that fits, or only a promotion widened it.");
            return say(
                format("{}: only the low {} of its {} bits arrive", types, reader_.size() * 8, sender_.size() * 8),
                "Small values survive, which hides the fault.");
        case Fault::extension: return about_extension(types);
        case Fault::representation:
            return say(format("{}: the bits of {} are taken for {}", types, describe_scalar(*sender_.value().type),
                              describe_scalar(*reader_.value().type)),
                       reader_.size() > sender_.size() ? what_it_gets() : "");
        case Fault::layout:
        case Fault::leading_members:
            return say(format("the two sides lay out {} differently", name), layouts(caller, callee));
        case Fault::signedness:
            return say(types, "The bits arrive, but values with the top bit set change their meaning.");
        case Fault::float_converted: return say(types, "It passes through an x87 register, which converts it.");
        case Fault::pointer_as_integer: return say(types, "A pointer and this integer have one size on this target.");
        default:
            return say(types, "Its bytes arrive unchanged; whether they mean the same cannot be told from the types.");
        }
    }

    /// A pointer stands for what it leads to, where that is what was compared.
    [[nodiscard]] std::string layouts(const Type& caller, const Type& callee) const {
        const auto compared = [&](const Type& type, ValueId id) -> const Type& {
            const bool leads = is_result_ && id != result_id;
            return leads && pointee_of(type) != nullptr ? *pointee_of(type) : type;
        };
        return describe_layouts(compared(caller, caller_.id), compared(callee, callee_.id), difference_.offset);
    }

    [[nodiscard]] std::string about_shared_object() const {
        if (difference_.is_harmless()) return "Both are the address of an object that the callee does not change.";
        return sender_.value().is_indirect()
                   ? "The pointer leads to a copy, so what the callee writes through it is lost."
                   : "The callee takes the object for a copy of its own, and may change the caller's original.";
    }

    [[nodiscard]] Difference about_extension(const std::string& types) const {
        const bool is_sign = reader_.value().pieces()[0].extension == Extension::sign;
        const ConventionFacts& facts = reader_.call.plan.facts;
        const bool is_omitted = sender_.value().pieces()[0].extension == Extension::none;
        return say(
            format("the {} {} on {} being {}-extended to {} bits, and the {} {}", reader_.side,
                   difference_.is_harmless() ? "may rely" : "relies", reader_.name(), is_sign ? "sign" : "zero",
                   facts.extends_to * 8, sender_.side, is_omitted ? "does not extend it" : "extends it the other way"),
            difference_.is_harmless()          ? "That matters if Clang built it. Other compilers extend it again."
            : sender_.type() == reader_.type() ? ""
                                               : "That is because " + types + ".");
    }

    [[nodiscard]] Difference about_result_pointer() const {
        if (is_result_) {
            return say(
                format("the caller expects the result through a hidden pointer {}, which the callee never fills",
                       whereabouts(caller_.value(), architecture_).substr(std::string_view("by address ").size())),
                beliefs());
        }
        const End result{diff_.caller, result_id, "caller"};
        const bool is_void = result.value().type->kind == Kind::void_type;
        return say(format("the callee writes its result through a hidden pointer that it reads from {}, which holds {}",
                          places_read(*reading(), architecture_), quote_received(diff_, *reading())),
                   (is_void ? "The caller expects no result." : result.belief()) + "\n" + callee_.belief());
    }

    [[nodiscard]] Difference about_drift() const {
        const std::int32_t drift = diff_.comparison.stack_drift;
        const auto belief = [](const End& end) {
            const Plan& plan = end.call.plan;
            return format("The {} follows {}, and has the callee pop {} bytes.", end.side, name_of(plan.convention),
                          plan.callee_pops);
        };
        return {"stack",
                format("the stack pointer is {} bytes too {} after each call: {}", std::abs(drift),
                       drift < 0 ? "low" : "high",
                       drift < 0 ? "nobody pops them" : "the callee pops bytes that are not its to pop"),
                format("{}\n{}\nA caller without a frame pointer then loses its locals and its return address.",
                       belief(caller_), belief(callee_))};
    }

    [[nodiscard]] Difference about_call() const {
        const Plan& caller = diff_.caller.plan;
        const Plan& callee = diff_.callee.plan;
        switch (difference_.fault) {
        case Fault::different_architecture:
            return {"target", format("code for {} cannot call code for {}: the instruction sets differ",
                                     diff_.caller.function.target.name, diff_.callee.function.target.name)};
        case Fault::not_native:
            return {"convention",
                    format("the caller follows {} and the callee {}, and only one of them is machine code",
                           name_of(caller.convention), name_of(callee.convention))};
        case Fault::regrouped:
            return {"arguments", "one side passes a struct where the other passes its members",
                    "Each member lands in the right place here. On another target it may not."};
        case Fault::result_pointer: return about_result_pointer();
        case Fault::explicit_result_pointer: {
            const End& spelled = caller_.id == result_pointer_id ? callee_ : caller_;
            return say(format("the {}'s {} is the other side's hidden result pointer", spelled.side, spelled.name()));
        }
        case Fault::returned_pointer:
            return say(format("the caller may expect the result's address back in {}, which the callee does not set",
                              register_name(caller.returned_pointer, architecture_)),
                       "The callee should return the pointer that it was given.");
        case Fault::constant:
            return {"al", "the caller does not set al, the count of vector registers that a variadic callee saves",
                    difference_.is_harmless() ? "That is harmless while no variadic argument is in a vector register."
                                              : "Whenever al happens to be 0, va_arg reads garbage for each float."};
        case Fault::shadow_space:
            return {"stack",
                    format("the callee may overwrite {} bytes of shadow space, of which the caller reserves {}",
                           callee.facts.shadow_space, caller.stack_bytes)};
        case Fault::stack_alignment:
            return {"stack",
                    format("the callee assumes a stack aligned to {} bytes, and the caller aligns it to {}",
                           callee.stack_align, caller.stack_align),
                    "It matters when the callee keeps aligned data, such as a vector, on its stack."};
        case Fault::clobbered_registers:
            return {"registers", format("the callee may overwrite {}, which the caller expects back unchanged",
                                        fmt::join(register_names(difference_.registers, architecture_, true), ", "))};
        case Fault::destroyed_twice: return say(format("both sides run the destructor of {}", callee_.name()));
        case Fault::never_destroyed:
            return say(format("{} is never destroyed: the caller leaves that to a callee that does not do it",
                              caller_.name()));
        case Fault::copied_bitwise:
            return say(
                format("the caller passes {} as plain bytes, and the callee takes it for an object with a destructor",
                       caller_.name()),
                difference_.is_harmless() ? "The callee does not run that destructor."
                                          : "The callee destroys the copy, and with it what the original owns.");
        case Fault::x87_overflow:
            return {"result", "the callee leaves its result on the x87 stack, and the caller does not pop it",
                    "After eight calls that stack is full, and floating-point results turn into NaN."};
        case Fault::x87_underflow:
            return {"result", "the caller pops a value off the x87 stack that the callee never pushed"};
        default: return about_drift();
        }
    }

    const Diff& diff_;
    const Difference& difference_;
    Architecture architecture_;
    End caller_;
    End callee_;
    bool is_result_;
    const End& sender_;
    const End& reader_;
};

}  // namespace

Difference put_into_words(const Diff& diff, const Difference& difference) { return Wording(diff, difference).run(); }

std::string describe_layouts(const Type& caller, const Type& callee, std::uint32_t offset) {
    const std::string sizes =
        caller.size == callee.size ? "" : format(" The sizes are {} and {} bytes.", caller.size, callee.size);
    return format("At byte {} the caller has {}, and the callee has {}.{}", offset, describe_member(caller, offset),
                  describe_member(callee, offset), sizes);
}

std::string within(const Diff& callback, std::string_view message) {
    return format("{} '{}': {}", callback.is_called_back ? "when the library calls" : "in a call through",
                  callback.root.path, message);
}

}  // namespace convoke
