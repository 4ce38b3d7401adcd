#include "harness/engines/episodes.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <numeric>

namespace convoke::harness {
namespace {

/// Each death costs a new start of the program, and a hang its whole limit.
constexpr std::size_t deaths_to_bear = 3;
/// Stories in one run. Their scripts are long.
constexpr std::size_t stories_at_once = 100;

void tell(Story& story) {
    constexpr std::array episodes{std::pair("calls", &add_calls),     std::pair("batches", &add_batches),
                                  std::pair("methods", &add_methods), std::pair("adapters", &add_adapters),
                                  std::pair("guards", &add_guards),   std::pair("custom", &add_custom)};
    for (const auto& [name, add] : std::span(episodes).first(story.client == Client::libffi ? 1 : episodes.size())) {
        if (fnmatch(chosen_episodes.c_str(), name, FNM_EXTMATCH) == 0) add(story);
    }
}

std::vector<std::string> kinds_to_try(const Platform& platform, Client client, const Row& row) {
    std::vector<std::string> kinds{"call and callback"};
    if (client == Client::libffi) return kinds;
    kinds.insert(kinds.end(), {"batch", "adapter with bound arguments", "custom convention", "guard, silent"});
    if (row.features.cxx) kinds.insert(kinds.end(), {"class as an argument", "method, direct and virtual"});
    for (const Dialect& dialect : dialects_on(platform.target))
        kinds.push_back("adapters to and from " + dialect.name());
    const Batch plain = prepare(row, {}, {{Case{}}});
    for (const auto& [name, misdeed] : misdeeds_against(plain.subjects.at(0).call.plan, platform.target)) {
        kinds.push_back("guard against " + name);
    }
    return kinds;
}

}  // namespace

std::vector<Verdict> judge_engine(const Platform& platform, Client client, const Batch& batch) {
    const Program program(batch, engine_environment(platform, client));
    std::vector<std::size_t> lowered(batch.subjects.size());
    std::iota(lowered.begin(), lowered.end(), 0);
    std::erase_if(lowered, [&](std::size_t index) { return !batch.subjects[index].call.is_lowered(); });
    const std::vector<std::string> contradictions = try_all(program, batch, lowered, Trial::of_compiler);

    std::vector<Verdict> verdicts;
    while (verdicts.size() < batch.subjects.size()) {
        std::deque<Story> stories;
        std::vector<Script> scripts;
        for (std::size_t index = verdicts.size(); index < batch.subjects.size() && stories.size() < stories_at_once;
             ++index) {
            Story& story = stories.emplace_back(platform, client, batch, index, contradictions[index].empty());
            if (story.subject.call.is_lowered()) tell(story);
            scripts.push_back(story.script());
        }
        const std::vector<Bytes> reports = program.run(scripts, deaths_to_bear);
        for (std::size_t index = 0; index < reports.size(); ++index) {
            Story& story = stories[index];
            const Call& call = story.subject.call;
            verdicts.push_back(
                {.other = call.is_lowered() ? story.judge(reports[index]) : "refused: " + call.function.error,
                 .contradicts_itself = !story.trusts_compiler,
                 .tried = story.tried});
        }
        if (reports.size() < stories.size()) break;
    }
    return verdicts;
}

std::vector<std::string> gaps_in(const Platform& platform, Client client, const Row& row, Tally tally) {
    std::vector<std::string> gaps;
    if (chosen_episodes != "*") return gaps;
    for (const std::string& kind : kinds_to_try(platform, client, row)) {
        if (!tally.contains(kind)) gaps.push_back("never tried: " + kind);
    }
    // The runtime may decline to compile what leaves it no register, but that must be the exception.
    for (const auto& [thing, percent] : {std::pair("plan", 5U), {"adapter", 25U}, {"custom plan", 25U}}) {
        const std::size_t left = tally[std::string(thing) + ", left interpreted"];
        if (100 * left > percent * (left + tally[std::string(thing) + ", compiled"])) {
            gaps.push_back(fmt::format("over {}% stay interpreted: {}", percent, thing));
        }
    }
    return gaps;
}

}  // namespace convoke::harness
