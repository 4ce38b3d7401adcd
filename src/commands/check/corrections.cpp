#include "commands/check/corrections.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "commands/check/layouts.hpp"
#include "declaration/keywords.hpp"
#include "lower/conventions.hpp"

namespace convoke::check {
namespace {

using dotnet::CallingConvention;
using fmt::format;

std::string write_c_record(const Type& record, std::string_view name) {
    std::string text =
        format("{}{}{} {{", record.kind == Kind::union_type ? "union" : "struct", name.empty() ? "" : " ", name);
    bool is_packed = false;
    for (const Field& field : record.fields) {
        const std::string spelling = spelling_of(*field.type);
        const bool is_anonymous = field.type->is_record() && spelling.ends_with(')');
        const std::string_view label = field.is_base ? "base" : field.name != nullptr ? field.name : "";
        text +=
            format(" {}{};",
                   is_anonymous ? format("{} {}", write_c_record(*field.type, ""), label) : declarator(spelling, label),
                   field.is_bit_field ? format(" : {}", field.bit_width) : "");
        is_packed = is_packed || field.align < field.type->align;
    }
    text += " }";
    return is_packed ? format("_Pragma(\"pack(push, {})\") {}; _Pragma(\"pack(pop)\")", record.align, text) : text;
}

/// Nothing when .NET lacks the convention.
std::optional<dotnet::CallStyle> style_for(const Call& native, dotnet::CallStyle style) {
    const Declaration& function = native.function;
    const bool is_method = function.signature.kind != FunctionKind::plain;
    if (function.target.architecture == Architecture::x86_32) {
        const std::optional<CallingConvention> named =
            dotnet::convention_named(keywords_of(native.plan.convention).dotnet);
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
    return bound.size == native.size && fit_layouts(bound, native).kind == LayoutFit::agrees;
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

dotnet::Dialect Corrector::dialect() const { return {declared_.call.function.target, declared_.import->has_clong}; }

std::string Corrector::function(const Declaration& bound, const Call& native,
                                std::span<const std::size_t> wrong_pointers) const {
    const Declaration& right = native.function;
    if (!is_managed()) return right.declaration + ";";

    const bool is_import = &bound == &declared_.call.function;
    dotnet::Syntax syntax = is_import ? declared_.import->syntax : dotnet::callback_syntax(bound, {});
    const std::optional<dotnet::CallStyle> style = style_for(native, syntax.style);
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
        return dotnet::write_type(*wanted.type, written, text, dialect());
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
        const std::string type = dotnet::write_type(*right.signature.result, right.result_type, "", dialect());
        syntax.params.insert(syntax.params.begin(), {"result", "out " + type});
        syntax.result = "IntPtr";
    } else {
        Value result = native.plan.result;
        result.mode = Mode::direct;
        syntax.result = choose(result_index, bound.signature.result, bound.result_type, result, right.result_type);
    }
    const bool is_whole =
        !syntax.result.empty() && std::ranges::none_of(syntax.params, &std::string::empty, &Parameter::type);
    return is_whole ? dotnet::write_declaration(syntax) : "";
}

std::string Corrector::renamed(std::string_view symbol) const {
    if (!is_managed()) {
        Declaration function = declared_.call.function;
        function.name = symbol;
        return write_prototype(function) + ";";
    }
    dotnet::Syntax syntax = declared_.import->syntax;
    syntax.entry_point = symbol;
    return dotnet::write_declaration(syntax);
}

std::string Corrector::record(const Type& bound, const Type& native) const {
    const std::string spelling = spelling_of(bound);
    const std::string name = spelling.substr(spelling.rfind(' ') + 1);
    if (is_managed()) return dotnet::write_struct(name, native, dialect());
    const std::string text = write_c_record(native, name);
    return text.ends_with('}') ? text + ";" : text;
}

}  // namespace convoke::check
