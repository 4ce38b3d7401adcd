#pragma once

#include "harness/engines/story.hpp"

/// The rows that hold the runtime itself, and not just its Plans, against compiled code and the probe.
namespace convoke::harness {

/// Each adds what it can do with the story's subject, and notes that in `tried`.
void add_calls(Story& story);
void add_batches(Story& story);
void add_methods(Story& story);
void add_adapters(Story& story);
void add_guards(Story& story);
void add_custom(Story& story);

/// Steps that make plan 0, and a callback of it unless there is no order for one.
Script make(const Story& story, const Form& form, std::optional<CallbackOrder> callback = {}, PlanOrder plan = {});

/// Parts of those, for a form that need not be the subject's own.
void add_adapter(Story& story, const Form& from, const Form& to, bool reaches_probe);
void add_guard(Story& story, const Form& form, const Misdeed& misdeed);

/// The ways to break a convention that the guard must report, each with its name.
std::vector<std::pair<std::string, Misdeed>> misdeeds_against(const Plan& plan, const Target& target);

/// A shell pattern over `calls`, `batches`, `methods`, `adapters`, `guards` and `custom`.
inline std::string chosen_episodes = "*";

std::vector<Verdict> judge_engine(const Platform& platform, Client client, const Batch& batch);
/// See Row::gaps.
std::vector<std::string> gaps_in(const Platform& platform, Client client, const Row& row, Tally tally);

}  // namespace convoke::harness
