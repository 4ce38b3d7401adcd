#include "lower/placement.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include "declaration/places.hpp"
#include "import/source.hpp"

namespace convoke::testing {
namespace {

std::string places_of(const Value& value, Architecture architecture) {
    if (value.piece_count == 0) return "-";
    std::vector<std::string> places;
    for (const Piece& piece : value.pieces()) {
        places.push_back(piece.reg ? register_name(piece.reg, architecture) : fmt::format("+{}", piece.stack));
    }
    const char* mark = value.mode == Mode::indirect_copy     ? "&"
                       : value.mode == Mode::indirect_object ? "&&"
                       : value.mode == Mode::in_place        ? "new "
                                                             : "";
    return fmt::format("{}{}", mark, fmt::join(places, " "));
}

}  // namespace

Call call_of(const Target& target, const std::string& source, const std::string& varargs) {
    return plan_call(import_source({.text = source}, {.varargs = varargs}, target).back());
}

std::string placement_of(const Call& call) {
    if (!call.is_lowered()) return call.function.error;
    const Architecture architecture = call.function.target.architecture;
    std::vector<std::string> params;
    for (const Value& value : call.plan.params) params.push_back(places_of(value, architecture));
    std::string text = fmt::format("({}) -> {}", fmt::join(params, ", "), places_of(call.plan.result, architecture));
    if (call.plan.constant) text += fmt::format(", al {}", call.plan.constant->value);
    if (call.plan.callee_pops != 0) text += fmt::format(", pops {}", call.plan.callee_pops);
    return text;
}

void expect_placements(const Target& target, std::initializer_list<Placement> table) {
    for (const Placement& row : table) {
        const Call call = call_of(target, row.source, row.varargs);
        const std::string found = placement_of(call);
        if (!call.is_lowered() && found.ends_with(row.expected)) continue;
        EXPECT_EQ(found, row.expected) << target.name << ", " << name_of(target.compiler) << ": " << row.source;
    }
}

}  // namespace convoke::testing
