#include "commands/emit/emit.hpp"

#include <fmt/format.h>

#include "commands/emit/adapter.hpp"
#include "commands/emit/listing.hpp"
#include "common/input_error.hpp"
#include "compare/diff.hpp"

namespace convoke {
namespace {

/// A function, and for an adapter what its callers believe, unless that is a convention alone.
struct Subject {
    Call call;
    std::optional<Call> expected{};
};

std::vector<Subject> subjects_of(const EmitRequest& request) {
    std::vector<Subject> subjects;
    if (!request.has_two_sides) {
        const auto& [source, selection, target] = request.sides.caller;
        for (Declaration& function : import_source(source, selection, target))
            subjects.push_back({plan_call(std::move(function))});
        return subjects;
    }
    auto [callers, callees] = import_sides(request.sides);
    DiffReport report = diff_functions(std::move(callers), std::move(callees), request.sides.are_reads_known);
    for (Diff& pair : report.pairs) subjects.push_back({std::move(pair.callee), std::move(pair.caller)});
    for (Declaration& function : report.failed) subjects.push_back({{.function = std::move(function)}});
    for (const std::string& name : report.only_caller)
        subjects.push_back({{.function = {.name = name, .error = "the callee's side does not declare it."}}});
    return subjects;
}

listing::Bridge bridge_for(const Subject& subject, const EmitRequest& request, listing::Namer& namer) {
    if (request.role == listing::Role::caller) return caller_of(subject.call, namer);
    if (request.role == listing::Role::callee) return callee_of(subject.call, namer);
    const Call& given = subject.expected ? *subject.expected : subject.call;
    const bool is_declared = subject.expected && request.from == Convention::unspecified;
    return adapter_between(
        is_declared ? given : listing::in_convention(given, request.from, request.sides.caller.target), subject.call,
        namer);
}

}  // namespace

Answer answer_emit(const EmitRequest& request, const OutputForm& form) {
    const std::vector<Subject> subjects = subjects_of(request);
    if (!request.name.empty() && subjects.size() > 1) {
        throw InputError(fmt::format("{} names one function, and there are several. Pick one with {}.",
                                     setting_name(Setting::symbol), setting_name(Setting::function)));
    }
    listing::Namer namer(request.name);
    for (const Subject& subject : subjects) namer.reserve(subject.call.symbol);
    std::vector<listing::Listing> listings;
    std::vector<std::string> failures;
    for (const Subject& subject : subjects) {
        try {
            listings.push_back(write_listing(bridge_for(subject, request, namer), request.style, listings.size() + 1));
        } catch (const InputError& error) {
            listings.push_back({subject.call.function.name, error.what()});
            failures.push_back(fmt::format("cannot emit {}: {}", subject.call.function.name, error.what()));
        }
    }
    Answer answer;
    answer.fail_briefly(failures);
    if (form.format == "json") {
        answer.result = file_json(listings, request.sides.caller.target);
    } else if (listings.size() > 1 || failures.empty()) {
        answer.result = file_text(listings, request.sides.caller.target);
    }
    return answer;
}

}  // namespace convoke
