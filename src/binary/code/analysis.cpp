#include "binary/code/analysis.hpp"

#include "binary/code/runtime_names.hpp"

namespace convoke::binary {
namespace {

/// Each level holds a function's states, and a few kilobytes of our own stack.
constexpr unsigned max_depth = 48;

const Summary no_return{.evidence = {.never_returns = true}, .reads_ahead = true, .is_followed = true};

const Summary no_effect{.evidence = {.callee_pops = 0, .is_complete = true, .returns_x87 = false},
                        .stack_is_open = false,
                        .is_followed = true,
                        .is_balanced = true,
                        .changed = 0};

const Summary& helper_reading(unsigned registers) {
    static std::array<Summary, 5> helpers;
    Summary& helper = helpers.at(registers);
    if (helper.is_followed) return helper;
    helper = no_effect;
    helper.changed = ~Cells{0};
    for (std::uint8_t number = 0; number < static_cast<std::uint8_t>(registers); ++number)
        helper.evidence.reads.push_back({.reg = {Bank::integer, number, 4}});
    return helper;
}

}  // namespace

const Summary* Analysis::summary_at(std::uint64_t address, unsigned depth) {
    if (const auto found = summaries_.find(address); found != summaries_.end()) {
        // What was left out on the way from some caller may be at hand now.
        if (depth > 0 || (found->second && !found->second->is_partial))
            return found->second ? &*found->second : nullptr;
    } else if (depth > max_depth) {
        return nullptr;
    }
    std::optional<Summary>& summary = summaries_[address];
    summary.reset();
    Summary result = walk(*this, address, depth);
    if (depth == 0) result.is_partial = false;
    return &summary.emplace(std::move(result));
}

Callee Analysis::callee_at(std::uint64_t address, unsigned depth) {
    // The call may be meant for either of the two functions there.
    if (image_.empty_functions.contains(byte_address(address, machine_.architecture))) return {};
    const auto external = image_.externals.find(address);
    if (external != image_.externals.end()) return callee_for(external->second, depth);
    if (!image_.is_code(byte_address(address, machine_.architecture))) return {};
    const Summary* summary = summary_at(address, depth + 1);
    if (summary != nullptr && summary->thunk_of != nullptr) return callee_for(*summary->thunk_of, depth + 1);
    return {.summary = summary, .is_left_out = summary == nullptr};
}

Callee Analysis::callee_for(const Import& import, unsigned depth) {
    if (depth > max_depth) return {.import = &import, .is_left_out = true};
    if (import.address) return callee_at(*import.address, depth + 1);
    // Microsoft's x86-32 `__chkstk` moves the stack pointer itself.
    const bool is_probe = keeps_arguments(import.name) || (import.name == "__chkstk" && !machine_.callees_may_pop);
    if (is_probe) return {.summary = &no_effect, .import = &import};
    const Summary* summary = linker_(import, depth + 1);
    if (summary == nullptr && never_returns(import.name)) summary = &no_return;
    if (const unsigned registers = helper_registers(import.name); summary == nullptr && registers != 0)
        summary = &helper_reading(registers);
    return {.summary = summary, .import = &import, .is_foreign = true};
}

}  // namespace convoke::binary
