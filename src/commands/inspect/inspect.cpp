#include "commands/inspect/inspect.hpp"

#include <fmt/format.h>

#include <functional>
#include <map>
#include <set>
#include <utility>

#include "common/input_error.hpp"
#include "common/progress.hpp"
#include "common/suggest.hpp"
#include "declaration/places.hpp"
#include "import/symbol.hpp"
#include "lower/conventions.hpp"
#include "lower/fit.hpp"
#include "lower/lower.hpp"
#include "symbols/name.hpp"

namespace convoke {
namespace {

using fmt::format;

Usage usage_of(const std::optional<CodeEvidence>& code, const Target& target) {
    if (!code) return {};
    Usage usage{.destroyed = code->destroyed,
                .stack_start = code->stack_read,
                .stack_end = code->stack_read,
                .callee_pops = code->callee_pops};
    for (const Read& read : code->reads) {
        add_register(usage.registers, read.reg, target.architecture);
        if (read.float_size != 0) add_register(usage.floats, read.reg, target.architecture);
        if (!read.reg) usage.stack_start = std::min(usage.stack_start, read.stack);
    }
    return usage;
}

/// Calls `visit` with the signature's Plan in a convention, if it has one.
template <typename Visit>
void with_plan(Signature signature, Convention convention, const Target& target, Visit visit) {
    signature.convention = convention;
    std::vector<Value> values(signature.params.size());
    Plan plan{.params = values};
    if (!lower(signature, target, plan) && plan.convention == convention) visit(plan);
}

class Inspector {
public:
    Inspector(Inspection& out, const Target& target)
        : out_(out), target_(target), usage_(usage_of(out.evidence.code, target)) {}

    void run() {
        read_name();
        rank();
        if (out_.evidence.debug) hold_against(*out_.evidence.debug);
        if (out_.stated != Convention::unspecified &&
            !narrow([&](Convention convention) { return convention == out_.stated; })) {
            out_.notes.push_back(
                format("It is marked {}, but its code does not fit that convention alone.", name_of(out_.stated)));
        }
        // An attribute on one function is rare beside the setting for the whole file.
        if (out_.member().float_abi)
            narrow(
                [&](Convention convention) { return convention == conventions_of(target_).front() || is_variadic(); });
        for (const auto& [ignored, convention] : ranked_) {
            out_.conventions.push_back(convention);
            if (ignored == ranked_.front().first) ++out_.likely_count;
        }
        if (out_.evidence.code) list_reads(*out_.evidence.code);
    }

private:
    [[nodiscard]] bool is_variadic() const {
        return out_.evidence.debug ? out_.evidence.debug->signature.is_variadic
                                   : out_.evidence.code && out_.evidence.code->saves_variadic_registers;
    }

    void read_name() {
        const Symbol& symbol = *out_.symbol;
        if (scheme_of(symbol.name) != Scheme::c) {
            const SymbolReport report = explain_symbol(symbol.name, target_, true);
            out_.declaration = report.declaration;
            if (symbol.name.starts_with('?')) out_.stated = report.convention;
        }
        const std::optional<SymbolName> plain = undecorate(symbol.name, target_);
        if (plain && plain->argument_bytes) out_.stated = plain->convention;
        usage_.has_plain_name =
            plain && !plain->argument_bytes && !symbol.is_export_name && !symbol.name.starts_with('?');
    }

    void rank() {
        for (const Convention convention :
             conventions_of(target_.with(out_.binary->knows_compiler() ? target_.compiler : Compiler::clang))) {
            std::optional<std::uint32_t> ignored = fit(usage_, convention, target_);
            if (!ignored && !out_.binary->knows_compiler())
                ignored = fit(usage_, convention, target_.with(Compiler::clang));
            if (ignored) ranked_.emplace_back(*ignored, convention);
        }
        // Assembly, or an `asm` label, may give a function any name.
        if (ranked_.empty() && std::exchange(usage_.has_plain_name, false)) return rank();
        std::ranges::stable_sort(ranked_, {}, &Ranked::first);
    }

