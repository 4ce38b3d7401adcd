#include <fmt/format.h>

#include <filesystem>

#include "commands/check/corrections.hpp"
#include "commands/check/dependencies.hpp"
#include "commands/check/described.hpp"
#include "commands/check/exports.hpp"
#include "commands/check/signatures.hpp"
#include "commands/check/witness.hpp"

namespace convoke::check {
namespace {

using fmt::format;

bool is_same_parameter(const MangledType& one, const MangledType& other) { return one.text == other.text; }

class BinaryWitness : public Witness {
public:
    BinaryWitness(const Binary& binary, std::span<const Caller> declarations, const Target& target,
                  const Against& against)
        : binary_(binary),
          file_(std::filesystem::path(binary.path()).filename()),
          target_(target),
          against_(against),
          exports_(binary, declarations, target),
          libraries_(against.libraries.begin(), against.libraries.end()) {
        Shares shares;
        for (const Caller& declared : declarations) {
            Share& share =
                declared.import ? shares[declared.import->syntax.library] : headers_[declared.call.function.file];
            share.all += 1;
            share.found += exports_.find(declared) ? 1 : 0;
        }
        if (!libraries_.empty() || shares.empty()) return;
        libraries_ = libraries_of(binary, shares, target);
        // With one library in the assembly, what it misspells shows as well as what it finds.
        const auto is_meant = [&](const Caller& declared) {
            return exports_.find(declared) || !exports_.namesakes(declared).empty() || !suggest(declared).empty();
        };
        if (shares.size() == 1 && std::ranges::any_of(declarations, is_meant)) libraries_.insert(shares.begin()->first);
    }

    std::optional<Verdict> examine(const Caller& declared) override {
        if (declared.import && !libraries_.contains(declared.import->syntax.library)) return std::nullopt;
        std::optional<Sighting> sighting = exports_.find(declared);
        return sighting ? std::optional(examine(declared, *sighting)) : std::nullopt;
    }

    std::optional<Verdict> examine_absence(const Caller& declared) override {
        const Declaration& function = declared.call.function;
        const bool is_ours = declared.import
                                 ? libraries_.contains(declared.import->syntax.library)
                                 : declared.is_expected || (!function.is_system && headers_[function.file].is_most());
        if (!is_ours || !function.needs_symbol) return std::nullopt;
        const bool is_plainly_named = declared.import && binary_.format() == FileFormat::coff;
        if (function.declaration.empty() || (!declared.call.is_lowered() && !is_plainly_named)) {
            return Verdict{.undecided = function.error};
        }
        if (!dependencies_) dependencies_ = find_dependencies(binary_, target_, declared.import.has_value());
        for (const Binary& other : dependencies_->found) {
            const Symbol* symbol = other.find(declared.call.symbol);
            if (symbol == nullptr || symbol->visibility != Visibility::exported) continue;
            return examine(declared,
                           {.binary = other, .symbol = *symbol, .is_caller_managed = declared.import.has_value()});
        }
        const Symbol* unexported = exports_.find_unexported(declared);
        if (unexported != nullptr && unexported->visibility == Visibility::undefined) {
            return Verdict{.undecided = format("{} takes it from another library", file_)};
        }
        const std::string wanted = declared.import ? declared.import->syntax.entry_point : declared.call.symbol;
        Problem problem{ProblemKind::missing, "symbol",
                        format("{} does not export {}, so {}", file_, wanted, failure_of(declared))};
        if (const std::vector<const Symbol*> namesakes = exports_.namesakes(declared); !namesakes.empty()) {
            explain_namesakes(problem, declared, namesakes);
        } else if (unexported != nullptr) {
            problem.evidence = {format("{} defines {}, and keeps it to itself.", file_, unexported->name)};
            problem.advice =
                "Export it from the library: with __declspec(dllexport) or default visibility, and without static.";
        } else if (const std::string near = suggest(declared); !near.empty()) {
            problem.message += format("; the nearest name is {}", near);
            problem.evidence = {format("{} exports {}.", file_, exports_.named(near).name)};
            if (!demangle(near) || declared.import) problem.corrected = Corrector(declared).renamed(near);
            problem.advice =
                "Check that this is the function meant, and that the library is the version that the declarations are "
                "for.";
        } else if (!dependencies_->absent.empty()) {
            return Verdict{.undecided = format("{} lacks it, and loads {}, which is not at hand", file_,
                                               dependencies_->absent[0])};
        } else {
            problem.evidence = {format("None of its {} functions has a name like it.", exports_.names().size())};
            problem.advice =
                "Use a build of the library that has it, add the library that does with --against, or remove the "
                "declaration.";
        }
        return Verdict{{problem}};
    }

private:
    Verdict examine(const Caller& declared, Sighting sighting) {
        if (!declared.call.is_lowered()) return Verdict{.undecided = declared.call.function.error};
        if (!declared.call.function.has_prototype) return Verdict{.undecided = "in C, `()` leaves the parameters open"};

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
            if (!verdict || (next.problems.empty() && !verdict->problems.empty())) verdict = std::move(next);
        }
        kept_.push_back(described);
        if (std::optional<Verdict> rebuilt = hold_against_rebuilt(declared, sighting, built_for)) return *rebuilt;
        if (!verdict) verdict.emplace();
        if (verdict->problems.empty() && !is_settled_by_name(declared.call, sighting) &&
            !fits_another_compiler(declared, sighting)) {
            Verdict by_code = hold_against_code(declared, sighting);
            verdict->problems = std::move(by_code.problems);
            if (verdict->undecided.empty()) verdict->undecided = std::move(by_code.undecided);
        }
        if (verdict->undecided.empty()) verdict->undecided = what_is_open(sighting, evidence, described, declared.call);
        return *verdict;
    }

