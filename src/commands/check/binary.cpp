#include <fmt/format.h>

#include <filesystem>

#include "commands/check/dependencies.hpp"
#include "commands/check/described.hpp"
#include "commands/check/exports.hpp"
#include "commands/check/signatures.hpp"
#include "commands/check/witness.hpp"
#include "common/input_error.hpp"

namespace convoke::check {
namespace {

using fmt::format;

class BinaryWitness : public Witness {
public:
    BinaryWitness(const Binary& binary, const Question& question)
        : binary_(binary),
          file_(std::filesystem::path(binary.path()).filename()),
          question_(question),
          exports_(binary, question.imports, question.target),
          libraries_(question.libraries.begin(), question.libraries.end()) {
        Shares shares;
        for (const Import& declared : question.imports) {
            const Declaration& function = declared.call.function;
            if (!function.needs_symbol || !function.is_public) continue;
            Share& share = declared.library.empty() ? headers_[function.file] : shares[declared.library];
            share.all += 1;
            share.found += exports_.find(declared) ? 1 : 0;
        }
        if (!libraries_.empty() || shares.empty()) return;
        libraries_ = libraries_of(binary, shares, question.target);
        // With one library in the assembly, what it misspells shows as well as what it finds.
        const auto is_meant = [&](const Import& declared) {
            return exports_.find(declared) || !exports_.namesakes(declared).empty() || !suggest(declared).name.empty();
        };
        if (shares.size() == 1 && std::ranges::any_of(question.imports, is_meant))
            libraries_.insert(shares.begin()->first);
    }

    std::optional<Verdict> examine(const Import& declared) override {
        if (!declared.library.empty() && !libraries_.contains(declared.library)) return std::nullopt;
        std::optional<Sighting> sighting = exports_.find(declared);
        return sighting ? std::optional(examine(declared, *sighting)) : std::nullopt;
    }

