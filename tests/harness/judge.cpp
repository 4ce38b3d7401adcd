#include <algorithm>

#include "harness/layout.hpp"
#include "harness/trial.hpp"
#include "lower/rules.hpp"

namespace convoke::harness {
namespace {

/// What plan.hpp promises of any value. The trials rely on it.
std::string check_form(const Plan& plan, const Value& value, const Datum& datum) {
    if (value.rule == Rule::none) return "a value has no rule";
    if (value.is_indirect() && value.piece_count == 0) return "an address has no place";
    if (value.mode == Mode::ignored && value.piece_count != 0) return "an ignored value has a place";
    if (!std::ranges::is_sorted(value.pieces(), {}, &Piece::offset)) return "pieces are out of order";
    for (const Piece& piece : value.pieces()) {
        if (!value.is_indirect() && piece.offset + piece.size > datum.type->size)
            return "a piece reaches past its value";
        if (!piece.reg && piece.stack + piece.size > plan.stack_bytes) return "a piece lies above stack_bytes";
        if (piece.reg && piece.reg.bank != Bank::x87 && piece.size > piece.reg.width)
            return "a piece overfills its register";
    }
    return {};
}

std::string check_form(const Subject& subject) {
    if (!subject.call.is_lowered()) return "refused: " + subject.call.function.error;
    const Plan& plan = subject.call.plan;
    if (plan.stack_align == 0) return "the stack has no alignment";
    std::string fault = check_form(plan, plan.result, subject.result);
    for (std::size_t index = 0; fault.empty() && index < plan.params.size(); ++index) {
        fault = check_form(plan, plan.params[index], subject.params[index]);
    }
    return fault;
}

}  // namespace

std::vector<std::string> try_all(const Program& program, const Batch& batch, std::span<const std::size_t> indices,
                                 Trial (*trial)(const Batch&, std::size_t)) {
    std::vector<Script> scripts;
    for (const std::size_t index : indices) scripts.push_back(trial(batch, index).script());
    const std::vector<Bytes> reports = program.run(scripts);
    std::vector<std::string> faults(batch.subjects.size());
    for (std::size_t place = 0; place < indices.size(); ++place) {
        const bool is_whole = reports[place].size() == scripts[place].report_size;
        faults[indices[place]] = is_whole ? trial(batch, indices[place]).check(reports[place]) : "it crashes";
    }
    return faults;
}

std::vector<Verdict> judge_by_probe(const Batch& batch) {
    const Program program(batch);
    std::vector<Verdict> verdicts(batch.subjects.size());
    if (program.checks_layouts()) {
        const LayoutCheck layouts(batch);
        // One byte more, so that even a batch without records shows that the program runs.
        const Bytes kept = program.run({{plain_script(Program::layouts, layouts.kept_size() + 1)}}).front();
        if (kept.size() <= layouts.kept_size()) throw std::runtime_error("the program does not run");
        layouts.compare(kept, verdicts);
    }

    std::vector<std::size_t> sound;
    for (std::size_t index = 0; index < verdicts.size(); ++index) {
        std::string& fault = verdicts[index].other;
        if (fault.empty()) fault = check_form(batch.subjects[index]);
        if (fault.empty()) fault = program.check_symbol(batch.subjects[index]);
        if (fault.empty()) sound.push_back(index);
    }

    const auto as_caller = try_all(program, batch, sound, Trial::of_caller);
    const auto as_callee = try_all(program, batch, sound, Trial::of_callee);
    std::erase_if(sound, [&](std::size_t index) { return as_caller[index].empty() && as_callee[index].empty(); });
    const auto own = try_all(program, batch, sound, Trial::of_compiler);
    for (const std::size_t index : sound) {
        verdicts[index] = {as_caller[index], as_callee[index], "", !own[index].empty()};
    }
    return verdicts;
}

}  // namespace convoke::harness