    /// Keeps the conventions that pass, unless none does.
    template <typename Test>
    bool narrow(Test passes) {
        std::vector<Ranked> kept = ranked_;
        std::erase_if(kept, [&](const Ranked& entry) { return !passes(entry.second); });
        if (!kept.empty()) ranked_ = kept;
        return !kept.empty();
    }

    void hold_against(const Declaration& debug) {
        out_.declaration = debug.declaration;
        if (out_.stated == Convention::unspecified) out_.stated = debug.signature.convention;
        if (debug.error == foreign_convention) ranked_.clear();
        if (!debug.error.empty() || !out_.evidence.code) return;
        narrow([&](Convention convention) {
            bool passes = false;
            with_plan(debug.signature, convention, target_,
                      [&](const Plan& plan) { passes = fits(usage_, plan, debug.signature.is_variadic, target_); });
            return passes;
        });
    }

    /// The place of an integer register among the likeliest convention's arguments.
    [[nodiscard]] std::size_t position_of(Register reg) const {
        static constexpr Type integer = scalar_type(Kind::signed_integer, 4, 4);
        static constexpr std::array<const Type*, 8> params{&integer, &integer, &integer, &integer,
                                                           &integer, &integer, &integer, &integer};
        std::size_t position = params.size();
        if (ranked_.empty() || reg.bank != Bank::integer) return position;
        with_plan({.result = &integer, .params = params, .named_count = params.size()}, ranked_.front().second, target_,
                  [&](const Plan& plan) {
                      const auto holds = [&](const Value& value) { return value.pieces().front().reg == reg; };
                      position =
                          static_cast<std::size_t>(std::ranges::find_if(plan.params, holds) - plan.params.begin());
                  });
        return position;
    }

    void list_reads(const CodeEvidence& code) {
        std::multimap<std::size_t, ShownRead> ordered;
        for (std::size_t i = 0; i < code.reads.size(); ++i) {
            Read read = code.reads[i];
            const bool is_single = target_.architecture == Architecture::arm32 && read.reg.bank == Bank::vector;
            if (is_single && read.reg.number % 2 == 0 && i + 1 < code.reads.size() &&
                code.reads[i + 1].reg.bank == Bank::vector && code.reads[i + 1].reg.number == read.reg.number + 1 &&
                (read.float_size == 8 || code.reads[i + 1].address == read.address)) {
                read.reg = {Bank::vector, static_cast<std::uint8_t>(read.reg.number / 2), 8};
                read.size = static_cast<std::uint8_t>(read.float_size == 8 ? 8 : read.size);
                ++i;
            }
            ordered.emplace(
                position_of(read.reg),
                ShownRead{place_name({0, read.size, read.stack, read.reg, {}}, target_.architecture), read});
        }
        for (auto& [position, shown] : ordered) out_.reads.push_back(std::move(shown));
        out_.possible_registers = register_names(code.possible_registers, target_.architecture);
    }

    using Ranked = std::pair<std::uint32_t, Convention>;

