#include "commands/explain/explain.hpp"

#include <fmt/format.h>

#include <ranges>

#include "commands/explain/show.hpp"
#include "common/input_error.hpp"
#include "report/json.hpp"
#include "report/merge.hpp"

namespace convoke {
namespace {

std::uint32_t position_of(const std::vector<Declaration*>& found) {
    std::uint32_t position = 0;
    for (const Declaration* function : found)
        position = std::max(position, function != nullptr ? function->position : 0);
    return position;
}

/// Fails only when the source serves no target. Elsewhere a target's failure is each function's there.
std::vector<CallGroup> plan_calls(const Source& source, const Selection& selection, const std::vector<Target>& chosen) {
    std::vector<std::vector<Declaration>> imported(chosen.size());
    std::vector<std::string> failures(chosen.size());
    for (std::size_t index = 0; index < chosen.size(); ++index) {
        try {
            imported[index] = import_source(source, selection, chosen[index]);
        } catch (const InputError& error) {
            failures[index] = error.what();
        }
    }
    if (std::ranges::none_of(failures, &std::string::empty)) throw InputError(failures.front());

    auto merged = merge_by_name(imported, &Declaration::name);
    // Only their places in the source order two functions that no target has both of.
    if (chosen.size() > 1) merged.sort([](const auto& a, const auto& b) { return position_of(a) < position_of(b); });

    std::vector<CallGroup> functions;
    for (const std::vector<Declaration*>& found : merged) {
        const std::string name = (*std::ranges::find_if(found, std::identity{}))->name;
        CallGroup& calls = functions.emplace_back();
        for (std::size_t index = 0; index < chosen.size(); ++index) {
            if (found[index] != nullptr) {
                calls.push_back(plan_call(std::move(*found[index])));
            } else if (!failures[index].empty()) {
                calls.push_back({.function = {.name = name,
                                              .target = chosen[index],
                                              .error = fmt::format("on {}: {}", chosen[index].name, failures[index])}});
            }
        }
    }
    return functions;
}

std::string explain_json(std::span<const CallGroup> functions) {
    return json_document(
        [&](llvm::json::OStream& json) { write_objects(json, "functions", std::views::join(functions), write_call); });
}

}  // namespace

Answer answer_explain(const ExplainRequest& request, const OutputForm& form) {
    const std::vector<CallGroup> functions = plan_calls(request.source, request.selection, request.targets);
    std::vector<std::string> failures;
    for (const Call& call : std::views::join(functions)) {
        if (!call.is_lowered())
            failures.push_back(fmt::format("cannot explain {}: {}", call.function.name, call.function.error));
    }
    Answer answer{form.format == "text"   ? explain_text(functions, form.use_colour)
                  : form.format == "json" ? explain_json(functions)
                                          : explain_picture(functions, form)};
    answer.fail_briefly(failures);
    // Among all that a header includes, some functions have types that it leaves incomplete. They are not its fault.
    const auto is_answered = [](const CallGroup& calls) { return std::ranges::all_of(calls, &Call::is_lowered); };
    const auto is_excused = [&](const CallGroup& calls) {
        return is_answered(calls) || !calls.front().function.is_own;
    };
    if (request.selection.all && request.selection.names.empty() && std::ranges::any_of(functions, is_answered) &&
        std::ranges::all_of(functions, is_excused))
        answer.status = ExitStatus::all_is_well;
    return answer;
}

}  // namespace convoke
