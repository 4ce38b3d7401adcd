#include "commands/printf/printf.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <set>

#include "common/input_error.hpp"
#include "compare/remarks.hpp"

namespace convoke {
namespace {

using fmt::format;

/// Windows spells its own types in capitals. Code that passes a `DWORD` is not meant for other systems.
bool passes_windows_type(const Declaration& caller, ValueId argument) {
    if (caller.target.system != System::windows || !argument) return false;
    return std::ranges::none_of(rank_of(caller.params[argument.index].type), llvm::isLower);
}

/// It works here. Types that agree by their names alone agree on every target, and others may not.
bool is_in_doubt(const Declaration& caller, const CheckedConversion& conversion) {
    if (conversion.fit != Fit::right || !conversion.argument) return !conversion.is_wrong();
    if (conversion.type.starts_with("void") || conversion.letter == 'Z') return false;
    return rank_of(caller.params[conversion.argument.index].type) != rank_of(conversion.argument_type());
}

/// Fills in `breaks_on`. Returns the targets that could not be tried.
std::vector<std::string_view> try_elsewhere(const FormatCall& call, FormatReport& here) {
    const Declaration& caller = here.diff.caller.function;
    const auto is_doubted = [&](const CheckedConversion& conversion) { return is_in_doubt(caller, conversion); };
    if (std::ranges::none_of(here.conversions, is_doubted)) return {};

    std::vector<std::string_view> untried;
    for (const Target& target : targets) {
        const bool is_microsofts = here.dialect.has_buffer_sizes || here.dialect.has_positions;
        if (target.name == caller.target.name || (is_microsofts && target.system != System::windows)) continue;
        std::vector<CheckedConversion> elsewhere;
        try {
            elsewhere = run_format(call, target).conversions;
        } catch (const InputError&) {
            untried.push_back(target.name);
        }
        // A format that one library cuts up differently from another says nothing about types.
        if (elsewhere.size() != here.conversions.size()) continue;
        for (auto [conversion, there] : llvm::zip(here.conversions, elsewhere)) {
            if (!there.is_wrong() || there.fit == Fit::shifted || there.fit == Fit::invalid) continue;
            if (conversion.is_extension && library_of(target) != here.dialect.library) continue;
            if (target.system != System::windows && passes_windows_type(caller, conversion.argument)) continue;
            if (is_doubted(conversion)) conversion.breaks_on.emplace_back(target.name);
        }
    }
    return untried;
}

/// `arg2 (size_t)`.
std::string name_with_type(const Call& caller, ValueId argument) {
    const Parameter& parameter = caller.function.params[argument.index];
    return format("{} ({}{})", label_of(caller, argument), parameter.type,
                  parameter.promoted_from.empty() ? "" : ", promoted from " + parameter.promoted_from);
}

std::string describe(const Diff& diff, const CheckedConversion& conversion) {
    if (conversion.fit == Fit::invalid) return conversion.fault;
    const Architecture architecture = diff.caller.function.target.architecture;
    const Reading& reading = diff.comparison.params[conversion.reader.index];
    const std::string received = describe_received(diff, reading);
    const std::string reads =
        format("reads {} from {}", conversion.argument_type(), places_read(reading, architecture));
    if (conversion.fit == Fit::missing) return format("{} and gets {}: no argument is passed for it", reads, received);

    // One that takes a member of a struct may have no argument of its own.
    const ValueId source = reading.transfers.front().source;
    const ValueId argument = conversion.argument ? conversion.argument : source;
    const Value& sent = value_of(diff.caller.plan, argument);
    const std::string name = name_with_type(diff.caller, argument);
    const bool is_whole = conversion.argument && received == label_of(diff.caller, argument);
    const std::string_view verb = conversion.use == Use::store ? "writes" : "reads";
    switch (conversion.fit) {
    case Fit::wrong:
        if (is_whole) {
            return format("{}, which holds {}, and {}", reads, name,
                          conversion.use != Use::value ? "takes its bits for an address" : "misreads its bits");
        }
        if (source == argument && sent.is_indirect()) {
            return format("{} and gets {}{}; {} goes by address", reads, received,
                          conversion.use == Use::load ? ", so it prints that object's raw bytes" : "", name);
        }
        return format("{} and gets {}; {} has {} bytes and is passed {}", reads, received, name, sent.type->size,
                      whereabouts(sent, architecture));
    case Fit::shifted:
        return format("{} and gets {}: an earlier conversion is out of step, and {} is {}", reads, received, name,
                      whereabouts(sent, architecture));
    case Fit::not_pointer:
        return format("{}, which holds {}, and {} at that number as if it were an address", reads, name, verb);
    case Fit::pointee:
        return format("{} {} {} where {} points", verb,
                      conversion.type == "char" || conversion.type == "wchar_t" ? "characters of type" : "one",
                      conversion.type, name);
    case Fit::read_only: return format("writes through {}, which points to const", name);
    default:
        return format("{} and gets {}", reads,
                      is_whole ? name : format("{} ({})", received, type_of(diff.caller, source)));
    }
}

std::string fix_for(const FormatReport& report, const CheckedConversion& conversion) {
    if (conversion.fit == Fit::missing)
        return format("Pass an argument of type {}, or remove the conversion.", conversion.argument_type());
    if (conversion.fit == Fit::right || conversion.fit == Fit::shifted) return {};
    const bool has_own_fix = !conversion.fix.empty() && !conversion.type.empty();
    return has_own_fix || !conversion.argument ? conversion.fix : suggest_conversion(report, conversion);
}

void remark_on_conversion(FormatReport& report, std::size_t index) {
    Diff& diff = report.diff;
    CheckedConversion& conversion = report.conversions[index];
    const std::string& text = conversion.text;
    const bool is_star = conversion.letter == '*';
    if (!conversion.breaks_on.empty()) conversion.fit = Fit::lucky;
    if (is_star) conversion.message = report.dialect.is_scanf ? "for the buffer's size, it " : "for its *, it ";
    conversion.message += describe(diff, conversion);
    conversion.fix = fix_for(report, conversion);
    if (!conversion.fix.empty()) diff.fixes.push_back(conversion.fix);
    if (!conversion.is_wrong() && !conversion.condition.empty()) conversion.fit = Fit::undecided;

    const bool is_clause = conversion.fit == Fit::invalid || is_star;
    Difference remark{.value = text,
                      .message = format("{}{} {}", text, is_clause ? ":" : "", conversion.message),
                      .caller_value = conversion.argument,
                      .callee_value = conversion.reader,
                      .conversion = index};
    if (conversion.is_wrong()) {
        diff.mismatches.push_back(std::move(remark));
    } else if (conversion.fit == Fit::lucky) {
        remark.message += conversion.breaks_on.empty() ? "; that works by luck, since C leaves it undefined"
                                                       : format("; that works here by luck, and breaks on {}",
                                                                fmt::join(conversion.breaks_on, ", "));
        diff.notes.push_back(std::move(remark));
    }
    std::string note = conversion.condition.empty() ? conversion.caveat : conversion.condition;
    if (note.empty() && conversion.is_extension && !conversion.is_wrong())
        note = text + " is not standard C in this meaning: other C libraries lack it or read it differently";
    if (!note.empty() && conversion.fit != Fit::invalid) diff.notes.push_back({text, note});
}

void remark_on_arguments(FormatReport& report) {
    Diff& diff = report.diff;
    const Signature& passed = diff.caller.function.signature;
    const std::size_t read_count = diff.callee.plan.params.size();
    std::set<std::optional<std::size_t>> taken;
    for (const Conversion& conversion : report.conversions) taken.insert(conversion.slot);

    for (std::size_t slot = 0; passed.named_count + slot < read_count; ++slot) {
        if (taken.contains(slot)) continue;
        const std::string number = format("%{}$", slot + 1);
        diff.mismatches.push_back(
            {number,
             format("no conversion takes {}, so the library cannot know where the arguments after it are", number),
             "Use every number up to the highest."});
    }
    for (std::size_t index = passed.named_count; index < passed.params.size(); ++index) {
        const ValueId id = parameter_id(index);
        const std::string name = name_with_type(diff.caller, id);
        const auto note = [&](const std::string& message) {
            diff.notes.push_back({.value = label_of(diff.caller, id), .message = message, .caller_value = id});
        };
        const ClassTraits traits = passed.params[index]->traits;
        if (traits.nontrivial_copy || traits.nontrivial_move || traits.nontrivial_destructor) {
            note("Clang refuses to pass " + name +
                 " through '...', and GCC warns only with -Wformat or -Wconditionally-supported");
        }
        if (!taken.contains(index - passed.named_count) && index >= read_count)
            note(format("no conversion takes {}; a surplus argument is harmless", name));
    }
}

}  // namespace

FormatReport check_format(const FormatCall& call, const Target& target) {
    FormatReport report = run_format(call, target);
    const std::vector<std::string_view> untried = try_elsewhere(call, report);
    for (std::size_t index = 0; index < report.conversions.size(); ++index) remark_on_conversion(report, index);
    remark_on_arguments(report);
    if (!untried.empty()) {
        report.diff.notes.push_back(
            {"targets",
             format("the types could not be read for {}, so the call was not tried there", fmt::join(untried, ", "))});
    }
    // What holds for several conversions is said once.
    std::set<std::string> said;
    const auto is_repeat = [&](const std::string& sentence) { return !said.insert(sentence).second; };
    std::erase_if(report.diff.notes,
                  [&](const Difference& note) { return !note.conversion && is_repeat(note.message); });
    std::erase_if(report.diff.fixes, is_repeat);
    return report;
}

}  // namespace convoke
