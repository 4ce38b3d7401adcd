// The guard: silent on a callee that keeps to its convention, and exact about one that does not.
#include <fmt/format.h>

#include "harness/engines/episodes.hpp"
#include "harness/places.hpp"

namespace convoke::harness {
namespace {

Trial doing(Trial trial, const Plan& receiving, const Misdeed& misdeed) {
    trial.receiving = &receiving;
    trial.misdeed = misdeed;
    return trial;
}

}  // namespace

std::vector<std::pair<std::string, Misdeed>> misdeeds_against(const Plan& plan, const Target& target) {
    std::vector<std::pair<std::string, Misdeed>> misdeeds;
    const RegisterSet& preserved = plan.facts.preserved;
    for (unsigned number = 0; number < 32; ++number) {
        const std::uint32_t bit = 1U << number;
        if ((preserved.integer & bit) != 0) {
            misdeeds.push_back({fmt::format("integer register {}", number), {.spoiled = {.integer = bit}}});
        }
        if ((preserved.vector & bit) != 0) {
            misdeeds.push_back({fmt::format("vector register {}", number), {.spoiled = {.vector = bit}}});
        }
    }
    const int slot = target.architecture == Architecture::arm64 ? 16 : static_cast<int>(target.pointer_size());
    misdeeds.push_back({"popping too much", {.stack_drift = slot}});
    misdeeds.push_back({"popping far too much", {.stack_drift = 128}});
    misdeeds.push_back({"popping too little", {.stack_drift = -std::max(slot, static_cast<int>(plan.callee_pops))}});
    Misdeed all{.stack_drift = 2 * slot, .spoiled = preserved};
    if (is_x86(target)) {
        misdeeds.push_back({"the direction flag", {.sets_direction = true}});
        all.sets_direction = true;
        // The probe holds two floats at most, and MMX values hide the x87 stack.
        const auto is_in_mmx = [](const Value& value) { return value.piece_storage[0].reg.bank == Bank::mmx; };
        if (x87_count(plan) < 2 && !is_in_mmx(plan.result) && std::ranges::none_of(plan.params, is_in_mmx)) {
            misdeeds.push_back({"a float too many", {.x87_drift = 1}});
            all.x87_drift = 1;
        }
    }
    misdeeds.emplace_back("everything at once", all);
    return misdeeds;
}

void add_guard(Story& story, const Form& form, const Misdeed& misdeed) {
    const Scene scene = scene_of(story.subject, form.sending);
    const bool is_own = form.signature.custom == nullptr;
    story.begin("guarded call", "in " + form.name, make(story, form), scene);
    if (is_own) story.add("to the compiled callee", story.call(), manner_guarded);
    story.add("to a probe that offends", doing(story.call(form.receiving), form.receiving, misdeed), manner_guarded);
    story.add("to the probe", story.call(form.receiving), manner_guarded);
    story.finish();

    if (!form.has_callbacks) return;
    story.begin("guard", "in " + form.name, make(story, form, CallbackOrder{form_guard, Program::receiver, 0}), scene);
    story.add("around a probe that offends", doing(story.callback(form), form.receiving, misdeed));
    story.add("around the probe", doing(is_own ? story.callback() : story.callback(form), form.receiving, {}));
    story.finish();
}

void add_guards(Story& story) {
    const Form& form = story.keep(own_form(story.subject));
    auto misdeeds = misdeeds_against(form.receiving, story.platform.target);
    // Few signatures return a float on the x87 stack, so this does not wait for its turn.
    if (x87_count(form.receiving) != 0 && story.variant % 2 == 0) misdeeds = {{"a float too few", {.x87_drift = -1}}};
    const auto& [name, misdeed] = misdeeds[story.variant % misdeeds.size()];
    add_guard(story, form, misdeed);
    story.tried.emplace_back("guard, silent");
    story.tried.push_back("guard against " + name);
}

}  // namespace convoke::harness
