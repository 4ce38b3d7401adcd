#include "commands/printf/printf.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>

#include <set>

#include "commands/printf/format_run.hpp"
#include "common/input_error.hpp"
#include "compare/remarks.hpp"

namespace convoke {
namespace {

using fmt::format;
using Outcome = FormatRun::Outcome;

/// What the other targets make of the conversions that work here.
struct Elsewhere {
    /// For each conversion.
    std::vector<std::vector<std::string>> breaks_on;
    std::vector<std::string_view> untried{};
};

/// Windows spells its own types in capitals. Code that passes a `DWORD` is not meant for other systems.
bool passes_windows_type(const Declaration& caller, const Outcome& outcome) {
    if (caller.target.system != System::windows || !outcome.argument) return false;
    return std::ranges::none_of(rank_of(caller.params[outcome.argument.index].type), llvm::isLower);
}

Elsewhere try_elsewhere(const FormatCall& call, const FormatRun& here) {
    Elsewhere elsewhere{.breaks_on = std::vector<std::vector<std::string>>(here.outcomes.size())};
    const auto is_in_doubt = [](const Outcome& outcome) { return !outcome.is_wrong() && !outcome.is_portable; };
    if (std::ranges::none_of(here.outcomes, is_in_doubt)) return elsewhere;

    const Target& home = here.diff.caller.function.target;
    for (const Target& target : targets) {
        const bool is_microsofts = here.dialect.has_buffer_sizes || here.dialect.has_positions;
        if (target.name == home.name || (is_microsofts && target.system != System::windows)) continue;
        std::vector<Outcome> there;
        try {
            there = run_format(call, target).outcomes;
        } catch (const InputError&) {
            elsewhere.untried.push_back(target.name);
        }
        // A format that one library cuts up differently from another says nothing about types.
        if (there.size() != here.outcomes.size()) continue;
        for (std::size_t index = 0; index < there.size(); ++index) {
            const Outcome& outcome = here.outcomes[index];
            if (!is_in_doubt(outcome) || !there[index].is_wrong()) continue;
            if (outcome.conversion.is_extension && library_of(target) != here.dialect.library) continue;
            if (target.system != System::windows && passes_windows_type(here.diff.caller.function, outcome)) continue;
            if (there[index].trouble == Trouble::shifted || there[index].trouble == Trouble::invalid) continue;
            elsewhere.breaks_on[index].emplace_back(target.name);
        }
    }
    return elsewhere;
}

class Reporter {
public:
    explicit Reporter(FormatRun run) : run_(std::move(run)), architecture_(caller().function.target.architecture) {}

    FormatReport run(const FormatCall& call) {
        Elsewhere elsewhere = try_elsewhere(call, run_);
        std::vector<ConversionReport> conversions;
        for (std::size_t index = 0; index < run_.outcomes.size(); ++index) {
            conversions.push_back(report(run_.outcomes[index], std::move(elsewhere.breaks_on[index])));
            remark_on(index, conversions.back());
        }
        remark_on_arguments();
        if (!elsewhere.untried.empty()) {
            note("targets", format("the types could not be read for {}, so the call was not tried there",
                                   fmt::join(elsewhere.untried, ", ")));
        }
        return {run_.function, run_.format, std::string(name_of(run_.dialect.library)), std::move(run_.diff),
                std::move(conversions)};
    }

private:
    [[nodiscard]] const Call& caller() const { return run_.diff.caller; }

    void note(std::string value, std::string message, ValueId argument = {}) {
        if (!noted_.insert(message).second) return;
        run_.diff.notes.push_back({std::move(value), std::move(message), {}, Moment::arguments, argument});
    }

    /// `arg2 (size_t)`.
    [[nodiscard]] std::string name(ValueId argument) const {
        const Parameter& parameter = caller().function.params[argument.index];
        return format("{} ({}{})", label_of(caller(), argument), parameter.type,
                      parameter.promoted_from.empty() ? "" : ", promoted from " + parameter.promoted_from);
    }

