#include "report/contrast.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "declaration/places.hpp"
#include "report/facts.hpp"
#include "report/merge.hpp"
#include "report/text.hpp"
#include "report/values.hpp"

namespace convoke {
namespace {

std::string describe_value(const ShownValue& shown, const Call& call) {
    std::string text;
    if (shown.value.is_indirect() || shown.value.pieces().empty()) {
        text = summarise_places(shown, call);
    } else {
        for (const Piece& piece : shown.value.pieces()) {
            const std::string detail = describe_piece(shown, piece, call);
            text +=
                fmt::format("{}{}{}", text.empty() ? "" : "\n", place_name(piece, call.function.target.architecture),
                            detail.empty() ? "" : fmt::format(" ({})", detail));
        }
    }
    for (const std::string& remark : remarks_on(shown, call)) text += "\n" + remark;
    return text;
}

std::vector<Fact> aspects_of(const Call& call) {
    const std::vector<ShownValue> values = values_of(call);
    std::vector<Fact> aspects = {
        {"convention", std::string(name_of(call.plan.convention)), reason_of(call.plan.convention_rule)}};
    for (const ShownValue& shown : values) {
        aspects.push_back({shown.name, describe_value(shown, call), reason_of(shown.value.rule)});
    }
    aspects.push_back({"stack", count_of(call.plan.stack_bytes, "byte")});
    std::ranges::move(all_facts(call), std::back_inserter(aspects));
    return aspects;
}

}  // namespace

bool Contrast::differs() const { return std::ranges::adjacent_find(texts, std::not_equal_to{}) != texts.end(); }

std::vector<const Call*> lowered_calls(std::span<const Call> calls) {
    std::vector<const Call*> lowered;
    for (const Call& call : calls) {
        if (call.is_lowered()) lowered.push_back(&call);
    }
    return lowered;
}

std::vector<Contrast> contrast(std::span<const Call* const> calls) {
    std::vector<std::vector<Fact>> aspects;
    for (const Call* call : calls) aspects.push_back(aspects_of(*call));
    std::vector<Contrast> rows;
    for (const std::vector<Fact*>& facts : merge_by_name(aspects, &Fact::label)) {
        Contrast& row = rows.emplace_back();
        for (const Fact* fact : facts) {
            if (fact != nullptr) row.label = fact->label;
            row.texts.push_back(fact != nullptr ? fact->text : "");
            row.reasons.push_back(fact != nullptr ? fact->reason : "");
        }
    }
    return rows;
}

}  // namespace convoke
