#include "report/picture/steps.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "declaration/places.hpp"
#include "report/machine.hpp"
#include "report/text.hpp"

namespace convoke {
namespace {

constexpr std::size_t most_sentences = 12;

std::string as_sentence(std::string phrase) {
    const bool starts_with_a_name = phrase.starts_with("va_");
    if (!phrase.empty() && !starts_with_a_name) phrase.front() = static_cast<char>(std::toupper(phrase.front()));
    return phrase.empty() ? phrase : phrase + ".";
}

class StepWriter {
public:
    StepWriter(const Diagram& caller, const Diagram& callee)
        : caller_(caller),
          callee_(callee),
          machine_(machine_of(caller.call.function.target)),
          stack_pointer_(reserved_bytes(caller.call)) {
        timeline_.placed.resize(caller.values.size());
    }

    Timeline write() {
        add(Side::nobody, Moment::link, "The whole call", {"Everything at once. Step on to see it happen in order."});
        place_arguments();
        if (caller_.call.plan.facts.is_native && callee_.call.plan.facts.is_native) {
            enter();
            read_arguments();
            place_result();
            leave();
            clean_up();
        } else {
            add(Side::caller, Moment::call, "Call", {"The runtime passes managed values where it chooses."});
            place_result();
        }
        return std::move(timeline_);
    }

private:
    std::size_t add(Side actor, Moment moment, std::string title, std::vector<std::string> sentences,
                    std::string code = {}) {
        std::erase(sentences, "");
        timeline_.steps.push_back(
            {actor, moment, std::move(title), std::move(sentences), std::move(code), stack_pointer_, frame_pointer_});
        return timeline_.steps.size() - 1;
    }

    static std::vector<std::string> sentences_on(const ShownValue& shown, const Call& call) {
        std::vector<std::string> sentences = {as_sentence(reason_of(shown.value.rule))};
        for (std::string& remark : remarks_on(shown, call)) sentences.push_back(as_sentence(std::move(remark)));
        return sentences;
    }

    void place(const Box& box) {
        if (box.role == Box::Role::elided) add(Side::caller, Moment::arguments, "Place more arguments", {});
        if (box.role != Box::Role::value) return;
        std::size_t& step = timeline_.placed[box.value];
        if (step == 0) {
            const ShownValue& shown = caller_.values[box.value];
            const bool pushes = box.stack && machine_.pushes_arguments();
            step = add(
                Side::caller, Moment::arguments,
                fmt::format("{} {}: {}", pushes ? "Push" : "Place", shown.name, summarise_places(shown, caller_.call)),
                sentences_on(shown, caller_.call));
        }
        // A value of several rows is pushed in one step.
        if (step + 1 == timeline_.steps.size()) timeline_.steps[step].stack_pointer = stack_pointer_;
    }

    void make_room() {
        const std::uint32_t shadow = caller_.call.plan.facts.shadow_space;
        const std::int64_t bytes = std::exchange(stack_pointer_, 0);
        if (bytes == 0) return;
        timeline_.reserved = add(
            Side::caller, Moment::arguments, fmt::format("Reserve {} bytes", bytes),
            {shadow > 0 ? fmt::format("The lowest {} are shadow space, which the callee may use freely.", shadow) : "",
             "Compilers often do this once, in the caller's own prologue."},
            machine_.move_stack(-bytes));
    }

    void place_arguments() {
        std::vector<const Box*> boxes;
        boxes.reserve(caller_.registers.size() + caller_.stack.size());
        for (const Box& box : caller_.registers) boxes.push_back(&box);
        if (machine_.pushes_arguments()) {
            for (const Box& box : caller_.stack) {
                stack_pointer_ = std::max<std::int64_t>(*box.stack, 0);
                place(box);
            }
        } else {
            make_room();
            std::transform(caller_.stack.rbegin(), caller_.stack.rend(), std::back_inserter(boxes),
                           [](const Box& box) { return &box; });
            // In order of declaration, after a hidden result pointer. What is elided follows its neighbour.
            std::vector<std::pair<std::size_t, const Box*>> order;
            for (const Box* box : boxes) {
                const bool is_value = box->role == Box::Role::value || order.empty();
                order.emplace_back(is_value ? (box->value + 1) % caller_.values.size() : order.back().first, box);
            }
            std::ranges::stable_sort(order, {}, [](const auto& entry) { return entry.first; });
            std::ranges::transform(order, boxes.begin(), [](const auto& entry) { return entry.second; });
        }
        for (const Box* box : boxes) place(*box);
        if (const auto& constant = caller_.call.plan.constant) {
            timeline_.constant = add(Side::caller, Moment::arguments,
                                     fmt::format("Set {} to {}", constant_name(caller_.call), constant->value),
                                     {as_sentence(reason_of(constant->rule))});
        }
    }

    /// Only a custom convention passes a value there.
    [[nodiscard]] std::string warn_of_frame_pointer() const {
        for (const ShownValue& shown : callee_.values) {
            for (const Piece& piece : shown.value.pieces()) {
                if (!piece.reg || register_name(piece.reg, machine_.architecture) != machine_.frame_pointer) continue;
                return fmt::format(
                    "Here {} travels in {}, so a real callee keeps no such frame, or uses the saved copy.", shown.name,
                    machine_.frame_pointer);
            }
        }
        return {};
    }