    std::optional<Verdict> examine_absence(const Import& declared) override {
        const Declaration& function = declared.call.function;
        const Binding::Lookup lookup = declared.binding.lookup();
        // A private method may well be missing, since nobody else can call it.
        const bool is_ours = !declared.library.empty()
                                 ? libraries_.contains(declared.library)
                                 : declared.is_expected ||
                                       (!function.is_system && function.is_public && headers_[function.file].is_most());
        if (!is_ours || !function.needs_symbol) return std::nullopt;
        const bool is_plainly_named = lookup.is_at_run_time && binary_.format() == FileFormat::coff;
        if (function.declaration.empty() || (!declared.call.is_lowered() && !is_plainly_named)) {
            return Verdict{.undecided = function.error};
        }
        if (!dependencies_) dependencies_ = find_dependencies(binary_, question_.target, lookup.is_at_run_time);
        for (const Binary& other : dependencies_->found) {
            const Symbol* symbol = other.find(declared.call.symbol);
            if (symbol == nullptr || symbol->visibility != Visibility::exported) continue;
            return examine(declared, {.binary = other, .symbol = *symbol, .lookup = lookup});
        }
        const Symbol* unexported = exports_.find_unexported(declared);
        if (unexported != nullptr && unexported->visibility == Visibility::undefined) {
            return Verdict{.undecided = format("{} takes it from another library", file_)};
        }
        Finding finding{FindingKind::missing, "symbol",
                        format("{} does not export {}, so {}", file_, declared.symbol, lookup.failure)};
        if (const std::vector<const Symbol*> namesakes = exports_.namesakes(declared); !namesakes.empty()) {
            explain_namesakes(finding, declared, namesakes);
        } else if (unexported != nullptr) {
            finding.evidence = {format("{} defines {}, and keeps it to itself.", file_, unexported->name)};
            finding.fix.advice =
                "Export it from the library: with __declspec(dllexport) or default visibility, and without static.";
        } else if (const NearName near = suggest(declared); !dependencies_->absent.empty() && !near.is_slip) {
            return Verdict{.undecided = format("{} lacks it, and loads {}, which is not at hand", file_,
                                               dependencies_->absent[0])};
        } else if (!near.name.empty()) {
            finding.message += format("; the nearest name is {}", near.name);
            finding.evidence = {format("{} exports {}.", file_, exports_.named(near.name).name)};
            finding.fix = near.is_same_function
                              ? declared.binding.fix_symbol(declared, near.name)
                              : Fix{.advice = format("Check whether {} is the function meant, and that the library is "
                                                     "the version that the declarations are for.",
                                                     near.name)};
        } else {
            finding.evidence = {format("None of its {} functions has a name like it.", exports_.names().size())};
            finding.fix.advice = format(
                "Use a build of the library that has it, add the library that does with {}, or remove the declaration.",
                setting_name(Setting::against));
        }
        return Verdict{{finding}};
    }

private:
    Verdict examine(const Import& declared, Sighting sighting) {
        if (!declared.call.is_lowered()) return Verdict{.undecided = declared.call.function.error};
        if (!declared.call.function.has_prototype && declared.call.function.params.empty())
            return Verdict{.undecided = "in C, `()` leaves the parameters open"};

        const Evidence evidence = sighting.binary.evidence(sighting.symbol);
        if (evidence.debug && evidence.debug->error == foreign_convention) return {.undecided = evidence.debug->error};
        // A name that is not found fails before any code runs.
        const bool is_found = contradictions(declared.call, sighting).empty();
        sighting.code = evidence.code;
        const Target built_for = target_of(sighting, declared.call.function.target);
        const Described described =
            is_found ? describe_function(declared, sighting, evidence.debug, built_for) : Described{};
        std::optional<Verdict> verdict;
        for (const Declaration& candidate : described.candidates) {
            Verdict next = hold_against_signature(declared, candidate, described.source, sound_);
            if (!verdict || (next.findings.empty() && !verdict->findings.empty())) verdict = std::move(next);
        }
        kept_.push_back(described);
        if (std::optional<Verdict> rebuilt = hold_against_rebuilt(declared, sighting, built_for)) return *rebuilt;
        if (!verdict) verdict.emplace();
        if (verdict->findings.empty() && !is_settled_by_name(declared.call, sighting) &&
            !fits_another_compiler(declared, sighting)) {
            Verdict by_code = hold_against_code(declared, sighting);
            verdict->findings = std::move(by_code.findings);
            if (verdict->undecided.empty()) verdict->undecided = std::move(by_code.undecided);
        }
        if (verdict->undecided.empty()) verdict->undecided = what_is_open(sighting, evidence, described, declared.call);
        return *verdict;
    }

    NearName suggest(const Import& declared) {
        return ++suggestions_ <= max_suggestions ? nearest(declared, exports_.names()) : NearName{};
    }

    /// The caller's own target, but for what the file shows for certain.
    static Target target_of(const Sighting& sighting, const Target& caller) {
        const Member& member = sighting.binary.members()[sighting.symbol.member];
        const bool has_other_floats = member.float_abi.value_or(caller.float_abi) != caller.float_abi;
        const bool has_other_rules = sighting.binary.knows_compiler() && member.target->cxx_abi != caller.cxx_abi;
        if (has_other_rules) return *member.target;
        const auto* twin = std::ranges::find_if(targets, [&](const Target& target) {
            return target.architecture == caller.architecture && target.system == caller.system &&
                   target.float_abi != caller.float_abi;
        });
        return has_other_floats && twin != targets.end() ? *twin : caller;
    }

    /// The library is taken to be built from the same declaration, by its own rules.
    std::optional<Verdict> hold_against_rebuilt(const Import& declared, const Sighting& sighting,
                                                const Target& built_for) {
        if (built_for == declared.call.function.target) return std::nullopt;
        const std::optional<Declaration> native = declared.binding.as_built_for(declared, built_for);
        if (!native) return std::nullopt;
        const Call call = plan_call(*native);
        if (!call.is_lowered() || !contradictions(call, sighting).empty()) return std::nullopt;
        Verdict verdict = hold_against_signature(
            declared, *native, format("{} is built for {}, whose rules differ for", file_, built_for.name), sound_);
        return verdict.findings.empty() ? std::nullopt : std::optional(verdict);
    }

