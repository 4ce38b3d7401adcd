// Holds a Plan against a decorated name and machine code.

#include "commands/check/code.hpp"

#include <fmt/format.h>

#include "compare/diff.hpp"
#include "compare/layout.hpp"
#include "compare/leaves.hpp"
#include "compare/remarks.hpp"
#include "compare/wire.hpp"
#include "declaration/places.hpp"
#include "lower/decoration.hpp"

namespace convoke::check {
namespace {

using fmt::format;
using Of = Contradiction::Of;

bool is_in_x87(const Piece& piece) { return piece.reg.bank == Bank::x87; }

/// Whether the caller puts an argument there.
bool sets(const Plan& plan, const Read& read, const Target& target) {
    Usage usage{.stack_start = read.stack, .stack_end = read.reg ? 0 : read.stack + 1};
    add_register(usage.registers, read.reg, target.architecture);
    return fits(usage, plan, false, target);
}

class Examiner {
public:
    Examiner(const Call& call, const Sighting& sighting)
        : call_(call),
          plan_(call.plan),
          sighting_(sighting),
          target_(call.function.target),
          wire_(target_.architecture) {}

    std::vector<Contradiction> run() {
        if (sighting_.name) examine_name(*sighting_.name);
        if (!sighting_.code) return std::move(out_);
        for (std::size_t index = 0; index < plan_.params.size(); ++index) {
            wire_.write(plan_.params[index].pieces(), Content::value, parameter_id(index), plan_.facts.extends_to);
        }
        if (plan_.result.is_indirect()) wire_.write(plan_.result.pieces(), Content::address, result_pointer_id, 0);
        const CodeEvidence& code = *sighting_.code;
        for (const Read& read : code.reads) examine_read(read, code);
        examine_result(code);
        examine_return(code);
        return std::move(out_);
    }

private:
    void examine_name(const SymbolName& name) {
        const Decoration wanted = decoration_of(call_.function.signature, target_, plan_);
        if (name.argument_bytes == wanted.argument_bytes &&
            (!name.argument_bytes || name.convention == plan_.convention)) {
            return;
        }
        const bool is_other = name.convention != plan_.convention;
        // Found by its full name, a function may take the same bytes in other parameters.
        if (!sighting_.must_match_name && (sighting_.code ? sighting_.code->callee_pops.has_value() : !is_other))
            return;
        const std::string_view effect =
            sighting_.must_match_name ? sighting_.lookup.failure : "the two sides pop differently";
        const std::string belief =
            is_other ? format("{} where the declaration is {}", name_of(name.convention), name_of(plan_.convention))
                     : format("{} bytes of arguments where the declaration has {}", name.argument_bytes.value_or(0),
                              wanted.argument_bytes.value_or(0));
        out_.push_back(
            {Of::name, "call", format("the library's name {} means {}, so {}", sighting_.symbol.name, belief, effect)});
    }

    [[nodiscard]] Transfer first_byte(Register reg, std::uint32_t stack) const {
        const Piece piece{0, 1, stack, reg, Extension::none};
        return wire_.read({&piece, 1}).front();
    }

