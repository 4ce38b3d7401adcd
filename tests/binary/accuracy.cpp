#include "binary/accuracy.hpp"

#include <fmt/format.h>

#include <bit>
#include <map>

#include "binary/binary.hpp"
#include "declaration/places.hpp"
#include "import/symbol.hpp"
#include "lower/conventions.hpp"
#include "lower/fit.hpp"
#include "lower/lower.hpp"
#include "support/process.hpp"
#include "symbols/name.hpp"

namespace convoke::testing {
namespace {

namespace fs = std::filesystem;

const Target& win32 = *find_target("i686-windows-gnu");

/// What each plain name's decoration says that it pops. A name that has two decorations says nothing.
std::map<std::string, std::optional<std::uint32_t>, std::less<>> decorated_pops(const Binary& library) {
    std::map<std::string, std::optional<std::uint32_t>, std::less<>> pops;
    for (const Symbol& symbol : library.symbols()) {
        const std::optional<SymbolName> plain = undecorate(symbol.name, win32);
        if (!symbol.is_function || symbol.forwarder.empty() || !plain || plain->convention != Convention::x86_stdcall)
            continue;
        const auto [known, is_new] = pops.emplace(plain->name, plain->argument_bytes);
        if (known->second != plain->argument_bytes) known->second.reset();
    }
    return pops;
}

void compare_library(const fs::path& dll, const fs::path& imports, const fs::path& stripped, PopsAccuracy& accuracy) {
    const auto expected = decorated_pops(Binary::open(imports).front());
    const std::vector<Binary> original = Binary::open(dll);
    std::multimap<std::uint64_t, std::string_view> own_names;
    for (const Symbol& symbol : original.front().symbols()) {
        if (!symbol.is_export_name) own_names.emplace(symbol.address, symbol.name);
    }
    const auto has_own_name = [&](const Symbol& symbol, auto matches) {
        const auto [first, last] = own_names.equal_range(symbol.address);
        return std::any_of(first, last, [&](const auto& entry) { return matches(entry.second); });
    };

    const std::vector<Binary> slices = Binary::open(stripped);
    ++accuracy.libraries;
    for (const Symbol& symbol : slices.front().symbols()) {
        const auto pops = expected.find(symbol.name);
        if (!symbol.is_function || !symbol.is_export_name || pops == expected.end() || !pops->second) continue;
        const Evidence evidence = slices.front().evidence(symbol);
        const std::optional<std::uint32_t> seen = evidence.code ? evidence.code->callee_pops : std::nullopt;
        const std::string name = fmt::format("{} {}@{}", dll.filename().string(), symbol.name, *pops->second);
        if (!evidence.forwards_to.empty()) {
            ++accuracy.forwarded;
        } else if (!seen &&
                   has_own_name(symbol, [](std::string_view own) { return own.starts_with("___wine_stub_"); })) {
            ++accuracy.stubs;
        } else if (!seen) {
            accuracy.undecided.push_back(name + ": " + evidence.code->undecided);
        } else if (seen == pops->second) {
            ++accuracy.agreed;
        } else {
            const bool is_wine = has_own_name(symbol, [&](std::string_view own) {
                const std::optional<SymbolName> plain = undecorate(own, win32);
                return plain && !own.starts_with("___wine_stub_") && plain->argument_bytes.value_or(0) == seen;
            });
            (is_wine ? accuracy.wine_differs : accuracy.wrong).push_back(fmt::format("{}: ret {}", name, *seen));
        }
    }
}

/// The piece of a Plan that covers a read, with the value that it belongs to.
std::pair<const Value*, const Piece*> piece_for(const Plan& plan, const Read& read, const Target& target) {
    std::vector<const Value*> values;
    for (const Value& value : plan.params) values.push_back(&value);
    if (plan.result.is_indirect()) values.push_back(&plan.result);
    RegisterSet wanted;
    add_register(wanted, read.reg, target.architecture);
    for (const Value* value : values) {
        for (const Piece& piece : value->pieces()) {
            const bool counts_in_widths = target.architecture == Architecture::arm32 && piece.reg.bank == Bank::vector;
            const unsigned number = counts_in_widths ? read.reg.number * 4U / piece.reg.width : read.reg.number;
            const bool covers = read.reg ? piece.reg.bank == read.reg.bank && piece.reg.number == number
                                         : !piece.reg && read.stack + target.pointer_size() > piece.stack &&
                                               read.stack < piece.stack + piece.size;
            if (covers) return {value, &piece};
        }
    }
    return {};
}

/// What the evidence says that the Plan contradicts, or nothing.
std::string contradiction(const CodeEvidence& code, const Plan& plan, bool is_variadic, const Target& target) {
    if (code.callee_pops.value_or(plan.callee_pops) != plan.callee_pops)
        return fmt::format("pops {}", *code.callee_pops);
    for (const Read& read : code.reads) {
        const auto [value, piece] = piece_for(plan, read, target);
        const std::string place =
            fmt::format("{} at {:#x}", place_name({0, 0, read.stack, read.reg, {}}, target.architecture), read.address);
        if (piece == nullptr && !is_variadic) return "reads " + place;
        if (piece == nullptr || value->is_indirect() || value->type->is_record()) continue;
        if (read.size > std::max(piece->size, 4U)) return fmt::format("reads {} bytes of {}", read.size, place);
        if (read.float_size != 0 && value->type->kind == Kind::floating &&
            read.float_size != std::min(value->type->size, 10U)) {
            return fmt::format("reads a float of {} bytes in {}", read.float_size, place);
        }
    }
    const Piece* result = plan.result.mode == Mode::direct ? &plan.result.pieces().front() : nullptr;
    const Bank bank = result != nullptr ? result->reg.bank : Bank::none;
    if (code.returns_x87 == (bank != Bank::x87)) return "is wrong about the x87 stack";
    if (code.returns_vector &&
        (plan.result.mode != Mode::direct ||
         std::ranges::none_of(plan.result.pieces(), [](const Piece& p) { return p.reg.bank == Bank::vector; }))) {
        return "returns a vector";
    }
    if (code.saves_variadic_registers && !is_variadic) return "is variadic";
    if (result != nullptr &&
        ((bank == Bank::integer  ? code.unwritten.integer
          : bank == Bank::vector ? code.unwritten.vector
                                 : 0) &
         1) != 0 &&
        piece_for(plan, {.reg = result->reg}, target).second == nullptr) {
        return "leaves its result unwritten";
    }
    return {};
}

void count_places(const CodeEvidence& code, const Plan& plan, const Target& target, ReadsAccuracy& accuracy) {
    RegisterSet arguments;
    for (const Value& value : plan.params) {
        for (const Piece& piece : value.pieces()) {
            add_register(arguments, piece.reg, target.architecture);
            ++accuracy.places;
            const auto is_of_piece = [&](const Read& read) { return piece_for(plan, read, target).second == &piece; };
            accuracy.found += std::ranges::any_of(code.reads, is_of_piece) ? 1U : 0U;
        }
    }
    const RegisterSet possible = code.possible_registers;
    const auto count = [](std::uint32_t a, std::uint32_t b) {
        return static_cast<std::size_t>(std::popcount(a)) + static_cast<std::size_t>(std::popcount(b));
    };
    accuracy.possible_and_true += count(possible.integer & arguments.integer, possible.vector & arguments.vector);
    accuracy.possible_and_false += count(possible.integer & ~arguments.integer, possible.vector & ~arguments.vector);
}

void hold(const std::string& name, const CodeEvidence& code, const Declaration& function, ReadsAccuracy& accuracy) {
    const Signature& signature = function.signature;
    std::vector<Value> values(signature.params.size());
    Plan plan{.params = values};
    if (lower(signature, function.target, plan)) return;
    ++accuracy.functions;
    const std::size_t unseen = accuracy.places - accuracy.found;
    if (!signature.is_variadic) count_places(code, plan, function.target, accuracy);
    const bool is_decided = code.callee_pops || code.never_returns;
    if (accuracy.places - accuracy.found != unseen || !is_decided) accuracy.missed.push_back(name);
    const std::string fault = contradiction(code, plan, signature.is_variadic, function.target);
    if (!fault.empty()) accuracy.wrong.push_back(fmt::format("{}: {}; {}", name, fault, function.declaration));
}

}  // namespace

PopsAccuracy measure_pops(const std::vector<std::string>& names, const std::vector<std::string>& strip_options) {
    PopsAccuracy accuracy;
    for (const fs::directory_entry& entry : fs::directory_iterator(wine_folder)) {
        const std::string name = entry.path().stem();
        const fs::path imports = fs::path("/usr/i686-w64-mingw32/lib") / ("lib" + name + ".a");
        const bool is_wanted = names.empty() || std::ranges::find(names, name) != names.end();
        if (!is_wanted || entry.path().extension() != ".dll" || !fs::exists(imports)) continue;
        // Alone in its folder, a DLL gets no help from its neighbours.
        const ScratchFolder folder;
        std::vector<std::string> strip{"llvm-strip-19", "--strip-all", entry.path(), "-o",
                                       folder / entry.path().filename().string()};
        strip.insert(strip.end(), strip_options.begin(), strip_options.end());
        if (const Outcome outcome = run(strip); outcome.status != 0) throw std::runtime_error(outcome.err);
        compare_library(entry.path(), imports, strip[4], accuracy);
    }
    return accuracy;
}

void measure_reads(const std::string& path, ReadsAccuracy& accuracy) {
    const std::vector<Binary> slices = Binary::open(path);
    const Binary& binary = slices.front();
    for (const Symbol& symbol : binary.symbols()) {
        // A compiler may give a static function any convention.
        if (!symbol.is_function || symbol.visibility > Visibility::hidden || symbol.is_export_name) continue;
        const Evidence evidence = binary.evidence(symbol);
        if (!evidence.code || !evidence.debug || !evidence.debug->error.empty()) continue;
        const Target& target = *binary.members()[symbol.member].target;
        Declaration function = *evidence.debug;
        const std::optional<SymbolName> plain = undecorate(symbol.name, target);
        if (plain && plain->argument_bytes) function.signature.convention = plain->convention;
        hold(path + " " + symbol.name, *evidence.code, function, accuracy);
    }
}

void measure_names(const std::string& path, ReadsAccuracy& accuracy) {
    const std::vector<Binary> slices = Binary::open(path);
    const Binary& binary = slices.front();
    for (const Symbol& symbol : binary.symbols()) {
        if (!symbol.is_function || !symbol.is_export_name || !symbol.name.starts_with('?')) continue;
        const SymbolReport report = explain_symbol(symbol.name, binary.target().value(), true);
        if (report.kind == SymbolKind::data) accuracy.wrong.push_back(path + " " + symbol.name + ": is data");
        if (!report.is_decided()) continue;
        const Evidence evidence = binary.evidence(symbol);
        if (evidence.code) hold(path + " " + symbol.name, *evidence.code, report.call->function, accuracy);
    }
}

}  // namespace convoke::testing
