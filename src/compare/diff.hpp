#pragma once

#include <list>
#include <set>
#include <string>
#include <vector>

#include "compare/compare.hpp"
#include "declaration/call.hpp"

namespace convoke {

/// One caller against one callee.
struct Diff {
    Call caller{};
    Call callee{};
    Comparison comparison{};
    /// In order of moment, so the first is where the two beliefs part.
    std::vector<Difference> mismatches{};
    std::vector<Difference> notes{};
    /// The ways out, each a sentence.
    std::vector<std::string> fixes{};

    /// The calls of the callbacks that go wrong, however deep they lie. Their mismatches are among this one's too.
    std::list<Diff> callbacks{};
    /// Of such a call: how the callback is reached, and whether its caller is the outermost callee.
    Difference root{};
    bool is_called_back = false;

    [[nodiscard]] bool is_compatible() const { return mismatches.empty(); }
    /// The side that has no Plan, if any. Nothing was compared then.
    [[nodiscard]] const Call* failed_side() const {
        return !caller.is_lowered() ? &caller : !callee.is_lowered() ? &callee : nullptr;
    }
    /// How the outermost caller gets to one of this call's values: `n`, or `hooks->done(code)`.
    [[nodiscard]] std::string path_to(const std::string& value) const {
        return root.path.empty() ? value : root.path + "(" + value + ")";
    }
    void add(Difference difference) {
        (difference.is_harmless() ? notes : mismatches).push_back(std::move(difference));
    }
};

/// Pairs of types behind which nothing differs, so that each is walked once however many functions use it. It knows
/// them by their addresses.
using SoundPairs = std::set<std::tuple<const Type*, const Type*, int>>;

/// The one judge of a caller against a callee: the call itself, then all that its pointers lead to.
/// Unless `are_reads_known`, a variadic callee without variadic arguments reads what its caller passes.
Diff diff_declarations(Declaration caller, Declaration callee, SoundPairs& sound, bool are_reads_known = false);

/// Its first half, which follows no pointer and looks for no fix.
Diff diff_places(Declaration caller, Declaration callee, bool are_reads_known = false);

/// Whether an argument is lacking or to spare, so that values meet which were not meant for each other.
bool has_shifted(const Diff& diff);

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
DiffReport diff_functions(std::vector<Declaration> callers, std::vector<Declaration> callees,
                          bool are_reads_known = false);

/// How remarks call one of a call's values: its name, `arg2`, `result` or `result pointer`.
std::string label_of(const Call& call, ValueId value);

/// What one of `diff`'s readings gets, in a few words: `n`, `bytes 4-7 of b`, `garbage`.
std::string describe_received(const Diff& diff, const Reading& reading);

}  // namespace convoke
