#include "import/dotnet/fixes.hpp"

#include <algorithm>

#include "compare/layout.hpp"
#include "lower/conventions.hpp"
#include "declaration/keywords.hpp"

namespace convoke::dotnet {
namespace {

/// Nothing when .NET lacks the convention.
std::optional<CallStyle> style_for(const Call& native, CallStyle style) {
    const Declaration& function = native.function;
    const bool is_method = function.signature.kind != FunctionKind::plain;
    if (function.target.architecture == Architecture::x86_32) {
        const std::optional<CallingConvention> named = convention_named(keywords_of(native.plan.convention).dotnet);
        if (!named) return std::nullopt;
        style.convention = *named;
    } else if (native.plan.convention != conventions_of(function.target).front()) {
        return std::nullopt;
    }
    style.is_member = is_method && function.signature.result->is_record() &&
                      function.target.cxx_abi == CxxAbi::microsoft && style.convention != CallingConvention::this_call;
    return style;
}

/// Whether a binding that has the one may keep it where the library has the other.
bool travel_alike(const Type& bound, const Type& native) {
    if (bound.is_record() && native.is_record()) return true;
    return bound.size == native.size && match_layouts(bound, native).agrees();
}

/// Whether the library takes a hidden result pointer that .NET would not pass for a struct.
bool needs_explicit_pointer(const Call& native, const Target& target) {
    if (!native.plan.result.is_indirect()) return false;
    Type plain = *native.function.signature.result;
    plain.traits = {};
    Declaration function = native.function;
    function.target = target;
    function.signature.result = &plain;
    const Call call = plan_call(std::move(function));
    return !call.is_lowered() || !call.plan.result.is_indirect();
}

}  // namespace

std::string write_fixed(Syntax syntax, const Declaration& bound, const Call& native,
                        std::span<const std::size_t> wrong_pointers, const Dialect& dialect) {
    constexpr std::size_t result_index = Binding::result_index;
    const Declaration& right = native.function;
    const std::optional<CallStyle> style = style_for(native, syntax.style);
    if (!style) return {};
    syntax.style = *style;
    const auto choose = [&](std::size_t index, const Type* has, const std::string& text, const Value& wanted,
                            std::string_view written) -> std::string {
        if (wanted.mode == Mode::indirect_object) return "IntPtr";
        const bool is_right = has != nullptr && travel_alike(*has, *wanted.type);
        if (is_right && std::ranges::count(wrong_pointers, index) == 0) return text;
        // A binding that passes the struct itself meant its address.
        if (!is_right && has != nullptr && has->is_record() && wanted.type->kind == Kind::pointer &&
            index != result_index)
            return "ref " + text;
        return write_type(*wanted.type, written, text, dialect);
    };

    syntax.params.clear();
    for (std::size_t index = 0; index < right.params.size(); ++index) {
        // With parameters missing or to spare, only a name says which is which.
        std::size_t place = index;
        if (bound.params.size() != right.params.size() && !right.params[index].name.empty()) {
            const auto named = std::ranges::find(bound.params, right.params[index].name, &Parameter::name);
            const bool is_taken = index < bound.params.size() &&
                                  std::ranges::count(right.params, bound.params[index].name, &Parameter::name) != 0;
            if (named != bound.params.end() || is_taken) place = static_cast<std::size_t>(named - bound.params.begin());
        }
        const bool is_new = place >= bound.params.size();
        const Parameter has = is_new ? Parameter{right.params[index].name} : bound.params[place];
        syntax.params.push_back({has.name, choose(place, is_new ? nullptr : bound.signature.params[place], has.type,
                                                  native.plan.params[index], right.params[index].type)});
    }
    if (needs_explicit_pointer(native, bound.target)) {
        const std::string type = write_type(*right.signature.result, right.result_type, "", dialect);
        syntax.params.insert(syntax.params.begin(), {"result", "out " + type});
        syntax.result = "IntPtr";
    } else {
        Value result = native.plan.result;
        result.mode = Mode::direct;
        syntax.result = choose(result_index, bound.signature.result, bound.result_type, result, right.result_type);
    }
    const bool is_whole =
        !syntax.result.empty() && std::ranges::none_of(syntax.params, &std::string::empty, &Parameter::type);
    return is_whole ? write_declaration(syntax) : "";
}

}  // namespace convoke::dotnet
