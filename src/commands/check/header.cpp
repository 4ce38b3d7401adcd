#include <fmt/format.h>

#include "commands/check/corrections.hpp"
#include "commands/check/names.hpp"
#include "commands/check/signatures.hpp"
#include "commands/check/witness.hpp"
#include "symbols/name.hpp"

namespace convoke::check {
namespace {

using fmt::format;

class HeaderWitness : public Witness {
public:
    HeaderWitness(const Header& header, std::span<const Caller> declarations, const Target& target,
                  const Against& against)
        : header_(header), target_(target), has_binaries_(!against.binaries.empty()) {
        for (const Declaration& function : header.functions) {
            by_link_name_.emplace(function.link_name.text.empty() ? function.name : function.link_name.text, &function);
            by_name_.emplace(function.name, &function);
        }
        for (const Caller& declared : declarations) {
            const Declaration* found = find_linked(declared);
            bound_.insert(found);
            if (!declared.import) continue;
            Share& share = shares_[declared.import->syntax.library];
            share.all += 1;
            share.found += found != nullptr || by_name_.contains(source_name(declared)) ? 1 : 0;
        }
        for (const auto& [library, share] : shares_) {
            const bool is_named = std::ranges::count(against.libraries, library) != 0;
            if (!is_named && is_for_other_system(library, shares_, target)) foreign_.insert(library);
        }
        for (const Declaration& function : header.functions) {
            if (!function.is_system && !bound_.contains(&function)) unbound_names_.push_back(function.name);
        }
    }

    std::optional<Verdict> examine(const Caller& declared) override {
        if (is_foreign(declared)) return std::nullopt;
        const Declaration* native = find_linked(declared);
        if (native == nullptr && !declared.import) native = find_unbound(declared.call.function.name);
        if (native == nullptr) return std::nullopt;
        if (!declared.call.is_lowered()) return Verdict{.undecided = declared.call.function.error};
        if (!native->has_prototype || !declared.call.function.has_prototype) {
            return Verdict{.undecided = "in C, `()` leaves the parameters open"};
        }
        return hold_against_signature(declared, *native, place_of(*native) + " declares", sound_);
    }

    std::optional<Verdict> examine_absence(const Caller& declared) override {
        const bool is_ours = declared.import ? shares_[declared.import->syntax.library].is_most() || shares_.size() == 1
                                             : declared.is_expected;
        if (!is_ours || is_foreign(declared)) return std::nullopt;
        // A library may export more than its header declares, and the binary has the last word.
        Verdict verdict{.undecided = format("{} does not declare it", header_.name)};
        if (has_binaries_ || !declared.call.is_lowered()) return verdict;

        const std::string wanted = declared.import ? declared.import->syntax.entry_point : declared.call.function.name;
        if (const Declaration* cxx = find_unbound(source_name(declared)); cxx != nullptr && cxx->needs_symbol) {
            const Call call = plan_call(*cxx);
            if (!call.is_lowered() || !demangle(call.symbol)) return verdict;
            const std::string& symbol = cxx->link_name.text;
            verdict.problems.push_back(
                {ProblemKind::missing,
                 "symbol",
                 format("the library's symbol is {}, not {}, so {}", symbol, wanted, failure_of(declared)),
                 {format("{} declares, with C++ linkage: {}", place_of(*cxx), cxx->declaration)},
                 Corrector(declared).renamed(symbol),
                 cxx->c_link_name ? "Or declare it extern \"C\" in the library, which gives it one name everywhere."
                                  : ""});
        } else if (declared.import && ++suggestions_ <= max_suggestions) {
            const std::string near = nearest(declared, unbound_names_, 2);
            if (near.empty()) return verdict;
            verdict.problems.push_back(
                {ProblemKind::missing,
                 "symbol",
                 format("the header has no {}, so unless the library exports what it does not declare, {}", wanted,
                        failure_of(declared)),
                 {format("{} declares {}, which nothing imports.", place_of(*by_name_.find(near)->second), near)},
                 Corrector(declared).renamed(near)});
        }
        return verdict;
    }

private:
    [[nodiscard]] bool is_foreign(const Caller& declared) const {
        return declared.import && foreign_.contains(declared.import->syntax.library);
    }

    [[nodiscard]] std::string place_of(const Declaration& function) const {
        return function.file.empty() ? header_.name : format("{}:{}", function.file, function.line);
    }

    [[nodiscard]] const Declaration* find_linked(const Caller& declared) const {
        for (const std::string& name : lookup_names(declared)) {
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

    const Header& header_;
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

std::unique_ptr<Witness> header_witness(const Header& header, std::span<const Caller> declarations,
                                        const Target& target, const Against& against) {
    return std::make_unique<HeaderWitness>(header, declarations, target, against);
}

}  // namespace convoke::check
