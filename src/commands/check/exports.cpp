#include "commands/check/exports.hpp"

namespace convoke::check {

Exports::Exports(const Binary& binary, std::span<const Import> declarations, const Target& target)
    : binary_(binary), target_(target) {
    for (const Symbol& symbol : binary.symbols()) {
        const std::optional<Target>& built_for = binary.members()[symbol.member].target;
        if (!built_for || built_for->architecture != target.architecture) continue;
        const std::string name = plain_name(symbol);
        if (symbol.visibility != Visibility::exported) {
            unexported_.emplace(name, &symbol);
            continue;
        }
        by_name_.emplace(name, &symbol);
        if (symbol.is_function) names_.push_back(name);
        if (symbol.ordinal && !name.starts_with('#')) by_name_.emplace("#" + std::to_string(*symbol.ordinal), &symbol);
        // MinGW exports `_f@8` for a function that is itself called `_f`.
        if (symbol.is_export_name && symbol.name.starts_with("_" + name + "@")) by_name_.emplace("_" + name, &symbol);
    }
    for (const Import& declared : declarations) {
        if (const std::optional<Sighting> found = find(declared)) bound_.insert(&found->symbol);
    }
}

std::optional<SymbolName> Exports::decoration_of(const Symbol& symbol) const {
    std::optional<SymbolName> plain = undecorate(symbol.name, target_);
    if (!plain || plain->argument_bytes) return plain;
    // An export table drops decorations, and a name in capitals need not be Pascal's.
    const bool is_telling = !symbol.is_export_name && !plain->is_export_name && plain->name != symbol.name &&
                            plain->convention != Convention::unspecified;
    return is_telling ? plain : std::nullopt;
}

std::string Exports::plain_name(const Symbol& symbol) const {
    const std::optional<SymbolName> plain = undecorate(symbol.name, target_);
    if (!plain || (symbol.is_export_name && !plain->argument_bytes)) return symbol.name;
    return std::string(symbol.is_export_name && symbol.name.starts_with("_Z") ? "_" : "").append(plain->name);
}

std::optional<Sighting> Exports::find(const Import& declared) const {
    const Binding::Lookup lookup = declared.binding.lookup();
    const auto sight = [&](const Symbol& symbol, bool must_match_name) {
        return Sighting{binary_, symbol, {}, decoration_of(symbol), lookup, must_match_name};
    };
    const LinkName& link_name = declared.call.function.link_name;
    std::optional<Sighting> misdecorated;
    for (std::string name : declared.names) {
        const std::string whole = name;
        // An `asm` label or an entry point may spell its decoration out.
        const std::optional<SymbolName> spelled = undecorate(whole, target_);
        const bool is_spelled = spelled && (link_name.is_final || spelled->argument_bytes);
        if (is_spelled) name = spelled->name;
        for (auto [entry, end] = by_name_.equal_range(name); entry != end; ++entry) {
            const Symbol& symbol = *entry->second;
            const bool is_loaded = lookup.is_at_run_time && symbol.is_export_name;
            if (is_spelled &&
                (is_loaded ? symbol.name != whole
                           : decoration_of(symbol).value_or(*spelled).argument_bytes != spelled->argument_bytes))
                continue;
            if (is_spelled || name.starts_with('#') || (lookup.is_at_run_time && !is_loaded))
                return sight(symbol, false);
            // The only decoration that a runtime tries is Microsoft's for stdcall.
            if (is_loaded && symbol.name != whole && !symbol.name.starts_with("_" + whole + "@")) continue;
            Sighting found = sight(symbol, true);
            if (!declared.call.is_lowered() || contradictions(declared.call, found).empty()) return found;
            if (!misdecorated) misdecorated.emplace(found);
        }
    }
    return misdecorated;
}

std::vector<const Symbol*> Exports::namesakes(const Import& declared) {
    if (!by_source_name_) {
        by_source_name_.emplace();
        for (const auto& [name, symbol] : by_name_) {
            if (!symbol->is_function || bound_.contains(symbol)) continue;
            const std::optional<SymbolName> cxx = demangle(name);
            by_source_name_->emplace(cxx ? cxx->name : name, symbol);
        }
    }
    std::string name = declared.source_name;
    if (const auto plain = undecorate(name, target_); plain && plain->argument_bytes) name = std::string(plain->name);
    std::vector<const Symbol*> found;
    for (auto [entry, end] = by_source_name_->equal_range(name); entry != end; ++entry) found.push_back(entry->second);
    return found;
}

const Symbol* Exports::find_unexported(const Import& declared) const {
    for (const std::string& name : declared.names) {
        if (const auto found = unexported_.find(name); found != unexported_.end()) return found->second;
    }
    return nullptr;
}

}  // namespace convoke::check