    [[nodiscard]] std::string describe_type_trouble(const Outcome& outcome, const std::string& reads) const {
        const Value& sent = value_of(caller().plan, outcome.argument);
        const Reading& reading = run_.diff.comparison.params[outcome.reader.index];
        const std::string received = describe_received(run_.diff, reading);
        const bool follows = outcome.conversion.use != Use::value;
        if (received == label_of(caller(), outcome.argument)) {
            return format("{}, which holds {}{}", reads, name(outcome.argument),
                          follows ? ", and takes its bits for an address" : ", and misreads its bits");
        }
        const bool is_own = reading.transfers.front().source == outcome.argument;
        if (is_own && sent.is_indirect()) {
            return format("{} and gets {}{}; {} goes by address", reads, received,
                          outcome.conversion.use == Use::load ? ", so it prints that object's raw bytes" : "",
                          name(outcome.argument));
        }
        return format("{} and gets {}; {} has {} bytes and is passed {}", reads, received, name(outcome.argument),
                      sent.type->size, whereabouts(sent, architecture_));
    }

    [[nodiscard]] std::string describe(const Outcome& outcome) const {
        const Conversion& conversion = outcome.conversion;
        if (outcome.trouble == Trouble::invalid) return conversion.fault;
        const Reading& reading = run_.diff.comparison.params[outcome.reader.index];
        const std::string received = describe_received(run_.diff, reading);
        const std::string reads =
            format("reads {} from {}", expected_type(conversion), places_read(reading, architecture_));
        const std::string_view verb = conversion.use == Use::store ? "writes" : "reads";
        switch (outcome.trouble) {
        case Trouble::missing: return format("{} and gets {}: no argument is passed for it", reads, received);
        case Trouble::type: return describe_type_trouble(outcome, reads);
        case Trouble::shifted:
            return format("{} and gets {}: an earlier conversion is out of step, and {} is {}", reads, received,
                          name(outcome.argument),
                          whereabouts(value_of(caller().plan, outcome.argument), architecture_));
        case Trouble::not_pointer:
            return format("{}, which holds {}, and {} at that number as if it were an address", reads,
                          name(outcome.argument), verb);
        case Trouble::pointee:
            return format("{} {} where {} points", verb, describe_target(outcome), name(outcome.argument));
        case Trouble::read_only: return format("writes through {}, which points to const", name(outcome.argument));
        default: break;
        }
        const bool is_whole = outcome.argument && received == label_of(caller(), outcome.argument);
        const ValueId source = reading.transfers.front().source;
        return format("{} and gets {}", reads,
                      is_whole ? name(source) : format("{} ({})", received, type_of(caller(), source)));
    }

    [[nodiscard]] static std::string describe_target(const Outcome& outcome) {
        const Conversion& conversion = outcome.conversion;
        const bool is_text = conversion.type == "char" || conversion.type == "wchar_t";
        return format("{} {}", is_text ? "characters of type" : "one", conversion.type);
    }

    [[nodiscard]] std::string fix(const Outcome& outcome) const {
        const Conversion& conversion = outcome.conversion;
        if (outcome.trouble == Trouble::missing) {
            return format("Pass an argument of type {}, or remove the conversion.", expected_type(conversion));
        }
        if (outcome.trouble == Trouble::shifted) return {};
        const bool is_unknown_letter = conversion.type.empty();
        if (!conversion.fix.empty() && !(is_unknown_letter && outcome.argument)) return conversion.fix;
        return outcome.argument ? suggest_conversion(run_, outcome) : "";
    }