    Inspection& out_;
    Target target_;
    Usage usage_;
    std::vector<Ranked> ranked_;
};

using Choice = std::vector<std::pair<const Binary*, const Symbol*>>;

bool is_defined_function(const Symbol& symbol) {
    return symbol.is_function && symbol.visibility != Visibility::undefined;
}

template <typename Test>
Choice choose(std::span<const Binary> slices, Test passes) {
    Choice choice;
    for (const Binary& binary : slices) {
        for (const Symbol& symbol : binary.symbols()) {
            if (passes(binary, symbol)) choice.emplace_back(&binary, &symbol);
        }
    }
    return choice;
}

[[noreturn]] void refuse_name(std::span<const Binary> slices, const std::string& name, const Choice& matches) {
    const std::string& path = slices.front().path();
    if (!matches.empty()) {
        throw InputError(matches.front().second->visibility == Visibility::undefined
                             ? format("'{}' only refers to '{}'. Inspect the library that defines it.", path, name)
                             : format("'{}' is data in '{}', not a function. Leave out {} to list the functions.", name,
                                      path, setting_name(Setting::function)));
    }
    std::vector<std::string> known;
    for (const auto& [binary, symbol] :
         choose(slices, [](const Binary&, const Symbol& any) { return is_defined_function(any); })) {
        known.push_back(symbol->name);
    }
    throw InputError(format("'{}' has no function '{}'.{} Leave out {} to list them all.", path, name,
                            did_you_mean(name, known), setting_name(Setting::function)));
}

Choice choose_named(std::span<const Binary> slices, const std::string& name) {
    const std::string last_word = name.substr(name.find_last_of(":~") + 1);
    const bool is_operator = last_word.starts_with("operator");
    Choice choice = choose(slices, [&](const Binary&, const Symbol& symbol) {
        return symbol.name == name || (symbol.ordinal && name == format("#{}", *symbol.ordinal));
    });
    if (std::ranges::none_of(choice, [](const auto& entry) { return is_defined_function(*entry.second); })) {
        choice = choose(slices, [&](const Binary& binary, const Symbol& symbol) {
            const std::optional<Target>& target = binary.members()[symbol.member].target;
            if (symbol.name == name) return true;
            if (!target || (!is_operator && symbol.name.find(last_word) == symbol.name.npos)) return false;
            const std::string source = read_symbol(symbol.name, *target).name;
            return source == name || source.ends_with("::" + name);
        });
    }
    const Choice matches = choice;
    std::erase_if(choice, [](const auto& entry) { return !is_defined_function(*entry.second); });
    if (choice.empty()) refuse_name(slices, name, matches);
    // A DLL that is not stripped has its exports in its symbol table too.
    const auto is_exported = [](const auto& entry) { return entry.second->visibility == Visibility::exported; };
    if (std::ranges::any_of(choice, is_exported)) std::erase_if(choice, std::not_fn(is_exported));
    return choice;
}

Choice choose_all(std::span<const Binary> slices, bool wants_all) {
    const auto down_to = [&](Visibility least) {
        std::set<std::pair<const Binary*, std::uint64_t>> exported;
        return choose(slices, [&](const Binary& binary, const Symbol& symbol) {
            if (symbol.is_export_name) exported.emplace(&binary, symbol.address);
            return symbol.is_function && symbol.visibility <= least &&
                   (symbol.is_export_name || !exported.contains({&binary, symbol.address}));
        });
    };
    // A program exports nothing of its own, as a rule.
    const bool is_program = slices.front().kind() == FileKind::executable;
    Choice choice = down_to(wants_all ? Visibility::local : is_program ? Visibility::hidden : Visibility::exported);
    if (!choice.empty()) return choice;
    const bool has_others = !down_to(Visibility::local).empty();
    throw InputError(
        format("'{}' exports no function. {}", slices.front().path(),
               has_others ? "Add " + setting_name(Setting::all_functions) + " to inspect those that it keeps to itself."
                          : "Give a library, or a file that is not stripped."));
}

}  // namespace

std::vector<Inspection> inspect(std::span<const Binary> slices, const InspectRequest& request) {
    Choice choice = request.names.empty() ? choose_all(slices, request.all) : Choice{};
    for (const std::string& name : request.names) {
        for (const auto& entry : choose_named(slices, name)) {
            if (std::ranges::find(choice, entry) == choice.end()) choice.push_back(entry);
        }
    }
    std::vector<Inspection> inspections;
    inspections.reserve(choice.size());
    Progress progress;
    for (const auto& [binary, symbol] : choice) {
        progress.show("inspecting functions", inspections.size(), choice.size());
        Inspection& out = inspections.emplace_back(binary, symbol, binary->evidence(*symbol));
        if (out.member().target) Inspector(out, *out.member().target).run();
        // The signature has served, and its types are most of the memory.
        out.evidence.debug.reset();
        if (!request.wants_instructions || !out.evidence.code) continue;
        for (ShownRead& shown : out.reads) shown.instruction = binary->instruction_at(*symbol, shown.read.address);
        if (out.evidence.code->return_address != 0)
            out.return_instruction = binary->instruction_at(*symbol, out.evidence.code->return_address);
    }
    return inspections;
}

}  // namespace convoke
