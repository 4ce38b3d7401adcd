#include "commands/check/calls.hpp"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MathExtras.h>

#include "commands/check/layouts.hpp"
#include "compare/layout.hpp"
#include "compare/remarks.hpp"

namespace convoke::check {
namespace {

using fmt::format;

/// A `bool` or an enum, all of whose values survive in fewer bytes.
bool fits_in(const Type& sent, const Type& read) {
    if (sent.origin == nullptr || sent.origin->enumerators.empty()) return false;
    return std::ranges::all_of(sent.origin->enumerators, [&](const Enumerator& enumerator) {
        return llvm::isIntN(read.size * 8, enumerator.value) ||
               llvm::isUIntN(read.size * 8, static_cast<std::uint64_t>(enumerator.value));
    });
}

class CallJudge {
public:
    CallJudge(const Declaration& bound, const Declaration& native, bool library_calls, bool is_managed)
        : bound_(bound), native_(native), library_calls_(library_calls), is_managed_(is_managed) {}

    CallVerdict run() {
        const std::optional<Diff> as_declared = diff(bound_);
        if (!as_declared) return std::move(out_);
        out_.native = native_side(*as_declared);
        std::vector<Finding> faults = certain_faults(*as_declared);

        // What the library's convention cures is one fault, however many values it moves.
        std::optional<Diff> adapted;
        if (!faults.empty() && as_declared->caller.plan.convention != as_declared->callee.plan.convention) {
            Declaration changed = bound_;
            changed.signature.convention = out_.native.plan.convention;
            changed.signature.regparm = native_.signature.regparm;
            adapted = diff(changed);
        }
        if (adapted) {
            const std::vector<Finding> left = certain_faults(*adapted);
            std::erase_if(faults, [&](const Finding& fault) {
                return fault.fault != Fault::stack_drift && std::ranges::any_of(left, [&](const Finding& other) {
                           return other.fault == fault.fault && other.callee_value == fault.callee_value;
                       });
            });
            const bool drifts_anyway = adapted->comparison.stack_drift == as_declared->comparison.stack_drift;
            if (drifts_anyway)
                std::erase_if(faults, [](const Finding& fault) { return fault.fault == Fault::stack_drift; });
            add(ProblemKind::convention, *as_declared, faults);
            faults = left;
            if (!drifts_anyway)
                std::erase_if(faults, [](const Finding& fault) { return fault.fault == Fault::stack_drift; });
        }
        const Diff& rest = adapted ? *adapted : *as_declared;
        const auto is_of_stack = [](const Finding& finding) { return finding.fault == Fault::stack_drift; };
        const auto placements = std::ranges::stable_partition(faults, is_of_stack);
        add(ProblemKind::stack, rest, {faults.begin(), placements.begin()});
        add(ProblemKind::placement, rest, placements);
        list_meetings(rest);
        note_surplus(rest);
        return std::move(out_);
    }

private:
    [[nodiscard]] const Call& native_side(const Diff& diff) const { return library_calls_ ? diff.caller : diff.callee; }
    [[nodiscard]] const Call& bound_side(const Diff& diff) const { return library_calls_ ? diff.callee : diff.caller; }

    std::optional<Diff> diff(const Declaration& bound) {
        DiffReport report = library_calls_ ? diff_functions({native_}, {bound}) : diff_functions({bound}, {native_});
        if (!report.pairs.empty()) return std::move(report.pairs.front());
        out_.verdict.undecided = report.failed.front().error;
        out_.native.function.error = out_.verdict.undecided;
        return std::nullopt;
    }

    std::vector<Finding> certain_faults(const Diff& diff) {
        std::vector<Finding> faults;
        for (const Finding& finding : diff.comparison.findings) {
            if (!finding.is_harmless && is_certain(diff, finding)) faults.push_back(finding);
        }
        return faults;
    }