    [[nodiscard]] ConversionReport report(const Outcome& outcome, std::vector<std::string> breaks_on) const {
        const Conversion& conversion = outcome.conversion;
        ConversionReport report{.text = run_.format.substr(conversion.position, conversion.length),
                                .position = conversion.position,
                                .is_star = conversion.letter == '*',
                                .expects = outcome.reader ? expected_type(conversion) : "",
                                .reader = outcome.reader,
                                .argument = outcome.argument,
                                .message = describe(outcome),
                                .breaks_on = std::move(breaks_on)};
        if (report.is_star) {
            report.message = (run_.dialect.is_scanf ? "for the buffer's size, it " : "for its *, it ") + report.message;
        }
        if (outcome.is_wrong()) {
            report.verdict = FormatVerdict::wrong;
        } else if (outcome.trouble == Trouble::luck || !report.breaks_on.empty()) {
            report.verdict = FormatVerdict::lucky;
        }
        if (report.verdict != FormatVerdict::right) report.fix = fix(outcome);
        if (!outcome.is_wrong() && !conversion.condition.empty()) report.verdict = FormatVerdict::undecided;
        return report;
    }

    void remark_on(std::size_t index, const ConversionReport& report) {
        const Outcome& outcome = run_.outcomes[index];
        const Conversion& conversion = outcome.conversion;
        const bool is_clause = outcome.trouble == Trouble::invalid || conversion.letter == '*';
        Remark remark{report.text,
                      format("{}{} {}", report.text, is_clause ? ":" : "", report.message),
                      {},
                      Moment::arguments,
                      report.argument,
                      report.reader,
                      index};
        if (report.verdict == FormatVerdict::wrong) {
            run_.diff.mismatches.push_back(std::move(remark));
        } else if (report.verdict == FormatVerdict::lucky) {
            remark.message += report.breaks_on.empty() ? "; that works by luck, since C leaves it undefined"
                                                       : format("; that works here by luck, and breaks on {}",
                                                                fmt::join(report.breaks_on, ", "));
            run_.diff.notes.push_back(std::move(remark));
        }
        if (!report.fix.empty() && noted_.insert(report.fix).second) run_.diff.fixes.push_back(report.fix);
        if (outcome.trouble == Trouble::invalid) return;
        if (!conversion.condition.empty()) {
            note(report.text, conversion.condition);
        } else if (!conversion.caveat.empty()) {
            note(report.text, conversion.caveat);
        } else if (conversion.is_extension && !outcome.is_wrong()) {
            note(report.text, format("{} is not standard C in this meaning: other C libraries lack it or read it "
                                     "differently",
                                     report.text));
        }
    }

    void remark_on_arguments() {
        const Declaration& function = caller().function;
        const std::uint32_t named = function.signature.named_count;
        for (const std::uint32_t slot : run_.skipped) {
            run_.diff.mismatches.push_back(
                {format("%{}$", slot + 1),
                 format("no conversion takes %{}$, so the library cannot know where the arguments after it are",
                        slot + 1),
                 "Use every number up to the highest."});
        }
        std::vector<bool> is_taken(function.params.size());
        for (const Outcome& outcome : run_.outcomes) {
            if (outcome.argument) is_taken[outcome.argument.index] = true;
        }
        for (std::size_t index = named; index < function.params.size(); ++index) {
            const ValueId id = parameter_id(index);
            const ClassTraits traits = function.signature.params[index]->traits;
            if (traits.nontrivial_copy || traits.nontrivial_move || traits.nontrivial_destructor) {
                note(label_of(caller(), id),
                     format("Clang refuses to pass {} through '...', and GCC warns only with "
                            "-Wformat or -Wconditionally-supported",
                            name(id)),
                     id);
            }
            if (!is_taken[index] && index >= run_.diff.callee.plan.params.size()) {
                note(label_of(caller(), id), format("no conversion takes {}; a surplus argument is harmless", name(id)),
                     id);
            }
        }
    }

    FormatRun run_;
    Architecture architecture_;
    std::set<std::string> noted_;
};

}  // namespace

FormatReport check_format(const FormatCall& call, const Target& target) {
    return Reporter(run_format(call, target)).run(call);
}

}  // namespace convoke