    void examine_read(const Read& read, const CodeEvidence& code) {
        const std::string place =
            place_name({0, read.size, read.stack, read.reg, Extension::none}, target_.architecture);
        const Transfer first = first_byte(read.reg, read.stack);
        if (first.content == Content::garbage) {
            // What follows a `...` is not declared, and Win64's shadow space is the callee's own.
            const bool is_vector = read.reg.bank == Bank::vector;
            const bool is_open = call_.function.signature.is_variadic || (code.saves_variadic_registers && !is_vector);
            if (is_open || (!read.reg && read.stack < plan_.facts.shadow_space && !read.is_pristine)) return;
            // GCC returns a struct without data as whatever some register holds.
            const Type& result = *plan_.result.type;
            if (read.is_only_returned && result.is_record() && !holds_data(result, 0, result.size)) return;
            // Saving a preserved vector register looks like storing an argument.
            if (is_vector && target_.architecture == Architecture::x86_64 &&
                (plan_.facts.preserved.vector >> read.reg.number & 1) != 0)
                return;
            const bool is_pointer = code.returned_argument && read.is_written_through &&
                                    code.returned_argument->reg == read.reg &&
                                    code.returned_argument->stack == read.stack;
            out_.push_back({Of::argument, place,
                            format("the code {} {}, which the caller does not set",
                                   is_pointer ? "writes through a pointer from" : "reads an argument from", place),
                            read.address});
            const bool is_preserved = read.reg.bank == Bank::integer && holds(plan_.facts.preserved, read.reg, target_);
            if (!read.reg || read.is_optional || (is_preserved && code.reads_other_registers) ||
                (!read.is_read_through && !read.is_written_through))
                out_.back().stray = read;
            return;
        }
        if (first.source.role != ValueId::Role::parameter || read.is_optional) return;
        const Value& value = value_of(plan_, first.source);
        if (value.mode != Mode::direct || !is_scalar(*value.type) || first.source_offset != 0) return;
        const std::string label = label_of(call_, first.source);
        const std::string sent = format("'{}' is sent as {}", label, type_of(call_, first.source));
        const std::uint32_t size = value.type->size;
        if (value.type->kind == Kind::floating) {
            if (read.float_size == 0 || read.float_size == size || size > 8 || size < 4) return;
            out_.push_back({Of::argument, label,
                            format("{}, and the code takes {} for a float of {} bytes", sent, place, read.float_size),
                            read.address});
            return;
        }
        const bool is_widened = value.pieces()[0].extension != Extension::none;
        const std::uint32_t valid = is_widened ? plan_.facts.extends_to : call_.function.widens_integers ? 4 : 0;
        if (read.size > std::max(size, valid)) {
            out_.push_back({Of::argument, label,
                            format("{}, and the code uses {} bytes of {}, of which {} are garbage", sent, read.size,
                                   place, read.size - size),
                            read.address});
        }
    }

    [[nodiscard]] bool holds_no_result(Register reg, const CodeEvidence& code) const {
        return holds(code.unwritten, reg, target_) && first_byte(reg, 0).content == Content::garbage;
    }

    void examine_result(const CodeEvidence& code) {
        const Value& result = plan_.result;
        const auto add = [&](std::string message) {
            out_.push_back({Of::result, "result", std::move(message), code.return_address});
        };
        const bool expects_x87 = !result.is_indirect() && std::ranges::any_of(result.pieces(), is_in_x87);
        if (code.returns_x87.value_or(expects_x87) != expects_x87) {
            return add(expects_x87 ? "the caller pops its result off the x87 stack, where the code leaves none"
                                   : "the code leaves a float on the x87 stack that the caller does not pop, so after "
                                     "eight calls floating-point results turn into NaN");
        }
        if (result.is_indirect()) {
            const auto is_pointer = [&](const Read& read) { return is_at(read, result.pieces()[0]); };
            const bool is_ignored = code.is_complete && std::ranges::none_of(code.reads, is_pointer) &&
                                    !(code.returned_argument && is_pointer(*code.returned_argument));
            if (result.mode == Mode::indirect_copy && is_ignored && holds_data(*result.type)) {
                add(format(
                    "the result stays garbage: the code never uses the hidden pointer that the caller passes in {}",
                    place_names(result, target_.architecture)));
            }
            return;
        }
        if (result.piece_count == 0) return;
        const auto is_unset = [&](const Piece& piece) { return holds_no_result(piece.reg, code); };
        const auto unset = std::ranges::find_if(result.pieces(), is_unset);
        // A struct may come back half filled, as an empty optional does.
        const bool matters =
            is_scalar(*result.type) || (std::ranges::all_of(result.pieces(), is_unset) && holds_data(*result.type));
        if (unset != result.pieces().end() && matters) {
            add(format("the result is garbage: the caller reads {}, which the code does not set",
                       place_name(*unset, target_.architecture)));
        }
    }

