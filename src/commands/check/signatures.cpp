#include "commands/check/signatures.hpp"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include "compare/layout.hpp"
#include "compare/leaves.hpp"
#include "compare/remarks.hpp"
#include "declaration/prototype.hpp"

namespace convoke::check {
namespace {

using fmt::format;
using Differences = std::vector<Difference>;

const Call& bound_side(const Diff& diff) { return diff.is_called_back ? diff.callee : diff.caller; }
const Call& native_side(const Diff& diff) { return diff.is_called_back ? diff.caller : diff.callee; }
ValueId bound_value(const Diff& diff, const Difference& difference) {
    return diff.is_called_back ? difference.callee_value : difference.caller_value;
}

/// The binding's struct and the library's, where a difference is about two that are passed by value.
std::array<const Type*, 2> records_of(const Diff& diff, const Difference& difference) {
    if (!difference.caller_value || difference.caller_value.role != difference.callee_value.role) return {};
    const Type* caller = value_of(diff.caller.plan, difference.caller_value).type;
    const Type* callee = value_of(diff.callee.plan, difference.callee_value).type;
    if (!caller->is_record() || !callee->is_record()) return {};
    return diff.is_called_back ? std::array{callee, caller} : std::array{caller, callee};
}

bool is_of_layout(const Difference& difference) {
    return difference.fault == Fault::layout || difference.fault == Fault::leading_members;
}

bool is_of_stack(const Difference& difference) { return difference.fault == Fault::stack_drift; }

/// The mismatches that are about where values go, and not about what they hold.
Differences misplacements(const Diff& diff) {
    Differences found;
    std::ranges::copy_if(diff.mismatches, std::back_inserter(found), [&](const Difference& mismatch) {
        return mismatch.path.empty() && !(is_of_layout(mismatch) && records_of(diff, mismatch)[0] != nullptr);
    });
    return found;
}

/// Sorts the mismatches of one call into findings. It decides nothing.
class Sorter {
public:
    Sorter(const Import& declared, const Diff& diff) : declared_(declared), diff_(diff) {}

    std::vector<Finding> run() {
        add_misplacements();
        for (const Difference& mismatch : diff_.mismatches) {
            if (mismatch.fault == Fault::pointee) add_pointee(mismatch);
            if (mismatch.path.empty() && !has_shifted(diff_)) add_by_value(mismatch);
        }
        const Declaration& bound = bound_side(diff_).function;
        const Declaration& native = native_side(diff_).function;
        Fix fix = own_.empty() ? Fix{}
                               : declared_.binding.fix_function(declared_, bound, native_side(diff_), wrong_pointers_);
        if (fix.declaration.empty() && !of_records_.empty()) {
            fix = of_records_.front().fix;
        } else if (fix.declaration.empty() && bound.target.float_abi != native.target.float_abi) {
            fix.advice = format("Build both sides with one -mfloat-abi: the library's is {}.",
                                native.target.float_abi == FloatAbi::hard ? "hard" : "soft or softfp");
        }
        for (Finding& finding : own_) finding.fix = fix;
        std::ranges::move(of_records_, std::back_inserter(own_));
        return std::move(own_);
    }

private:
    /// What the library's convention cures is one finding, however many values it moves.
    void add_misplacements() {
        Differences faults = misplacements(diff_);
        const Call& native = native_side(diff_);
        if (!faults.empty() && diff_.caller.plan.convention != diff_.callee.plan.convention) {
            Declaration changed = bound_side(diff_).function;
            changed.signature.convention = native.plan.convention;
            changed.signature.regparm = native.function.signature.regparm;
            const Diff adapted =
                diff_.is_called_back ? diff_places(native.function, changed) : diff_places(changed, native.function);
            if (adapted.failed_side() == nullptr) {
                Differences left = misplacements(adapted);
                const bool drifts_anyway = adapted.comparison.stack_drift == diff_.comparison.stack_drift;
                std::erase_if(faults, [&](const Difference& fault) {
                    return is_of_stack(fault) ? drifts_anyway : std::ranges::any_of(left, [&](const Difference& other) {
                        return other.fault == fault.fault && other.callee_value == fault.callee_value;
                    });
                });
                add(FindingKind::convention, faults);
                if (!drifts_anyway) std::erase_if(left, is_of_stack);
                faults = std::move(left);
            }
        }
        const auto placements = std::ranges::stable_partition(faults, is_of_stack);
        add(FindingKind::stack, {faults.begin(), placements.begin()});
        add(FindingKind::placement, placements);
    }

