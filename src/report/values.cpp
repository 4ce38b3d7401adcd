#include "report/values.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "compare/diff.hpp"
#include "declaration/places.hpp"
#include "declaration/prototype.hpp"
#include "lower/rules.hpp"
#include "report/members.hpp"
#include "report/text.hpp"

namespace convoke {
namespace {

std::string describe_read(const VaRead& read) {
    return fmt::format("va_arg reads {} {} {}, {} the {}", read.base, read.offset < 0 ? '-' : '+',
                       std::abs(read.offset), read.area == VaArea::stack ? "on" : "in", name_of(read.area));
}

std::string pointee_name(const ShownValue& shown) {
    if (shown.is_result()) return "room for the result";
    return fmt::format("{} {}", shown.value.mode == Mode::indirect_copy ? "a copy of" : "the temporary", shown.name);
}

}  // namespace

std::vector<ShownValue> values_of(const Call& call) {
    const Declaration& function = call.function;
    const Signature& signature = function.signature;
    std::vector<ShownValue> values;
    values.reserve(function.params.size() + 1);
    for (std::uint32_t index = 0; index < function.params.size(); ++index) {
        const Parameter& parameter = function.params[index];
        values.push_back({call.plan.params[index], label_of(call, parameter_id(index)), parameter.type, &parameter,
                          1 + index % value_colours});
        if (index >= signature.named_count && call.plan.facts.is_native) {
            values.back().va_arg_reads = va_arg_of(signature, function.target, call.plan, index);
        }
    }
    values.push_back({call.plan.result, "result", function.result_type});
    return values;
}

std::string declare(const ShownValue& shown) {
    const bool is_conversion = shown.name.find('%') != std::string::npos;
    const bool reads_as_c = !shown.is_result() && !is_conversion && shown.type.find_first_of("([") == std::string::npos;
    if (!reads_as_c) return fmt::format("{}: {}", shown.name, shown.type);
    return declarator(shown.type, shown.name);
}

std::string reason_of(Rule rule) { return std::string(describe(rule).reason); }

std::string_view name_of(Side side) {
    return std::to_array<std::string_view>({"nobody", "caller", "callee"})[static_cast<std::size_t>(side)];
}

std::string summarise_places(const ShownValue& shown, const Call& call) {
    const Value& value = shown.value;
    if (value.pieces().empty()) return value.mode == Mode::ignored ? "none" : "managed";
    std::string places = place_names(value, call.function.target.architecture);
    if (!value.is_indirect()) return places;
    return fmt::format("address {} {}", value.pieces().front().reg ? "in" : "at", places);
}

std::string describe_piece(const ShownValue& shown, const Piece& piece, const Call& call) {
    const Value& value = shown.value;
    if (value.is_indirect()) return "the address of " + pointee_name(shown);
    if (piece.extension != Extension::none) {
        return fmt::format("{}-extended to {}", piece.extension == Extension::sign ? "sign" : "zero",
                           count_of(call.plan.facts.extends_to, "byte"));
    }
    std::vector<std::string> names;
    for (const FieldRange& member : members_in(*value.type, piece.offset, piece.size)) names.push_back(member.name());
    if (names.size() == 1 && names.front().empty()) return {};
    const std::string bytes = piece.size == 1 ? fmt::format("byte {}", piece.offset)
                                              : fmt::format("bytes {}-{}", piece.offset, piece.offset + piece.size - 1);
    return fmt::format("{}: {}", bytes, fmt::join(names, ", "));
}

std::string_view nontrivial_member(const Value& value) {
    if (value.type == nullptr || value.type->origin == nullptr) return {};
    return value.type->origin->nontrivial_member;
}

bool is_object(const Value& value) { return !nontrivial_member(value).empty() || value.destroyed_by != Side::nobody; }

std::vector<std::string> remarks_on(const ShownValue& shown, const Call& call) {
    const Value& value = shown.value;
    std::vector<std::string> remarks;
    if (!shown.is_result() && !shown.parameter->promoted_from.empty()) {
        remarks.push_back("promoted from " + shown.parameter->promoted_from);
    }
    if (shown.va_arg_reads) {
        for (const VaRead& read : shown.va_arg_reads->reads()) remarks.push_back(describe_read(read));
    }
    if (!nontrivial_member(value).empty()) {
        remarks.push_back(fmt::format("non-trivial for calls: {}", nontrivial_member(value)));
    }
    if (value.mode == Mode::indirect_copy && call.plan.facts.callee_copies && !shown.is_result()) {
        remarks.emplace_back("the callee makes its own copy");
    }
    if (value.mode == Mode::in_place) remarks.emplace_back("constructed in its stack slot");
    if (value.destroyed_by != Side::nobody) {
        remarks.push_back(fmt::format("the {} destroys it", name_of(value.destroyed_by)));
    }
    if (shown.is_result() && call.plan.returned_pointer) {
        remarks.push_back("the callee hands the address back in " +
                          register_name(call.plan.returned_pointer, call.function.target.architecture));
    }
    return remarks;
}

}  // namespace convoke
