#pragma once

#include <span>

#include "compare/diff.hpp"
#include "report/json.hpp"
#include "report/text.hpp"

/// The parts of any report on a caller and a callee.
namespace convoke {

/// Of the result's pointer, each parameter, and the result.
std::vector<const Reading*> readings_of(const Diff& diff);

/// Whether a mismatch is about a value that the callee reads, or about the result that the caller reads.
bool is_blamed(const Diff& diff, ValueId reader);

/// The declaration, and on a second line its convention and target.
std::string describe_belief(const Call& call);

/// The message beside the label, and under it each line of the reason.
void write_remark(TextWriter& out, const Styled& label, const Difference& remark);

/// The keys `compatible`, `stack_drift`, `mismatches` and `notes`. The drift is the first that is not 0.
void write_verdict(llvm::json::OStream& json, bool is_compatible, std::span<const Diff> diffs);

/// The keys `fixes`, `readings`, `caller` and `callee`.
void write_sides(llvm::json::OStream& json, const Diff& diff);

}  // namespace convoke
