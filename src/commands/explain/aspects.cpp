#include <fmt/format.h>

#include <algorithm>

#include "commands/explain/show.hpp"
#include "declaration/places.hpp"
#include "report/merge.hpp"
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

std::vector<Fact> facts_to_compare(const Call& call) {
    std::vector<Fact> facts = {convention_fact(call)};
    for (const ShownValue& shown : values_of(call))
        facts.push_back({shown.name, describe_value(shown, call), reason_of(shown.value.rule)});
    facts.push_back({"stack", count_of(call.plan.stack_bytes, "byte")});
    std::ranges::move(all_facts(call), std::back_inserter(facts));
    return facts;
}

}  // namespace

std::vector<const Call*> lowered_calls(const CallGroup& calls) {
    std::vector<const Call*> lowered;
    for (const Call& call : calls) {
        if (call.is_lowered()) lowered.push_back(&call);
    }
    return lowered;
}

std::vector<Aspect> line_up(std::vector<std::vector<Fact>> facts, const std::string& absent) {
    std::vector<Aspect> aspects;
    for (const std::vector<Fact*>& alike : merge_by_name(facts, &Fact::label)) {
        Aspect& aspect = aspects.emplace_back();
        for (const Fact* fact : alike) {
            if (fact != nullptr) aspect.label = fact->label;
            aspect.texts.push_back(fact != nullptr ? fact->text : absent);
            aspect.reasons.push_back(fact != nullptr ? fact->reason : "");
        }
    }
    return aspects;
}

std::vector<Aspect> aspects_of(std::span<const Call* const> calls) {
    std::vector<std::vector<Fact>> facts;
    for (const Call* call : calls) facts.push_back(facts_to_compare(*call));
    return line_up(std::move(facts));
}

}  // namespace convoke