    void enter() {
        const Call& call = caller_.call;
        const bool pushes_return = machine_.link_register.empty();
        if (pushes_return) stack_pointer_ -= machine_.word;
        add(Side::caller, Moment::call, "Call",
            {pushes_return
                 ? "The instruction pushes the return address and jumps."
                 : fmt::format("The instruction puts the return address in {} and jumps.", machine_.link_register),
             call.function.virtual_slot ? fmt::format("A virtual call takes the address from slot {} of the vtable.",
                                                      *call.function.virtual_slot)
                                        : ""},
            fmt::format("{} {}", machine_.call, call.symbol.empty() ? call.function.name : call.symbol));

        stack_pointer_ = -2 * std::int64_t{machine_.word};
        frame_pointer_ = machine_.frame_offset;
        add(Side::callee, Moment::body, "Prologue",
            {fmt::format(
                 "The callee saves the caller's {0} and points {0} at its own frame. The saved values form a chain, "
                 "from frame to frame, that a debugger can walk.",
                 machine_.frame_pointer),
             as_sentence(std::string(machine_.caveat)), warn_of_frame_pointer()},
            std::string(machine_.prologue));
    }

    void read_arguments() {
        const Architecture architecture = callee_.call.function.target.architecture;
        std::vector<std::string> sentences;
        for (const ShownValue& shown : callee_.values) {
            if (shown.is_result() || shown.value.pieces().empty()) continue;
            if (sentences.size() == most_sentences) {
                sentences.emplace_back("And so on.");
                break;
            }
            std::vector<std::string> places;
            for (const Piece& piece : shown.value.pieces()) {
                places.push_back(piece.reg ? register_name(piece.reg, architecture)
                                           : machine_.frame_address(piece.stack));
            }
            sentences.push_back(
                fmt::format("{}{}: {}", shown.value.is_indirect() ? "&" : "", shown.name, fmt::join(places, ", ")));
        }
        if (sentences.empty()) sentences.emplace_back("There are none.");
        add(Side::callee, Moment::body, "Read the arguments", std::move(sentences));
    }

    void place_result() {
        const ShownValue& result = callee_.values.back();
        const std::string title = result.value.mode == Mode::ignored ? "No result"
                                  : result.value.is_indirect()
                                      ? "Store the result at its address"
                                      : "Place the result: " + summarise_places(result, callee_.call);
        add(Side::callee, Moment::result, title, sentences_on(result, callee_.call));
    }

    void leave() {
        const std::uint32_t pops = callee_.call.plan.callee_pops;
        stack_pointer_ = machine_.link_register.empty() ? -std::int64_t{machine_.word} : 0;
        frame_pointer_.reset();
        add(Side::callee, Moment::ret, "Epilogue",
            {fmt::format("The callee gives back {}, and every other preserved register that it has used.",
                         machine_.frame_pointer)},
            std::string(machine_.epilogue));

        stack_pointer_ = pops;
        add(Side::callee, Moment::ret, pops > 0 ? fmt::format("Return, popping {} bytes", pops) : "Return",
            {pops > 0 ? as_sentence(reason_of(callee_.call.plan.pop_rule)) : "The callee pops no arguments."},
            return_instruction(callee_.call));
    }

    void clean_up() {
        const Call& call = caller_.call;
        const std::uint32_t pops = caller_pops(call);
        stack_pointer_ += pops;
        const std::int64_t drift = stack_pointer_ - reserved_bytes(call);
        std::vector<std::string> sentences = {
            drift == 0 ? fmt::format("{} is back where it began.", machine_.stack_pointer)
                       : fmt::format("{} ends {} bytes {} where it began.", machine_.stack_pointer, std::abs(drift),
                                     drift < 0 ? "below" : "above")};
        for (const ShownValue& shown : caller_.values) {
            if (shown.value.destroyed_by == Side::caller && !shown.is_result() && sentences.size() < most_sentences) {
                sentences.push_back(fmt::format("The caller destroys {}.", shown.name));
            }
        }
        add(Side::caller, Moment::after, pops > 0 ? fmt::format("Clean up {} bytes", pops) : "Nothing to pop",
            std::move(sentences), pops > 0 ? machine_.move_stack(pops) : "");
    }

    const Diagram& caller_;
    const Diagram& callee_;
    Machine machine_;
    std::int64_t stack_pointer_;
    std::optional<std::int64_t> frame_pointer_;
    Timeline timeline_;
};

}  // namespace

std::size_t Timeline::at(Moment moment) const {
    auto step = std::ranges::upper_bound(steps, moment, {}, &Step::moment);
    if (step == steps.end() || std::prev(step)->moment == moment) --step;
    return static_cast<std::size_t>(step - steps.begin());
}

Timeline timeline_of(const Diagram& caller, const Diagram& callee) { return StepWriter(caller, callee).write(); }

}  // namespace convoke
