#include "report/facts.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "declaration/places.hpp"
#include "report/machine.hpp"
#include "report/text.hpp"
#include "report/values.hpp"

namespace convoke {
namespace {

constexpr std::size_t longest_symbol = 500;

Fact code_fact(std::string label, std::string code, std::string_view reason = {}) {
    return {std::move(label), std::move(code), std::string(reason), true};
}

void add_symbols(std::vector<Fact>& facts, const Call& call) {
    if (call.symbol.empty()) return;
    const bool is_c = call.symbol == call.c_symbol;
    const bool is_cxx = call.symbol == call.cxx_symbol;
    const char* linkage = is_c ? " (C linkage)" : " (C++ linkage)";
    const auto shortened = [](const std::string& symbol) { return clip(symbol, longest_symbol); };
    facts.push_back(code_fact("symbol", shortened(call.symbol) + (is_c == is_cxx ? "" : linkage)));
    if (!is_c && !call.c_symbol.empty()) facts.push_back(code_fact("as C", shortened(call.c_symbol)));
    if (!is_cxx && !call.cxx_symbol.empty()) facts.push_back(code_fact("as C++", shortened(call.cxx_symbol)));
}

Fact describe_va_list(const Call& call) {
    const VaList list = va_list_of(call.function.signature, call.function.target, call.plan);
    std::string text = fmt::format("{}, {}", list.type, count_of(list.size, "byte"));
    for (const VaListField& field : list.fields()) {
        text +=
            fmt::format("\n{}{}: {}", field.name, field.start ? fmt::format(" = {}", *field.start) : "", field.meaning);
    }
    return {"va_list", text, std::string(list.summary)};
}

std::string list_registers(RegisterSet set, const Call& call) {
    return fmt::to_string(fmt::join(register_names(set, call.function.target.architecture, true), " "));
}

std::string describe_preserved(const Call& call) {
    const ConventionFacts& facts = call.plan.facts;
    std::string text = list_registers(facts.preserved, call);
    if (facts.preserved.vector != 0) text += fmt::format(" (vectors: the low {} bytes)", facts.preserved_vector_bytes);
    return text;
}

std::string describe_extension(const ConventionFacts& facts) {
    if (facts.extends_arguments == Side::nobody) return "nobody widens them";
    return fmt::format("widened by the {}", name_of(facts.extends_arguments));
}

std::string describe_popping(const Call& call) {
    const Plan& plan = call.plan;
    std::vector<std::string> parts;
    if (plan.callee_pops > 0) {
        parts.push_back(fmt::format("the callee pops {} bytes: {}", plan.callee_pops, return_instruction(call)));
    }
    if (const std::uint32_t bytes = caller_pops(call); bytes > 0) {
        const std::uint32_t padding = reserved_bytes(call) - plan.stack_bytes;
        parts.push_back(fmt::format("the caller pops {} bytes{}: {}", bytes - padding,
                                    padding > 0 ? fmt::format(" and {} of padding", padding) : "",
                                    machine_of(call.function.target).move_stack(bytes)));
    }
    if (parts.empty()) return "nothing to pop: " + return_instruction(call);
    return fmt::to_string(fmt::join(parts, "; then "));
}

}  // namespace

const std::string& heading_of(const Declaration& function) {
    return function.declaration.empty() ? function.name : function.declaration;
}

std::string describe_target(const Call& call) {
    const Target& target = call.function.target;
    return fmt::format("{} on {} ({})", name_of(call.plan.convention), target.name, name_of(target.compiler));
}

std::string ignored_keyword(const Call& call) {
    const Signature& signature = call.function.signature;
    if (!call.plan.keyword_ignored) return {};
    const bool names_another =
        signature.convention != Convention::unspecified && signature.convention != call.plan.convention;
    if (!names_another && signature.regparm != 0) return fmt::format("regparm{}", signature.regparm);
    return std::string(name_of(signature.convention));
}

Fact convention_fact(const Call& call) {
    return {"convention", std::string(name_of(call.plan.convention)), reason_of(call.plan.convention_rule)};
}

std::vector<Fact> call_facts(const Call& call) {
    const Plan& plan = call.plan;
    const Declaration& function = call.function;
    std::vector<Fact> facts;
    if (plan.keyword_ignored) {
        facts.push_back({"keyword", fmt::format("{} is ignored here", ignored_keyword(call))});
    }
    if (plan.constant) {
        facts.push_back({constant_name(call), fmt::format("the caller sets it to {}", plan.constant->value),
                         reason_of(plan.constant->rule)});
    }
    if (plan.facts.is_native) {
        facts.push_back({"clean-up", describe_popping(call), plan.stack_bytes > 0 ? reason_of(plan.pop_rule) : ""});
    } else {
        facts.push_back({"entry", "managed code only: there is no native entry point"});
    }
    if (plan.stack_align > plan.facts.stack_align) {
        facts.push_back({"realignment", fmt::format("an argument needs the stack aligned to {}", plan.stack_align)});
    }
    add_symbols(facts, call);
    if (function.virtual_slot) {
        facts.push_back({"virtual", fmt::format("slot {} of the vtable, at byte {}", *function.virtual_slot,
                                                *function.virtual_slot * function.target.pointer_size())});
    }
    if (function.signature.is_variadic && plan.facts.is_native) facts.push_back(describe_va_list(call));
    if (!function.notes.empty()) facts.push_back({"note", fmt::to_string(fmt::join(function.notes, "\n"))});
    return facts;
}

std::vector<Fact> convention_facts(const Call& call) {
    const ConventionFacts& known = call.plan.facts;
    const Machine machine = machine_of(call.function.target);
    std::vector<Fact> facts;
    if (machine.pushes_arguments() || !known.is_native) {
        facts.push_back(
            {"push order", known.push_order == PushOrder::left_to_right ? "left to right" : "right to left"});
    }
    if (!known.is_native) return facts;
    std::string prologue(machine.prologue);
    for (std::size_t at = 0; (at = prologue.find("; ", at)) != std::string::npos;) prologue.replace(at, 2, "\n");
    facts.push_back(code_fact("prologue", prologue, machine.caveat));
    facts.push_back(code_fact("preserved", describe_preserved(call)));
    facts.push_back(code_fact("scratch", list_registers(known.scratch, call)));
    facts.push_back(
        {"alignment", fmt::format("{} is a multiple of {} at the call", machine.stack_pointer, known.stack_align)});
    if (known.red_zone > 0) {
        facts.push_back({"red zone", fmt::format("{} bytes below {} are the callee's to use", known.red_zone,
                                                 machine.stack_pointer)});
    }
    if (known.shadow_space > 0) {
        facts.push_back(
            {"shadow space", fmt::format("the caller reserves {} bytes for the callee", known.shadow_space)});
    }
    facts.push_back({"small ints", describe_extension(known), reason_of(known.extension_rule)});
    return facts;
}

std::vector<Fact> all_facts(const Call& call) {
    std::vector<Fact> facts = call_facts(call);
    std::ranges::move(convention_facts(call), std::back_inserter(facts));
    return facts;
}

}  // namespace convoke