    std::string suggest(const Caller& declared) {
        return ++suggestions_ <= max_suggestions ? nearest(declared, exports_.names(), UINT_MAX) : "";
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
    std::optional<Verdict> hold_against_rebuilt(const Caller& declared, const Sighting& sighting,
                                                const Target& built_for) {
        const Declaration& bound = declared.call.function;
        const bool has_other_floats = built_for.float_abi != bound.target.float_abi;
        if (built_for == bound.target || (declared.import && !has_other_floats)) return std::nullopt;
        Declaration native = bound;
        native.target = built_for;
        if (!declared.import) {
            const auto [entry, is_new] = rebuilt_.try_emplace(built_for.name);
            for (Declaration& function : is_new ? against_.redeclare(built_for) : std::vector<Declaration>()) {
                entry->second.emplace(function.declaration, std::move(function));
            }
            const auto found = entry->second.find(bound.declaration);
            if (found != entry->second.end()) native = found->second;
        }
        const Call call = plan_call(native);
        if (!call.is_lowered() || !contradictions(call, sighting).empty()) return std::nullopt;
        Verdict verdict = hold_against_signature(
            declared, native, format("{} is built for {}, whose rules differ for", file_, built_for.name), sound_);
        if (verdict.problems.empty()) return std::nullopt;
        native.signature.convention = call.plan.convention;
        for (Problem& problem : verdict.problems) {
            if (has_other_floats && !declared.import) problem.corrected = write_prototype(native) + ";";
        }
        return verdict;
    }

    /// With no --target the caller is built as the library was, and the file may not say how that was.
    [[nodiscard]] bool fits_another_compiler(const Caller& declared, const Sighting& sighting) const {
        if (!against_.is_compiler_open || declared.import || contradictions(declared.call, sighting).empty())
            return false;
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
        if (sighting.symbol.name.starts_with('?') && (!described.candidates.empty() || !sighting.is_caller_managed))
            return {};
        const bool is_described = !described.candidates.empty() && (!callee_may_pop || is_decorated);
        if (!evidence.code) return is_decorated || is_described ? "" : evidence.no_code;
        if (described.candidates.empty()) return what_code_leaves_open(call, sighting);
        if (!is_described && !evidence.code->callee_pops)
            return "the code does not show who pops: " + evidence.code->undecided;
        return evidence.debug && evidence.debug->error.empty() ? "" : doubt_about_result(call, *evidence.code);
    }

    void explain_namesakes(Problem& problem, const Caller& declared, std::span<const Symbol* const> namesakes) const {
        for (const Symbol* symbol : namesakes.first(std::min<std::size_t>(namesakes.size(), 4))) {
            const std::optional<SymbolName> cxx = demangle(symbol->name);
            problem.evidence.push_back(
                format("{} exports {}{}.", file_, symbol->name, cxx ? ", which is " + cxx->declaration : ""));
        }
        const Symbol& symbol = *namesakes.front();
        const std::optional<SymbolName> has = demangle(symbol.name);
        const std::optional<SymbolName> wants = demangle(lookup_names(declared).back());
        problem.message += format("; the nearest name is {}", symbol.name);
        if (declared.import) {
            problem.corrected =
                Corrector(declared).renamed(symbol.is_export_name ? symbol.name : exports_.plain_name(symbol));
            if (has && !wants)
                problem.advice = "Or declare it extern \"C\" in the library, which gives it one name everywhere.";
        } else if (!has) {
            if (wants) problem.corrected = format("extern \"C\" {};", declared.call.function.declaration);
            problem.advice = wants ? "The library's function has C linkage." : "Link to the name that the library has.";
        } else if (!wants) {
            problem.advice =
                "The library's function has C++ linkage. Declare it extern \"C\" there, or call it from C++.";
        } else if (symbol.name.starts_with('?') != declared.call.symbol.starts_with('?')) {
            problem.advice =
                "MinGW and MSVC name C++ functions differently. Build both sides with one of them, or use extern "
                "\"C\".";
        } else if (has->convention != wants->convention &&
                   std::ranges::equal(has->params, wants->params, is_same_parameter)) {
            Declaration function = declared.call.function;
            function.signature.convention = has->convention;
            problem.kind = ProblemKind::convention;
            problem.corrected = write_prototype(function) + ";";
        } else {
            problem.corrected = has->result ? has->declaration + ";"
                                            : format("{} {};", declared.call.function.result_type, has->declaration);
        }
    }

    const Binary& binary_;
    std::string file_;
    Target target_;
    const Against& against_;
    Exports exports_;
    /// Opened when the first name is not found.
    std::optional<Dependencies> dependencies_;
    std::set<std::string> libraries_;
    /// The functions of each header that the source includes.
    Shares headers_;
    std::map<std::string_view, std::map<std::string, Declaration>> rebuilt_;
    SoundPairs sound_;
    /// `sound_` knows types by their address.
    std::vector<Described> kept_;
    std::size_t suggestions_ = 0;
};

}  // namespace

std::unique_ptr<Witness> binary_witness(const Binary& binary, std::span<const Caller> declarations,
                                        const Target& target, const Against& against) {
    return std::make_unique<BinaryWitness>(binary, declarations, target, against);
}

}  // namespace convoke::check
