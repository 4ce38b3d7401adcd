#include "report/excerpts.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "common/input_error.hpp"
#include "report/listing/listing.hpp"

namespace convoke {
namespace {

using isa::Purpose;
using listing::Passage;

std::size_t callers_step(const Passage& passage, const Timeline& timeline) {
    switch (passage.purpose) {
    case Purpose::allocate:
    case Purpose::probe_stack: return timeline.reserved;
    case Purpose::send_argument: return timeline.placed[passage.argument];
    case Purpose::send_result_pointer: return timeline.placed.back();
    case Purpose::send_constant: return timeline.constant;
    case Purpose::dispatch:
    case Purpose::call: return timeline.at(Moment::call);
    default: return passage.purpose > Purpose::call ? timeline.at(Moment::after) : 0;
    }
}

/// The prologue is the step before the arguments are read, and the epilogue the one before the return.
std::size_t callees_step(const Passage& passage, const Timeline& timeline) {
    if (passage.purpose < Purpose::keep) return timeline.at(Moment::body) - 1;
    if (passage.purpose < Purpose::send_result) return timeline.at(Moment::body);
    return passage.purpose == Purpose::send_result ? timeline.at(Moment::result) : timeline.at(Moment::ret) - 1;
}

Excerpt excerpt_of(const Call& call, listing::Role role, const Timeline& timeline) {
    const bool is_caller = role == listing::Role::caller;
    Excerpt excerpt{is_caller ? "A caller" : "The callee", is_caller
                                                               ? "emit --as caller: it takes the values from args[]"
                                                               : "emit --as callee: it hands the values to a C body"};
    std::vector<Passage> passages;
    try {
        listing::Namer namer;
        passages = sketch(is_caller ? caller_of(call, namer) : callee_of(call, namer), {listing::Syntax::intel, false});
    } catch (const InputError& error) {
        excerpt.hint = fmt::format("There is no listing: {}", error.what());
    }
    for (Passage& passage : passages) {
        const std::size_t step = is_caller ? callers_step(passage, timeline) : callees_step(passage, timeline);
        const std::span<const std::string> lines = passage.lines;
        const std::size_t returns = !is_caller && passage.purpose == Purpose::leave ? 1 : 0;
        excerpt.parts.push_back(
            {std::move(passage.comment), fmt::to_string(fmt::join(lines.first(lines.size() - returns), "\n")), step});
        if (returns != 0) excerpt.parts.push_back({"", lines.back(), step + 1});
    }
    return excerpt;
}

}  // namespace

std::vector<Excerpt> excerpts_of(const Call& call, const Timeline& timeline) {
    if (!call.plan.facts.is_native) return {};
    return {excerpt_of(call, listing::Role::caller, timeline), excerpt_of(call, listing::Role::callee, timeline)};
}

}  // namespace convoke