    void add(FindingKind kind, std::span<const Difference> faults) {
        if (faults.empty()) return;
        Finding& finding = own_.emplace_back(Finding{.kind = kind});
        std::vector<std::string> clauses;
        std::vector<std::string> subjects;
        for (const Difference& fault : faults) {
            clauses.push_back(fault.message);
            if (std::ranges::count(subjects, fault.value) == 0) subjects.push_back(fault.value);
            if (clauses.size() > 1 && !is_of_stack(fault)) continue;
            for (const llvm::StringRef line : llvm::split(fault.why, '\n')) {
                if (!line.empty()) finding.evidence.push_back(line.str());
            }
        }
        finding.subject = diff_.path_to(kind == FindingKind::placement ? llvm::join(subjects, ",") : "call");
        finding.message = sentence_of(clauses);
        if (kind == FindingKind::convention) {
            finding.message =
                format("it is declared {}, and the library's is {}, so {}", name_of(bound_side(diff_).plan.convention),
                       name_of(native_side(diff_).plan.convention), finding.message);
        }
        if (diff_.root.path.empty()) return;
        finding.message = within(diff_, finding.message);
        finding.evidence.insert(finding.evidence.begin(),
                                format("The library's type for it is: {}", native_side(diff_).function.declaration));
    }

    void add_pointee(const Difference& mismatch) {
        Finding finding{FindingKind::layout, mismatch.path, mismatch.message};
        if (!mismatch.why.empty()) finding.evidence = {mismatch.why};
        if (mismatch.records[0] != nullptr) return add_record(std::move(finding), mismatch.records, mismatch.offset);
        const ValueId value = bound_value(diff_, mismatch);
        wrong_pointers_.push_back(value == result_id ? Binding::result_index : value.index);
        own_.push_back(std::move(finding));
    }

    void add_by_value(const Difference& mismatch) {
        const auto records = records_of(diff_, mismatch);
        if (records[0] == nullptr) return;
        const LayoutMatch match = is_of_layout(mismatch) ? LayoutMatch{Agreement::different, mismatch.offset}
                                                         : match_layouts(*records[0], *records[1]);
        if (match.agrees() || !seen_.insert(records).second) return;
        const std::string path = diff_.path_to(label_of(bound_side(diff_), bound_value(diff_, mismatch)));
        add_record(
            {FindingKind::layout,
             path,
             format("'{}' is laid out differently on the two sides, so its members from byte {} on are lost or wrong",
                    path, match.offset),
             {describe_layouts(*records[0], *records[1], match.offset)}},
            records, match.offset);
    }

    /// The fix is for the innermost struct that holds the byte.
    void add_record(Finding finding, std::array<const Type*, 2> records, std::uint32_t offset) {
        const Field* ours = field_at(*records[0], offset);
        const Field* theirs = field_at(*records[1], offset);
        if (ours != nullptr && theirs != nullptr && ours->offset() == theirs->offset() && !ours->is_base &&
            ours->type->kind == Kind::struct_type && theirs->type->kind == Kind::struct_type &&
            !spelling_of(*ours->type).ends_with(')')) {
            return add_record(std::move(finding), {ours->type, theirs->type}, offset - ours->offset());
        }
        const std::string spelling = spelling_of(*records[0]);
        finding.fix = {declared_.binding.fix_record(declared_, spelling.substr(spelling.rfind(' ') + 1), *records[1])};
        of_records_.push_back(std::move(finding));
    }

    const Import& declared_;
    const Diff& diff_;
    /// Findings that the function's own declaration must put right, and those that a struct's must.
    std::vector<Finding> own_;
    std::vector<Finding> of_records_;
    std::vector<std::size_t> wrong_pointers_;
    std::set<std::array<const Type*, 2>> seen_;
};

}  // namespace

Verdict hold_against_signature(const Import& declared, const Declaration& native, std::string_view source,
                               SoundPairs& sound) {
    const Diff diff = diff_declarations(declared.call.function, native, sound);
    if (const Call* failed = diff.failed_side()) return {.undecided = failed->function.error};
    Verdict verdict{Sorter(declared, diff).run()};
    for (const Diff& callback : diff.callbacks)
        std::ranges::move(Sorter(declared, callback).run(), std::back_inserter(verdict.findings));
    for (Finding& finding : verdict.findings)
        finding.evidence.insert(finding.evidence.begin(), format("{}: {}", source, native.declaration));
    for (const Difference& note : diff.notes) {
        if (note.harm == Harm::unknown) {
            verdict.undecided = note.fault == Fault::extension
                                    ? note.message + ". " + note.why.substr(0, note.why.size() - 1)
                                    : note.message;
        } else if (note.fault == Fault::pointee) {
            verdict.notes.push_back(note.message);
        } else if (note.fault == Fault::unread && note.moment == Moment::arguments && diff.is_compatible()) {
            verdict.notes.push_back(format("the library has no parameter for '{}', and ignores it", note.value));
        }
    }
    return verdict;
}

}  // namespace convoke::check
