#include "harness/engines/story.hpp"

#include <fmt/format.h>

#include <cstring>

#include "harness/places.hpp"
#include "lower/lower.hpp"

namespace convoke::harness {
namespace {

std::uint32_t findings_size(const Subject& subject) {
    return static_cast<std::uint32_t>(offsetof(Findings, lives) + subject.params.size() * sizeof(Findings::Life));
}

/// They end each report.
Findings findings_in(const Subject& subject, ByteSpan report) {
    Findings findings{};
    std::memcpy(&findings, report.last(findings_size(subject)).data(), findings_size(subject));
    return findings;
}

Script with_findings(const Subject& subject, const Script& steps) {
    Script script;
    script.write(ENGINE_FINDINGS, Bytes(findings_size(subject)));
    script.append(steps);
    script.report(ENGINE_FINDINGS, findings_size(subject));
    return script;
}

std::string describe(const Misdeed& misdeed) {
    return fmt::format("{{stack {}, x87 {}, integer registers {:#x}, vector registers {:#x}, direction flag {}}}",
                       misdeed.stack_drift, misdeed.x87_drift, misdeed.spoiled.integer, misdeed.spoiled.vector,
                       misdeed.sets_direction);
}

std::string check_violations(const Findings& findings, const Misdeed& misdeed) {
    const Findings::Reported& told = findings.violation;
    const Misdeed reported{
        told.stack_drift, told.x87_drift, {told.integer_registers, told.vector_registers}, told.direction_flag != 0};
    const unsigned due = misdeed == Misdeed{} ? 0 : 1;
    if (findings.violations != 0 && reported != misdeed) {
        return fmt::format("the guard reports {}, not {}", describe(reported), describe(misdeed));
    }
    if (findings.violations == due) return {};
    return fmt::format("the guard reports {} violations for {}", findings.violations, describe(misdeed));
}

bool stays_put(const Value& value) { return value.mode == Mode::indirect_object || value.mode == Mode::in_place; }

/// The count of destructors has shown that each object dies once. This is about where it lives.
std::string check_life(const Trial& trial, ByteSpan report, std::size_t param, const Findings::Life& life) {
    const Type& type = *trial.subject.params[param].type;
    const bool must_copy = type.traits.nontrivial_copy || type.traits.nontrivial_destructor;
    if (life.copies > 1 || (trial.engine != nullptr && must_copy && life.copies == 0)) {
        return fmt::format("it is copied {} times", life.copies);
    }
    if (trial.receiving == nullptr) return {};
    const Value& value = trial.receiving->params[param];
    if (!value.is_indirect() && !stays_put(value)) return {};
    const auto address = static_cast<std::uint32_t>(trial.address_received(report, param));
    if (value.is_indirect() && trial.engine != nullptr && address % type.align != 0) return "its copy is misaligned";
    if (!stays_put(value) || life.copies == 0) return {};
    if (life.copied_to != address) return "it is constructed in one place, and passed in another";
    const bool is_destroyed_here = trial.engine != nullptr && life.destructions != 0;
    return is_destroyed_here && life.destroyed_at != address ? "it is destroyed in another place" : "";
}

}  // namespace

Story::Story(const Platform& platform, Client client, const Batch& batch, std::size_t index, bool trusts_compiler)
    : platform(platform),
      client(client),
      row(*batch.row),
      subject(batch.subjects[index]),
      callee(Program::callee(index)),
      caller(Program::caller(index)),
      trusts_compiler(trusts_compiler),
      variant(batch.options.variant_of(subject.number)) {
    static constexpr Type nothing;
    if (lower({.result = &nothing}, platform.target, engine_plan_)) throw std::logic_error("void f(void) is refused");
}

void Story::order(const std::string& name, const Script& script, const std::string& thing) {
    const auto judge = [this, thing](ByteSpan report) {
        const Findings findings = findings_in(subject, report);
        if (!thing.empty())
            tried.push_back(thing + (findings.stays_interpreted != 0 ? ", left interpreted" : ", compiled"));
        return std::string(findings.complaint);
    };
    orders_.push_back({name, with_findings(subject, script), judge});
    steps_.emplace_back(episode_ + ", " + name, &orders_.back());
}

void Story::begin(std::string_view thing, const std::string& details, const Script& setup, const Scene& scene) {
    thing_ = thing;
    episode_ = details.empty() ? thing_ : thing_ + " " + details;
    scene_ = scene;
    first_trial_ = trials_.size();
    Script script;
    write_struct(script, ENGINE_SCENE, scene);
    script.append(setup);
    give(script, order_free_types);
    order("when it is made", script);
}

void Story::add(Check check, const Scene& scene, const Misdeed& misdeed) {
    Script script;
    write_struct(script, ENGINE_SCENE, scene, offsetof(Scene, params) + scene.count * sizeof scene.result);
    script.append(check.script);
    const auto judge = [this, misdeed, inner = std::move(check.judge)](ByteSpan report) {
        const Findings findings = findings_in(subject, report);
        std::string fault = findings.complaint;
        if (fault.empty()) fault = check_violations(findings, misdeed);
        return fault.empty() ? inner(report) : fault;
    };
    trials_.push_back({std::move(check.name), with_findings(subject, script), judge});
}

void Story::add(const std::string& name, Trial trial, Manner manner) {
    const bool is_caller_compiled = trial.sending == nullptr && trial.engine == nullptr;
    if (!trusts_compiler && (is_caller_compiled || trial.entry == callee)) return;
    const auto judge = [trial](ByteSpan report) {
        std::string fault = trial.check(report);
        const Findings findings = findings_in(trial.subject, report);
        for (std::size_t param = 0; fault.empty() && param < trial.subject.params.size(); ++param) {
            fault = check_life(trial, report, param, findings.lives[param]);
            if (!fault.empty()) fault = name_in(trial.subject, trial.subject.params[param]) + ": " + fault;
        }
        return fault;
    };
    Scene scene = scene_;
    scene.manner = manner;
    add({name, trial.script(), judge}, scene, trial.misdeed);
}

void Story::run_trials(std::string_view tier) {
    for (std::size_t index = first_trial_; index < trials_.size(); ++index) {
        steps_.emplace_back(fmt::format("{}, {}, {}", episode_, trials_[index].name, tier), &trials_[index]);
    }
}

void Story::finish(bool races) {
    const auto only = [](Order order) {
        Script script;
        give(script, order);
        return script;
    };
    run_trials("interpreted");
    Script compile = only(order_expect_interpreted);
    if (platform.compiles_code() && races) {
        Bytes masks(subject.given.size());
        for (const Datum& datum : subject.params)
            std::ranges::copy(datum.mask, masks.begin() + (datum.offset - SHARED_GIVEN));
        std::ranges::copy(subject.result.mask, masks.begin() + (subject.result.offset - SHARED_GIVEN));
        write_struct(compile, ENGINE_SCENE, scene_);
        compile.write(SHARED_GIVEN, subject.given);
        compile.write(ENGINE_ROWS, masks);
    }
    if (platform.compiles_code()) {
        give(compile, races ? order_race : order_compile);
        give(compile, order_expect_compiled);
    }
    order(races ? "when two threads get it compiled" : "when it gets compiled", compile,
          platform.compiles_code() && client == Client::c_api ? thing_ : "");
    if (platform.compiles_code()) run_trials("compiled");
    if (races && platform.can_fork()) {
        order("at fork", only(order_fork));
        run_trials("after fork");
        order("at the child's end", only(order_join));
    }
    order("when it is freed", only(order_free_all));
}

Trial Story::call() const {
    return {.row = row, .subject = subject, .entry = callee, .caller = Program::engine_caller, .engine = &engine_plan_};
}

Trial Story::call(const Plan& receiving) const {
    Trial trial = call();
    trial.entry = Program::receiver;
    trial.receiving = &receiving;
    return trial;
}

Trial Story::callback() const { return {row, subject, Program::engine_callback, caller}; }

Trial Story::callback(const Form& sending) const {
    return {.row = row,
            .subject = subject,
            .entry = Program::engine_callback,
            .sending = &sending.sending,
            .bound = sending.bound};
}

Script Story::script() const {
    Script script;
    for (const auto& [name, check] : steps_) script.append(check->script);
    return script;
}

std::string Story::judge(ByteSpan report) {
    for (const auto& [name, check] : steps_) {
        const std::size_t size = check->script.report_size;
        const std::string fault = report.size() < size ? "it crashes" : check->judge(report.first(size));
        if (!fault.empty()) return name + ": " + fault;
        report = report.subspan(size);
    }
    return {};
}

}  // namespace convoke::harness
