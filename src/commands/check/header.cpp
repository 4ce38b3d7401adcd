#include <fmt/format.h>

#include "commands/check/names.hpp"
#include "commands/check/signatures.hpp"
#include "commands/check/witness.hpp"
#include "symbols/name.hpp"

namespace convoke::check {
namespace {

using fmt::format;

class HeaderWitness : public Witness {
public:
    HeaderWitness(std::string name, std::vector<Declaration> functions, const Question& question)
        : name_(std::move(name)),
          functions_(std::move(functions)),
          target_(question.target),
          has_binaries_(question.has_binaries) {
        for (const Declaration& function : functions_) {
            by_link_name_.emplace(function.link_name.text.empty() ? function.name : function.link_name.text, &function);
            by_name_.emplace(function.name, &function);
        }
        for (const Import& declared : question.imports) {
            const Declaration* found = find_linked(declared);
            bound_.insert(found);
            if (declared.library.empty()) continue;
            Share& share = shares_[declared.library];
            share.all += 1;
            share.found += found != nullptr || by_name_.contains(declared.source_name) ? 1 : 0;
        }
        for (const auto& [library, share] : shares_) {
            const bool is_named = std::ranges::count(question.libraries, library) != 0;
            if (!is_named && is_for_other_system(library, shares_, target_)) foreign_.insert(library);
        }
        for (const Declaration& function : functions_) {
            if (!function.is_system && !bound_.contains(&function)) unbound_names_.push_back(function.name);
        }
    }

    std::optional<Verdict> examine(const Import& declared) override {
        if (foreign_.contains(declared.library)) return std::nullopt;
        const Declaration* native = find_linked(declared);
        if (native == nullptr && declared.binding.lookup().is_by_compiler) native = find_unbound(declared.source_name);
        if (native == nullptr) return std::nullopt;
        return hold_against_signature(declared, *native, place_of(*native) + " declares", sound_);
    }

    std::optional<Verdict> examine_absence(const Import& declared) override {
        const bool is_ours = declared.library.empty() ? declared.is_expected
                                                      : shares_[declared.library].is_most() || shares_.size() == 1;
        if (!is_ours || foreign_.contains(declared.library)) return std::nullopt;
        // A library may export more than its header declares, and the binary has the last word.
        Verdict verdict{.undecided = format("{} does not declare it", name_)};
        if (has_binaries_ || !declared.call.is_lowered()) return verdict;
        const Binding::Lookup lookup = declared.binding.lookup();
        if (const Declaration* cxx = find_unbound(declared.source_name); cxx != nullptr && cxx->needs_symbol) {
            const Call call = plan_call(*cxx);
            if (!call.is_lowered() || !demangle(call.symbol)) return verdict;
            const std::string& symbol = cxx->link_name.text;
            verdict.findings.push_back(
                {FindingKind::missing,
                 "symbol",
                 format("the library's symbol is {}, not {}, so {}", symbol, declared.symbol, lookup.failure),
                 {format("{} declares, with C++ linkage: {}", place_of(*cxx), cxx->declaration)},
                 declared.binding.fix_symbol(declared, symbol)});
        } else if (lookup.is_at_run_time && ++suggestions_ <= max_suggestions) {
            const NearName near = nearest(declared, unbound_names_);
            if (!near.is_slip) return verdict;
            verdict.findings.push_back(
                {FindingKind::missing,
                 "symbol",
                 format("the header has no {}, so unless the library exports what it does not declare, {}",
                        declared.symbol, lookup.failure),
                 {format("{} declares {}, which nothing imports.", place_of(*by_name_.find(near.name)->second),
                         near.name)},
                 near.is_same_function ? declared.binding.fix_symbol(declared, near.name)
                                       : Fix{.advice = format("Check whether {} is the function meant.", near.name)}});
        }
        return verdict;
    }

private:
    [[nodiscard]] std::string place_of(const Declaration& function) const {
        return function.file.empty() ? name_ : format("{}:{}", function.file, function.line);
    }

    [[nodiscard]] const Declaration* find_linked(const Import& declared) const {
        for (const std::string& name : declared.names) {
            const std::optional<SymbolName> plain = undecorate(name, target_);
            const auto found = by_link_name_.find(plain && plain->argument_bytes ? plain->name : name);
            if (found != by_link_name_.end()) return found->second;
        }
        return nullptr;
    }

    /// The one function of that name that no declaration links to.
    [[nodiscard]] const Declaration* find_unbound(const std::string& name) const {
        const Declaration* found = nullptr;
        for (auto [entry, end] = by_name_.equal_range(name); entry != end; ++entry) {
            if (bound_.contains(entry->second)) continue;
            if (found != nullptr) return nullptr;
            found = entry->second;
        }
        return found;
    }

    std::string name_;
    std::vector<Declaration> functions_;
    Target target_;
    bool has_binaries_;
    std::map<std::string, const Declaration*, std::less<>> by_link_name_;
    std::multimap<std::string, const Declaration*> by_name_;
    std::set<const Declaration*> bound_;
    std::vector<std::string> unbound_names_;
    Shares shares_;
    std::set<std::string> foreign_;
    SoundPairs sound_;
    std::size_t suggestions_ = 0;
};

}  // namespace

std::unique_ptr<Witness> header_witness(std::string name, std::vector<Declaration> functions,
                                        const Question& question) {
    return std::make_unique<HeaderWitness>(std::move(name), std::move(functions), question);
}

}  // namespace convoke::check
