#include "declaration/call.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "common/input_error.hpp"
#include "declaration/custom.hpp"
#include "lower/decoration.hpp"
#include "lower/lower.hpp"
#include "lower/rules.hpp"

namespace convoke {
namespace {

std::string decorate(const LinkName& name, const Decoration& decoration) {
    if (name.is_final || name.text.empty()) return name.text;
    if (!decoration.has_symbol) return {};
    std::string text = name.text;
    if (decoration.upper_case) {
        std::ranges::transform(text, text.begin(), [](unsigned char c) { return static_cast<char>(std::toupper(c)); });
    }
    if (decoration.argument_bytes) text += fmt::format("{}{}", decoration.separator, *decoration.argument_bytes);
    return std::string(decoration.prefix) + text;
}

std::string explain(const Refusal& refusal, const Target& target) {
    const bool names_type = refusal.type != nullptr && refusal.type->origin != nullptr;
    return fmt::format("{}on {} with {}: {}", names_type ? fmt::format("'{}' ", refusal.type->origin->spelling) : "",
                       target.name, name_of(target.compiler), describe(refusal.reason).reason);
}

}  // namespace

Call plan_call(Declaration function) {
    Call call{.function = std::move(function)};
    if (!call.is_lowered()) return call;

    const Declaration& declared = call.function;
    const std::size_t count = declared.signature.params.size();
    call.values = std::make_shared<Value[]>(count);
    call.plan.params = {call.values.get(), count};
    if (const auto refusal = lower(declared.signature, declared.target, call.plan)) {
        call.function.error = explain(*refusal, declared.target);
        if (refusal->reason == Rule::x86_no_vectorcall)
            call.function.error += "; pass " + setting_name(Setting::compiler, "clang");
        add_custom_advice(call, *refusal);
        return call;
    }
    note_unstated_registers(call);

    const Decoration decoration = decoration_of(declared.signature, declared.target, call.plan);
    call.symbol = decorate(declared.link_name, decoration);
    if (declared.c_link_name) call.c_symbol = decorate(*declared.c_link_name, decoration);
    if (declared.cxx_link_name) call.cxx_symbol = decorate(*declared.cxx_link_name, decoration);
    return call;
}

}  // namespace convoke
