// Searches for a declaration that machine code does not contradict.

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include "commands/check/code.hpp"
#include "declaration/keywords.hpp"
#include "declaration/places.hpp"
#include "declaration/prototype.hpp"
#include "import/builtin_types.hpp"
#include "lower/conventions.hpp"

namespace convoke::check {
namespace {

using fmt::format;
using Of = Contradiction::Of;

constexpr std::size_t max_edits = 6;
/// Parameters added or dropped in one edit, and the most whose types are varied.
constexpr std::size_t max_parameters = 24;
constexpr auto scalar_names = std::to_array<std::string_view>({"int", "long long", "double", "float"});

/// Any convention could hide a surplus argument in a register. One is only worth proposing when
/// the name says so or the code reads its registers.
bool is_supported(const Call& call, const Sighting& sighting) {
    if (!call.is_lowered()) return false;
    if (sighting.name && sighting.name->convention == call.plan.convention) return true;
    const auto is_in_register = [](const Value& value) { return value.piece_count != 0 && value.pieces()[0].reg; };
    return std::ranges::none_of(call.plan.params, is_in_register) ||
           (sighting.code && !sighting.code->reads.empty() && sighting.code->reads.front().reg);
}

bool fills_and_returns(const Value& pointer, const CodeEvidence& code) {
    const Piece& place = pointer.pieces()[0];
    return code.returned_argument && is_at(*code.returned_argument, place) &&
           std::ranges::any_of(code.reads,
                               [&](const Read& read) { return is_at(read, place) && read.is_written_through; });
}

/// Gives a parameter another type, or adds one after the last.
void set_param(Declaration& function, std::size_t index, std::string_view type) {
    if (index == function.params.size()) function.add_param({format("arg{}", index + 1)}, nullptr);
    function.set_param_type(index, builtin_type(type, function.target));
    function.params[index].type = type;
}

/// The call with one more named parameter.
Call with_param(const Call& call, std::size_t index, const Type* type) {
    Declaration longer = call.function;
    longer.insert_param(index, {}, type);
    return plan_call(std::move(longer));
}

void add_result_pointers(const Declaration& start, const CodeEvidence& code, std::vector<Declaration>& edits) {
    const Type& declared = *start.signature.result;
    // `strcpy` looks the same, and so does any function that returns the pointer that it fills.
    if (declared.kind == Kind::pointer) return;
    // A class, or a method of MSVC's, returns even a small struct so. A binding can spell the pointer out.
    for (std::size_t index = 0; declared.is_record() && index <= std::min<std::size_t>(1, start.params.size());
         ++index) {
        Declaration spelled = start;
        spelled.result_type += " *";
        spelled.signature.result = builtin_type("void *", start.target);
        spelled.insert_param(index, {"result", spelled.result_type}, spelled.signature.result);
        const Call call = plan_call(spelled);
        if (call.is_lowered() && fills_and_returns(call.plan.params[index], code)) edits.push_back(std::move(spelled));
    }
    Declaration hidden = start;
    hidden.signature.result = &unknown_struct;
    hidden.result_type = "struct Result";
    const Call call = plan_call(hidden);
    const auto is_filled = [&](const Read& read) {
        return is_at(read, call.plan.result.pieces()[0]) && read.is_written_through;
    };
    if (call.is_lowered() && (call.plan.returned_pointer ? fills_and_returns(call.plan.result, code)
                                                         : std::ranges::any_of(code.reads, is_filled))) {
        edits.push_back(std::move(hidden));
    }
}

/// Each signature that is one edit away, the likeliest first.
std::vector<Declaration> edits_of(const Call& call, const Sighting& sighting) {
    const Declaration& start = call.function;
    const Target& target = call.function.target;
    std::vector<Declaration> edits;
    for (const Convention convention : conventions_of(target)) {
        if (convention == call.plan.convention || keyword_of(convention, target).empty()) continue;
        Declaration changed = start;
        changed.signature.convention = convention;
        changed.signature.regparm = 0;
        if (is_supported(plan_call(changed), sighting)) edits.push_back(std::move(changed));
    }
    if (sighting.code && !call.plan.result.is_indirect()) add_result_pointers(start, *sighting.code, edits);
    const std::size_t count = start.params.size();
    const std::size_t first = call.function.signature.kind == FunctionKind::plain ? 0 : 1;
    const auto vary = [&](std::size_t index) {
        for (const std::string_view type : scalar_names) set_param(edits.emplace_back(start), index, type);
    };
    vary(count);
    for (std::size_t index = std::min(count, max_parameters); index-- > first;) {
        vary(index);
    }
    for (const std::string_view type : {"int", "double"}) {
        Declaration longer = start;
        for (std::size_t added = 0; added < max_parameters; ++added) {
            set_param(longer, longer.params.size(), type);
            edits.push_back(longer);
        }
    }
    for (std::size_t dropped = 1; dropped <= std::min(count - first, max_parameters); ++dropped) {
        edits.emplace_back(start).erase_params(count - dropped, count);
    }
    for (const std::string_view type : {"int", "double", "void"}) {
        Declaration& function = edits.emplace_back(start);
        function.signature.result = builtin_type(type, target);
        function.result_type = type;
    }
    return edits;
}

/// Fewer contradictions are better, and of as many, a smaller difference in the bytes popped.
std::pair<std::size_t, std::uint32_t> distance(const Call& call, const Sighting& sighting) {
    const std::uint32_t own = call.plan.callee_pops;
    const std::uint32_t pops = sighting.code && sighting.code->callee_pops ? *sighting.code->callee_pops
                               : sighting.name                             ? sighting.name->argument_bytes.value_or(own)
                                                                           : own;
    const std::size_t count = contradictions(call, sighting).size();
    return {count, count == 0 ? 0 : std::max(own, pops) - std::min(own, pops)};
}

/// How many integers the code takes for floats. That may be a mere copy, but a repair should not propose it.
std::size_t read_as_floats(std::span<const Value> params, const Sighting& sighting) {
    return static_cast<std::size_t>(std::ranges::count_if(params, [&](const Value& value) {
        const auto is_float = [&](const Read& read) { return read.float_size != 0 && is_at(read, value.pieces()[0]); };
        return sighting.code && value.type->is_integer() && value.piece_count != 0 &&
               std::ranges::any_of(sighting.code->reads, is_float);
    }));
}

/// How many of the arguments the code leaves alone. A good repair explains them.
std::size_t unread(std::span<const Value> params, const Sighting& sighting) {
    return static_cast<std::size_t>(
        std::ranges::count_if(params, [&](const Value& value) { return is_unread(value, sighting); }));
}

/// Whether the code reads where one more parameter, of whatever type, would start.
bool reads_next_place(const Call& call, const Sighting& sighting) {
    // The largest structs that Arm passes in registers go to the stack while scalars still find one.
    static constexpr Type real = scalar_type(Kind::floating, 8, 8, FloatFormat::binary64);
    static constexpr Type word = scalar_type(Kind::signed_integer, 8, 8);
    static constexpr std::array<Field, 4> reals{{{&real, 0}, {&real, 64}, {&real, 128}, {&real, 192}}};
    static constexpr std::array<Field, 2> words{{{&word, 0}, {&word, 64}}};
    static constexpr Type four_reals{
        .kind = Kind::struct_type, .size = 32, .align = 8, .natural_align = 8, .fields = reals};
    static constexpr Type two_words{
        .kind = Kind::struct_type, .size = 16, .align = 8, .natural_align = 8, .fields = words};
    std::vector<const Type*> types{&unknown_struct, &four_reals, &two_words};
    for (const std::string_view name : scalar_names) types.push_back(builtin_type(name, call.function.target));
    return std::ranges::any_of(types, [&](const Type* type) {
        const Call tried = with_param(call, call.function.signature.named_count, type);
        return tried.is_lowered() && !is_unread(tried.plan.params[call.function.signature.named_count], sighting);
    });
}

/// Whether a scalar before some parameter would take the register, and leave that parameter where it is, as before
/// an even pair on Arm, or a struct that the last registers cannot hold. Code that reads such a gap has an argument
/// there.
bool is_skipped_register(const Call& call, const Read& read) {
    const std::size_t first = call.function.signature.kind == FunctionKind::plain ? 0 : 1;
    const std::size_t end = std::min<std::size_t>(call.function.signature.named_count, max_parameters);
    const auto is_same = [](const Piece& a, const Piece& b) { return a.reg == b.reg && a.stack == b.stack; };
    const auto fills_gap = [&](std::string_view type) {
        for (std::size_t index = first; index < end; ++index) {
            const Call tried = with_param(call, index, builtin_type(type, call.function.target));
            if (tried.is_lowered() && tried.plan.params[index].piece_count != 0 &&
                is_at(read, tried.plan.params[index].pieces()[0]) &&
                std::ranges::equal(call.plan.params[index].pieces(), tried.plan.params[index + 1].pieces(), is_same))
                return true;
        }
        return false;
    };
    return read.reg.bank == Bank::integer ? fills_gap("int") : read.reg && (fills_gap("float") || fills_gap("double"));
}

/// Whether the code looks for the last argument where it would be after a `...`, and not where it is.
bool misses_last_argument(const Call& call, const Sighting& sighting) {
    if (call.plan.params.size() < 2 || !is_unread(call.plan.params.back(), sighting)) return false;
    Declaration variadic = call.function;
    variadic.signature.is_variadic = true;
    variadic.signature.named_count = static_cast<std::uint32_t>(call.plan.params.size() - 1);
    const Call tried = plan_call(std::move(variadic));
    return tried.is_lowered() && !is_unread(tried.plan.params.back(), sighting);
}

/// Whether the code would read all of the arguments, and nothing else, in another convention.
bool is_explained_by_convention(const Call& call, const Sighting& sighting) {
    return std::ranges::any_of(conventions_of(call.function.target), [&](Convention convention) {
        Declaration changed = call.function;
        changed.signature.convention = convention;
        const Call tried = plan_call(std::move(changed));
        return tried.is_lowered() && unread(tried.plan.params, sighting) == 0 &&
               contradictions(tried, sighting).empty();
    });
}

/// Code that copies an uninitialised variable, or captures the processor's state, reads places that
/// hold no argument. That is the likelier story when they are not the convention's next ones, and
/// the code bears the declaration out otherwise.
bool may_be_no_arguments(const Call& call, std::span<const Contradiction> found, const Sighting& sighting) {
    if (!std::ranges::all_of(found, [](const Contradiction& one) { return one.stray.has_value(); })) return false;
    const auto is_optional = [](const Contradiction& one) { return one.stray->is_optional; };
    if (std::ranges::all_of(found, is_optional) && !misses_last_argument(call, sighting)) return true;
    const auto is_only_loaded = [](const Contradiction& one) { return !one.stray->reg && one.stray->size <= 1; };
    if (sighting.code->calls_system && std::ranges::all_of(found, is_only_loaded)) return true;
    if (std::ranges::any_of(found, [&](const auto& one) { return is_skipped_register(call, *one.stray); }) ||
        is_explained_by_convention(call, sighting))
        return false;
    const std::span<const Value> params = call.plan.params;
    const bool is_borne_out = call.plan.callee_pops != 0 || unread(params, sighting) == 0;
    const bool reads_register =
        std::ranges::any_of(found, [](const Contradiction& one) { return static_cast<bool>(one.stray->reg); });
    // Arguments that have shifted on the stack may skip some padding, or a struct that is copied whole.
    const auto has_shifted = [&](const Contradiction& one) {
        const bool is_near = one.stray->stack < call.plan.stack_bytes + 16;
        const bool is_telling = one.stray->size > 1 || one.stray->float_size != 0 || sighting.code->points_at_arguments;
        return !one.stray->reg && (is_near || (is_telling && unread(params, sighting) != 0));
    };
    const bool is_shifted = (!is_borne_out || call.plan.stack_bytes > call.plan.facts.shadow_space) &&
                            std::ranges::any_of(found, has_shifted);
    return !is_shifted && (is_borne_out || !reads_register) && !reads_next_place(call, sighting);
}

/// Whether one of the registers that the code possibly reads is where one more parameter would go.
bool may_read_next_register(const Call& call, const Sighting& sighting) {
    const RegisterSet possible = sighting.code ? sighting.code->possible_registers : RegisterSet{};
    if ((possible.integer | possible.vector) == 0 || call.function.signature.is_variadic) return false;
    return std::ranges::any_of(std::array{"int", "double"}, [&](const char* type) {
        const Call tried =
            with_param(call, call.function.signature.named_count, builtin_type(type, call.function.target));
        return tried.is_lowered() && holds(possible, tried.plan.params.back().pieces()[0].reg, call.function.target);
    });
}

std::string cite(const Sighting& sighting, std::uint64_t address) {
    return format("{} has `{}` at {:#x}, in {}.", sighting.binary.path(),
                  sighting.binary.instruction_at(sighting.symbol, address), address, sighting.symbol.name);
}

}  // namespace

std::optional<Call> repair(const Call& declared, const Sighting& sighting) {
    if (declared.plan.params.size() > declared.function.signature.named_count) return std::nullopt;
    Call best = declared;
    auto nearest = std::pair(distance(best, sighting), std::size_t{0});
    for (std::size_t step = 0; step < max_edits && nearest.first.first != 0; ++step) {
        nearest.second = 0;
        const auto before = nearest;
        for (const Declaration& draft : edits_of(Call(best), sighting)) {
            Call call = plan_call(draft);
            if (!call.is_lowered() || !call.plan.facts.is_native) continue;
            const auto score = std::pair(distance(call, sighting), unread(call.plan.params, sighting) +
                                                                       read_as_floats(call.plan.params, sighting));
            if (score >= nearest) continue;
            nearest = score;
            best = std::move(call);
            // Another convention for the same parameters needs no further guess.
            if (score.first.first == 0 && best.plan.convention != declared.plan.convention) break;
        }
        if (nearest == before) break;
    }
    if (nearest.first.first != 0) return std::nullopt;
    best.function.declaration = write_prototype(best.function);
    return best;
}

Verdict hold_against_code(const Import& declared, const Sighting& sighting) {
    const Call& call = declared.call;
    const std::vector<Contradiction> found = contradictions(call, sighting);
    if (found.empty()) {
        return {.undecided =
                    may_read_next_register(call, sighting)
                        ? "the next register may hold a further argument, or a variable that the code has not set"
                        : ""};
    }
    if (may_be_no_arguments(call, found, sighting)) {
        return {.undecided = format(
                    "the code uses {}, which may be a further argument or {}", found[0].subject,
                    found[0].stray->is_optional ? "one that callers may leave out" : "a variable that it has not set")};
    }
    const std::optional<Call> repaired = repair(call, sighting);
    const Convention convention = repaired ? repaired->plan.convention : call.plan.convention;
    const bool is_convention = convention != call.plan.convention;
    const bool has_hidden_pointer = repaired && repaired->function.signature.result == &unknown_struct;
    const bool is_guess =
        repaired && (repaired->function.result_type != call.function.result_type ||
                     !std::ranges::equal(repaired->function.signature.params, call.function.signature.params));

    std::vector<Finding> findings;
    for (const FindingKind kind : {FindingKind::convention, FindingKind::stack, FindingKind::placement}) {
        Finding finding{.kind = kind};
        std::vector<std::string> clauses;
        std::vector<std::string> subjects;
        for (const Contradiction& one : found) {
            const bool is_of_stack = one.of == Of::name || one.of == Of::stack;
            if (kind != (is_convention ? FindingKind::convention
                         : is_of_stack ? FindingKind::stack
                                       : FindingKind::placement))
                continue;
            clauses.push_back(one.message);
            subjects.push_back(one.subject);
            if (finding.evidence.size() >= 4) continue;
            finding.evidence.push_back(
                one.address ? cite(sighting, *one.address)
                            : format("{} has the symbol {}.", sighting.binary.path(), sighting.symbol.name));
        }
        if (clauses.empty()) continue;
        finding.subject = kind == FindingKind::placement ? llvm::join(subjects, ",") : "call";
        finding.message = sentence_of(clauses);
        if (has_hidden_pointer) {
            finding.evidence.push_back(
                format("It writes through {}, as a function does that returns a struct by a hidden pointer.",
                       place_names(repaired->plan.result, call.function.target.architecture)));
        }
        if (is_convention) {
            finding.evidence.push_back(format("The declaration is {}, and the library's function fits {}.",
                                              name_of(call.plan.convention), name_of(convention)));
        }
        finding.fix =
            repaired ? declared.binding.fix_function(declared, call.function, *repaired, {})
                     : Fix{.advice = "No small change fits the code. Take the declaration from the library's header."};
        if (is_guess && !finding.fix.declaration.empty())
            finding.fix.advice =
                "This fits the binary, which shows places and not types. Confirm it with the library's header.";
        findings.push_back(std::move(finding));
    }
    return {std::move(findings)};
}

}  // namespace convoke::check