    /// Where no target is named the caller is built as the library was, and the file may not say how that was.
    [[nodiscard]] bool fits_another_compiler(const Import& declared, const Sighting& sighting) const {
        if (!question_.is_compiler_open || contradictions(declared.call, sighting).empty()) return false;
        Declaration function = declared.call.function;
        const Target own = function.target;
        return std::ranges::any_of(targets, [&](const Target& target) {
            if (target.architecture != own.architecture || target.system != own.system ||
                target.float_abi != own.float_abi || (target.name != own.name && binary_.knows_compiler())) {
                return false;
            }
            return std::ranges::any_of(std::array{target, target.with(Compiler::clang)}, [&](const Target& other) {
                function.target = other;
                const Call call = plan_call(function);
                return call.is_lowered() && contradictions(call, sighting).empty();
            });
        });
    }

    static std::string what_is_open(const Sighting& sighting, const Evidence& evidence, const Described& described,
                                    const Call& call) {
        const bool callee_may_pop = call.function.target.architecture == Architecture::x86_32;
        const bool is_decorated = sighting.name && sighting.name->argument_bytes;
        if (sighting.symbol.name.starts_with('?') && (!described.candidates.empty() || sighting.lookup.is_by_compiler))
            return {};
        const bool is_described = !described.candidates.empty() && (!callee_may_pop || is_decorated);
        if (!evidence.code) return is_decorated || is_described ? "" : evidence.no_code;
        if (described.candidates.empty()) return what_code_leaves_open(call, sighting);
        if (!is_described && !evidence.code->callee_pops)
            return "the code does not show who pops: " + evidence.code->undecided;
        return evidence.debug && evidence.debug->error.empty() ? "" : doubt_about_result(call, *evidence.code);
    }

    void explain_namesakes(Finding& finding, const Import& declared, std::span<const Symbol* const> namesakes) const {
        for (const Symbol* symbol : namesakes.first(std::min<std::size_t>(namesakes.size(), 4))) {
            const std::optional<SymbolName> cxx = demangle(symbol->name);
            finding.evidence.push_back(
                format("{} exports {}{}.", file_, symbol->name, cxx ? ", which is " + cxx->declaration : ""));
        }
        const Binding::Lookup lookup = declared.binding.lookup();
        const std::optional<SymbolName> wants = demangle(declared.names.back());
        const auto has_other_convention = [&](const Symbol* symbol) {
            const std::optional<SymbolName> has = demangle(symbol->name);
            return lookup.is_by_compiler && has && wants &&
                   symbol->name.starts_with('?') == declared.symbol.starts_with('?') &&
                   differ_in_convention_alone(*has, *wants);
        };
        const auto twin = std::ranges::find_if(namesakes, has_other_convention);
        const Symbol& symbol = twin != namesakes.end() ? **twin : *namesakes.front();
        if (twin != namesakes.end()) finding.kind = FindingKind::convention;
        finding.message += format("; the nearest name is {}", symbol.name);
        // Any one of several overloads may be another function.
        finding.fix =
            twin == namesakes.end() && namesakes.size() > 1
                ? Fix{.advice = format("The library has {} functions of that name. Declare the one that is meant.",
                                       namesakes.size())}
                : declared.binding.fix_symbol(declared,
                                              symbol.is_export_name ? symbol.name : exports_.plain_name(symbol));
    }

    const Binary& binary_;
    std::string file_;
    const Question& question_;
    Exports exports_;
    /// Opened when the first name is not found.
    std::optional<Dependencies> dependencies_;
    std::set<std::string> libraries_;
    /// The functions of each header that the source includes.
    Shares headers_;
    SoundPairs sound_;
    /// `sound_` knows types by their address.
    std::vector<Described> kept_;
    std::size_t suggestions_ = 0;
};

}  // namespace

std::unique_ptr<Witness> binary_witness(const Binary& binary, const Question& question) {
    return std::make_unique<BinaryWitness>(binary, question);
}

}  // namespace convoke::check
