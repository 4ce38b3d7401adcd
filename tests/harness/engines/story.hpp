#pragma once

#include <deque>

#include "harness/engines/orders.hpp"
#include "harness/engines/platform.hpp"
#include "harness/trial.hpp"

namespace convoke::harness {

/// Steps, and how to tell from their report what is wrong.
struct Check {
    std::string name{};
    Script script{};
    std::function<std::string(ByteSpan)> judge{};
};

/// What is done with one subject through an engine: one episode after another. Each makes its
/// objects afresh, and has its trials run interpreted and then compiled.
class Story {
public:
    Story(const Platform& platform, Client client, const Batch& batch, std::size_t index, bool trusts_compiler);

    const Platform& platform;
    const Client client;
    const Row& row;
    const Subject& subject;
    /// The symbols of the subject's compiled code.
    const std::uint32_t callee;
    const std::uint32_t caller;
    /// False when that code contradicts itself, so that only the probe can judge.
    const bool trusts_compiler;
    /// Picks among the ways to try it.
    const std::uint32_t variant;

    /// Keeps a form alive for the checks that refer to it.
    const Form& keep(Form form) { return forms_.emplace_back(std::move(form)); }

    /// Starts an episode, in which the engine makes a `thing` by following `setup`.
    void begin(std::string_view thing, const std::string& details, const Script& setup, const Scene& scene);
    /// Adds a trial to it. The engine's findings are checked too.
    void add(const std::string& name, Trial trial, Manner manner = manner_plain);
    void add(Check check, const Scene& scene, const Misdeed& misdeed = {});
    /// Runs the trials in each tier. With `races`, threads get them compiled, and a child runs them again.
    void finish(bool races = false);

    /// The engine calls the compiled callee, or the probe with this Plan.
    [[nodiscard]] Trial call() const;
    [[nodiscard]] Trial call(const Plan& receiving) const;
    /// The compiled caller, or the probe in this form, calls the engine's callback.
    [[nodiscard]] Trial callback() const;
    [[nodiscard]] Trial callback(const Form& sending) const;

    [[nodiscard]] Script script() const;
    /// The first thing that went wrong, from a report that may be cut short.
    [[nodiscard]] std::string judge(ByteSpan report);

    /// The kinds of trial so far; see Verdict::tried.
    std::vector<std::string> tried{};

private:
    /// With a `thing`, it notes whether the steps get that compiled.
    void order(const std::string& name, const Script& script, const std::string& thing = {});
    void run_trials(std::string_view tier);

    std::deque<Form> forms_;
    std::deque<Check> trials_;
    std::size_t first_trial_ = 0;
    std::string thing_;
    std::string episode_;
    Scene scene_{};
    /// In the order in which they run, each under its full name.
    std::vector<std::pair<std::string, const Check*>> steps_;
    std::deque<Check> orders_;
    Plan engine_plan_;
};

}  // namespace convoke::harness