    bool is_certain(const Diff& diff, const Finding& finding) {
        if (!finding.caller_value || !finding.callee_value) return true;
        const bool is_result = finding.moment == Moment::result;
        const Type& in_caller = *value_of(diff.caller.plan, finding.caller_value).type;
        const Type& in_callee = *value_of(diff.callee.plan, finding.callee_value).type;
        const Type& sent = is_result ? in_callee : in_caller;
        const Type& read = is_result ? in_caller : in_callee;
        switch (finding.fault) {
        case Fault::pointee: return false;
        case Fault::layout:
        case Fault::leading_members:
            if (in_caller.is_record() && in_callee.is_record()) return false;
            return sent.size != read.size || fit_layouts(sent, read).kind != LayoutFit::agrees;
        case Fault::address_as_value: {
            // Win64 passes a large struct by address, which serves a callee that wants a pointer to it.
            const Type* wanted = pointee_of(read);
            return wanted == nullptr || !wanted->is_record() || fit_layouts(sent, *wanted).kind > LayoutFit::longer;
        }
        case Fault::narrower: return !fits_in(sent, read);
        // .NET has no integer narrower than 32 bits on its evaluation stack, so it always sends 32.
        case Fault::wider: return !(is_managed_ && library_calls_ == is_result && read.size <= 4);
        case Fault::extension:
            if (sent.size != read.size || !is_x86(native_.target.architecture)) return true;
            out_.verdict.undecided =
                format("'{}' is signed on one side only, which matters if Clang built the library, and not if GCC did",
                       label_of(diff.callee, finding.callee_value));
            return false;
        default: return true;
        }
    }

    void add(ProblemKind kind, const Diff& diff, std::span<const Finding> faults) {
        if (faults.empty()) return;
        Problem problem{.kind = kind};
        std::vector<std::string> clauses;
        std::vector<std::string> subjects;
        for (const Finding& fault : faults) {
            Remark remark = word_finding(diff, fault);
            clauses.push_back(std::move(remark.message));
            if (std::ranges::count(subjects, remark.value) == 0) subjects.push_back(std::move(remark.value));
            if (clauses.size() > 1 && fault.fault != Fault::stack_drift) continue;
            for (const llvm::StringRef line : llvm::split(remark.why, '\n')) {
                if (!line.empty()) problem.evidence.push_back(line.str());
            }
        }
        problem.subject = kind == ProblemKind::placement ? llvm::join(subjects, ",") : "call";
        problem.message = sentence_of(clauses);
        if (kind == ProblemKind::convention) {
            problem.message =
                format("it is declared {}, and the library's is {}, so {}", name_of(bound_side(diff).plan.convention),
                       name_of(native_side(diff).plan.convention), problem.message);
        }
        out_.verdict.problems.push_back(std::move(problem));
    }

    void list_meetings(const Diff& diff) {
        const auto meet = [&](ValueId in_caller, ValueId in_callee) {
            const ValueId ours = library_calls_ ? in_callee : in_caller;
            const ValueId theirs = library_calls_ ? in_caller : in_callee;
            if (!ours || ours.role != theirs.role) return;
            out_.meetings.push_back({value_of(bound_side(diff).plan, ours).type,
                                     value_of(native_side(diff).plan, theirs).type, label_of(bound_side(diff), ours),
                                     ours == result_id ? result_index : ours.index});
        };
        for (const Reading& reading : diff.comparison.params) meet(reading.counterpart, reading.reader);
        meet(result_id, result_id);
    }

    void note_surplus(const Diff& diff) {
        for (const Finding& finding : diff.comparison.findings) {
            if (library_calls_ || finding.fault != Fault::unread || finding.moment != Moment::arguments) continue;
            out_.verdict.notes.push_back(format("the library has no parameter for '{}', and ignores it",
                                                label_of(diff.caller, finding.caller_value)));
        }
    }

    const Declaration& bound_;
    const Declaration& native_;
    bool library_calls_;
    bool is_managed_;
    CallVerdict out_;
};

}  // namespace

CallVerdict judge_call(const Declaration& bound, const Declaration& native, bool library_calls, bool is_managed) {
    return CallJudge(bound, native, library_calls, is_managed).run();
}

}  // namespace convoke::check