    void examine_return(const CodeEvidence& code) {
        if (code.callee_pops.value_or(plan_.callee_pops) == plan_.callee_pops) return;
        const bool is_low = *code.callee_pops < plan_.callee_pops;
        const auto [less, more] = std::minmax(*code.callee_pops, plan_.callee_pops);
        out_.push_back({Of::stack, "call",
                        format("the stack pointer is {} bytes too {} after each call: the code pops {} bytes, and the "
                               "caller expects it to pop {}",
                               more - less, is_low ? "low" : "high", *code.callee_pops, plan_.callee_pops),
                        code.return_address});
    }

    const Call& call_;
    const Plan& plan_;
    const Sighting& sighting_;
    const Target& target_;
    Wire wire_;
    std::vector<Contradiction> out_;
};

}  // namespace

std::vector<Contradiction> contradictions(const Call& call, const Sighting& sighting) {
    return Examiner(call, sighting).run();
}

bool is_settled_by_name(const Call& call, const Sighting& sighting) {
    const Signature& signature = call.function.signature;
    // The name has no layouts, and no sign of a virtual base.
    return sighting.symbol.name.starts_with('?') && sighting.symbol.name == call.symbol &&
           sighting.lookup.is_by_compiler && signature.kind != FunctionKind::constructor &&
           !signature.result->is_record() && std::ranges::none_of(signature.params, &Type::is_record);
}

std::string doubt_about_result(const Call& call, const CodeEvidence& code) {
    const Value& result = call.plan.result;
    const Target& target = call.function.target;
    if (result.piece_count == 0 || code.never_returns || !holds_data(*result.type)) return {};
    const auto is_set = [&](const Piece& piece) {
        if (result.is_indirect())
            return std::ranges::any_of(code.reads, [&](const Read& read) { return is_at(read, piece); });
        return is_in_x87(piece) ? code.returns_x87 == true : holds(code.set_results, piece.reg, target);
    };
    const std::string places = place_names(result, target.architecture);
    if (is_scalar(*result.type) ? !std::ranges::all_of(result.pieces(), is_set)
                                : std::ranges::none_of(result.pieces(), is_set)) {
        return format("no path that can be seen sets the result {} {}", result.is_indirect() ? "through" : "in",
                      places);
    }
    const Register own = result.pieces()[0].reg;
    if (result.is_indirect() || !is_scalar(*result.type) || own.bank == Bank::x87) return {};
    if (holds(code.kept_results, own, target) && !sets(call.plan, {.reg = own}, target))
        return format("one path returns without setting the result in {}", places);
    // Nearly all code leaves something in the first general register. What it computes and never uses says more.
    const Register rival{own.bank == Bank::integer ? Bank::vector : Bank::integer, 0, 8};
    const bool is_outdone = holds(code.unread_results, own, target)
                                ? rival.bank == Bank::vector && holds(code.clear_results, rival, target)
                                : holds(code.unread_results, rival, target);
    return is_outdone
               ? format("what the code leaves in {} may be no result, since it also leaves an unused value in {}",
                        places, rival.bank == Bank::vector ? "a vector register" : "a general register")
               : "";
}

std::string what_code_leaves_open(const Call& call, const Sighting& sighting) {
    const CodeEvidence& code = *sighting.code;
    const Target& target = call.function.target;
    if (!sighting.name || !sighting.name->argument_bytes) {
        // To pass just the named arguments is right everywhere.
        const auto is_set = [&](const Read& read) { return read.is_optional || sets(call.plan, read, target); };
        const auto is_read = [&](const Value& value) { return !is_unread(value, sighting); };
        if (code.saves_variadic_registers && !call.function.signature.is_variadic &&
            !(std::ranges::all_of(code.reads, is_set) && std::ranges::all_of(call.plan.params, is_read)))
            return "the code saves its argument registers as a variadic function does, so any number may be right";
        if (!code.callee_pops) return "the code does not show who pops: " + code.undecided;
        if (target.architecture != Architecture::x86_32 && !code.is_complete && code.reads.empty())
            return "the code hands its arguments on to code that is not at hand";
    }
    return doubt_about_result(call, code);
}

}  // namespace convoke::check
