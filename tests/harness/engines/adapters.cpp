// Adapters, and custom conventions.
#include <fmt/format.h>

#include "harness/engines/episodes.hpp"
#include "harness/places.hpp"

namespace convoke::harness {
namespace {

/// The dialect that the variant picks, or else the next one that has the signature.
const Form* partner(Story& story, std::uint32_t bound) {
    const std::vector<Dialect> dialects = dialects_on(story.platform.target);
    for (std::size_t step = 0; step < dialects.size(); ++step) {
        const Dialect& dialect = dialects[(story.variant + step) % dialects.size()];
        if (auto form = form_in(dialect, story.subject, bound)) return &story.keep(std::move(*form));
    }
    return nullptr;
}

std::uint32_t some_to_bind(const Subject& subject, std::minstd_rand& random) {
    std::uint32_t bound = 0;
    for (std::size_t index = 0; index < subject.params.size(); ++index) {
        if (!has_lifetime(*subject.params[index].type) && random() % 3 == 0) bound |= 1U << index;
    }
    return bound;
}

std::minstd_rand random_for(const Story& story) {
    std::seed_seq seed{story.variant};
    return std::minstd_rand(seed);
}

}  // namespace

void add_adapter(Story& story, const Form& from, const Form& to, bool reaches_probe) {
    if (!reaches_probe && !story.trusts_compiler) return;
    const Subject& subject = story.subject;
    Script setup;
    Describer describer(subject, setup);
    PlanOrder order{};
    describer.plan(from, order);
    order.plan = 1;
    describer.plan(to, order);
    // The adapter must have its own copy of each bound value.
    if (from.bound != 0) setup.write(ENGINE_ROWS, subject.given);
    write_struct(setup, ENGINE_ORDER,
                 CallbackOrder{form_adapter, reaches_probe ? Program::receiver : story.callee, from.bound});
    give(setup, order_callback);
    if (from.bound != 0) setup.write(ENGINE_ROWS, junk(subject.given.size()));

    const std::string binding = from.bound != 0 ? fmt::format(", binding parameters {:#b}", from.bound) : "";
    const bool is_custom = from.signature.custom != nullptr || to.signature.custom != nullptr;
    story.begin(is_custom ? "custom adapter" : "adapter", fmt::format("from {} to {}{}", from.name, to.name, binding),
                setup, scene_of(subject, to.sending));
    const auto add = [&](const char* caller, Trial trial) {
        if (reaches_probe) trial.receiving = &to.receiving;
        story.add(fmt::format("between {} and {}", caller, reaches_probe ? "the probe" : "the compiled callee"), trial);
    };
    add("the probe", story.callback(from));
    if (from.sending.params.data() == subject.call.plan.params.data()) add("the compiled caller", story.callback());
    story.finish();
}

void add_adapters(Story& story) {
    const Form& own = story.keep(own_form(story.subject));
    if (const Form* other = partner(story, 0)) {
        add_adapter(story, *other, own, false);
        add_adapter(story, own, *other, true);
        story.tried.push_back("adapters to and from " + other->name);
    }
    std::minstd_rand random = random_for(story);
    const std::uint32_t bound = some_to_bind(story.subject, random);
    if (const Form* other = bound != 0 ? partner(story, bound) : nullptr) {
        add_adapter(story, *other, own, random() % 2 == 0);
        story.tried.emplace_back("adapter with bound arguments");
    }
}

void add_custom(Story& story) {
    std::minstd_rand random = random_for(story);
    std::optional<Form> made = custom_form(story.platform.target, story.subject, random);
    if (!made) return;
    made->name = describe_places(*made);
    const Form& form = story.keep(std::move(*made));
    story.begin("custom plan", form.name,
                make(story, form, form.has_callbacks ? std::optional(CallbackOrder{}) : std::nullopt),
                scene_of(story.subject, form.sending));
    story.add("calling the probe", story.call(form.receiving));
    story.add("as a batch", story.call(form.receiving), manner_batch);
    if (form.has_callbacks) story.add("called back by the probe", story.callback(form));
    story.finish();

    const Form& own = story.keep(own_form(story.subject));
    if (form.has_callbacks) add_adapter(story, form, own, true);
    add_adapter(story, own, form, true);
    const auto misdeeds = misdeeds_against(form.receiving, story.platform.target);
    add_guard(story, form, misdeeds[random() % misdeeds.size()].second);
    story.tried.emplace_back("custom convention");
}

}  // namespace convoke::harness
