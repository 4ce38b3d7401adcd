#pragma once

#include <string>
#include <vector>

#include "compare/compare.hpp"
#include "declaration/call.hpp"

namespace convoke {

/// A finding in words.
struct Remark {
    /// What it is about: a parameter's name, `result`, `stack`, `al`, a conversion such as `%d`.
    std::string value{};
    /// What happens, in one sentence without a full stop.
    std::string message{};
    /// What follows from it, or the rule behind it. May be empty.
    std::string why{};
    Moment moment = Moment::arguments;
    ValueId caller_value{};
    ValueId callee_value{};
    /// In a format's report: which of its conversions this is the verdict on.
    std::optional<std::size_t> conversion{};
};

/// One caller against one callee.
struct Diff {
    Call caller{};
    Call callee{};
    Comparison comparison{};
    /// In order of moment, so the first is where the two beliefs part.
    std::vector<Remark> mismatches{};
    std::vector<Remark> notes{};
    /// The ways out, each a sentence.
    std::vector<std::string> fixes{};

    [[nodiscard]] bool is_compatible() const { return mismatches.empty(); }
};

/// Both calls are lowered.
Diff diff_calls(Call caller, Call callee);

/// What `convoke diff` answers.
struct DiffReport {
    std::vector<Diff> pairs{};
    /// Names that only one side declares.
    std::vector<std::string> only_caller{};
    std::vector<std::string> only_callee{};
    /// Functions that have a partner but no Plan, each with its `error`.
    std::vector<Declaration> failed{};

    [[nodiscard]] bool is_compatible() const {
        return failed.empty() && std::ranges::all_of(pairs, &Diff::is_compatible);
    }
};

/// One function on each side makes a pair, and several pair by name. Throws InputError for no pair.
/// Unless `are_reads_known`, a variadic callee without variadic arguments reads what its caller passes.
DiffReport diff_functions(std::vector<Declaration> callers, std::vector<Declaration> callees,
                          bool are_reads_known = false);

/// How remarks call one of a call's values: its name, `arg2`, `result` or `result pointer`.
std::string label_of(const Call& call, ValueId value);

/// What one of `diff`'s readings gets, in a few words: `n`, `bytes 4-7 of b`, `garbage`.
std::string describe_received(const Diff& diff, const Reading& reading);

}  // namespace convoke
