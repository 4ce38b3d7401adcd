#include "harness/program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <sstream>

#include "harness/target/protocol.h"

namespace convoke::harness {
namespace {

/// The N of `wordN_` in a symbol, however that is mangled. Pascal's are in upper case.
std::optional<std::size_t> number_after(std::string_view word, std::string symbol) {
    std::ranges::transform(symbol, symbol.begin(), [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
    const std::size_t start = symbol.find(word);
    if (start == std::string::npos || std::isdigit(symbol[start + word.size()]) == 0) return std::nullopt;
    return std::stoul(symbol.substr(start + word.size()));
}

/// Calls `visit(name, is_defined)` for each line of `llvm-nm --format=posix`.
void for_each_symbol(const std::string& listing, auto visit) {
    std::istringstream lines(listing);
    for (std::string line; std::getline(lines, line);) {
        const std::size_t end = line.find(' ');
        // MinGW's `.refptr.shared_` is a pointer to the block, and not the block.
        if (end != std::string::npos && line[0] != '.') visit(line.substr(0, end), line[end + 1] != 'U');
    }
}

std::string flags_for(BuildOptions options) {
    return fmt::format(
        "{} {} -w -pipe -ffreestanding -fno-strict-aliasing -fno-stack-protector "
        "-fno-asynchronous-unwind-tables",
        options.language == Language::cxx ? "-std=gnu++17 -fno-exceptions -fno-rtti -fno-access-control" : "-std=gnu17",
        options.optimize ? "-O1" : "-O0");
}

}  // namespace

void Script::step(std::uint32_t kind, std::uint32_t to, std::uint32_t from, std::uint32_t size) {
    const std::array words{kind, to, from, size};
    bytes.append(reinterpret_cast<const char*>(words.data()), sizeof words);
}

void Script::write(std::uint32_t to, ByteSpan data) {
    step(STEP_WRITE, to, 0, static_cast<std::uint32_t>(data.size()));
    bytes.append(reinterpret_cast<const char*>(data.data()), data.size());
}

void Script::report(std::uint32_t from, std::uint32_t size) {
    step(STEP_REPORT, 0, from, size);
    report_size += size;
}

void Script::append(const Script& more) {
    bytes += more.bytes;
    report_size += more.report_size;
}

Program::Program(const Batch& batch, std::vector<std::string> environment)
    : batch_(batch), environment_(std::move(environment)) {
    const SourceFile source = batch.row->write_source(batch);
    // When Clang crashes, it should do so quickly and leave nothing outside the folder.
    environment_.insert(environment_.end(), {"LLVM_DISABLE_SYMBOLIZATION=1", "TMPDIR=" + folder_.path().string(),
                                             "SOURCE=" + source.name, "FLAGS=" + flags_for(batch.options),
                                             "TARGET=" + (folders.sources / "tests/harness/target").string()});
    folder_.write(source.name, source.text);
    const std::string list = "\nllvm-nm-19 --extern-only --format=posix ";
    const std::string listing = build_step(fmt::format("{{ {}\n}} >&2{}cases.o", batch.row->compile, list));
    const bool is_stand_in = std::filesystem::exists(folder_ / "symbols.o");
    for_each_symbol(is_stand_in ? build_step(list + "symbols.o") : listing, [&](const std::string& name, bool) {
        if (const auto number = number_after("callee", name)) callee_symbols_.emplace(*number, name);
    });
    write_symbols(listing);
    build_step("llvm-objcopy-19 --redefine-syms=renames cases.o\n" + batch.row->link);
}

/// Gives the object's symbols plain names, whatever its format, and lists them in symbols.s.
void Program::write_symbols(const std::string& listing) {
    std::string renames;
    std::set<std::string> defined;
    for_each_symbol(listing, [&](const std::string& name, bool is_defined) {
        std::string plain;
        if (const auto callee = number_after("callee", name)) plain = fmt::format("callee_{}", *callee);
        if (const auto caller = number_after("caller", name)) plain = fmt::format("caller_{}", *caller);
        if (name.find("layouts_") != std::string::npos) plain = "layouts_";
        if (!is_defined && number_after("probe", name)) plain = "probe_entry";
        if (!is_defined && name.ends_with("shared_")) plain = "shared_";
        if (plain.empty() && name.starts_with('?')) {
            // In ELF, what follows an `@` is a version, so that two methods of one name would clash.
            plain = name;
            std::ranges::replace(plain, '@', '.');
        }
        // A constructor has two symbols, which without virtual bases are the same code.
        if (!plain.empty() && (!is_defined || defined.insert(plain).second)) renames += name + " " + plain + "\n";
    });
    folder_.write("renames", renames);
    checks_layouts_ = defined.contains("layouts_");

    std::string table = ".data\n.balign 8\n.globl symbols_\nsymbols_:\n.dc.a probe_receive\n";
    const auto add = [&](const std::string& name) { table += ".dc.a " + (defined.contains(name) ? name : "0") + "\n"; };
    add("layouts_");
    table += ".dc.a 0, 0\n";
    for (const Subject& subject : batch_.subjects) {
        add(fmt::format("callee_{}", subject.number));
        add(fmt::format("caller_{}", subject.number));
    }
    folder_.write("symbols.s", table +
                                   fmt::format(".bss\n.balign 64\n.globl shared_\nshared_:\n.zero {}\n", SHARED_SIZE) +
                                   ".section .note.GNU-stack, \"\", %progbits\n");
}

std::string Program::check_symbol(const Subject& subject) const {
    const auto [first, last] = callee_symbols_.equal_range(subject.number);
    if (std::any_of(first, last, [&](const auto& entry) { return entry.second == subject.call.symbol; })) return {};
    return fmt::format("symbol: {}, not {}", first == last ? "none" : first->second, subject.call.symbol);
}

testing::Outcome Program::shell(const std::string& commands) const {
    return testing::run({"sh", "-ec", "ulimit -c 0\n" + commands},
                        {.environment = environment_, .folder = folder_.path()});
}

std::string Program::build_step(const std::string& commands) const {
    const testing::Outcome outcome = shell(commands);
    if (outcome.status != 0) throw BuildError(outcome.err.substr(0, 600));
    return outcome.out;
}

std::vector<Bytes> Program::run(std::span<const Script> scripts, std::size_t deaths) const {
    std::vector<Bytes> reports;
    for (; reports.size() < scripts.size() && deaths > 0; --deaths) {
        const std::span<const Script> rest = scripts.subspan(reports.size());
        std::string steps;
        for (const Script& script : rest) steps += script.bytes;
        folder_.write("script", steps);
        folder_.write("log", "");
        if (!folders.kept.empty()) {
            folder_.write("run", batch_.row->run + "\n");
            using enum std::filesystem::copy_options;
            std::filesystem::copy(folder_.path(), folders.kept, recursive | overwrite_existing);
        }
        // A limit on processor time ends a runaway without failing on a busy machine.
        const testing::Outcome outcome = shell("ulimit -t 10\n" + batch_.row->run);
        if (outcome.status == 126 || outcome.status == 127) throw std::runtime_error(outcome.err);
        const std::string log = testing::read_file(folder_ / "log");
        std::string_view unread = log;
        for (const Script& script : rest) {
            const std::string_view report = unread.substr(0, script.report_size);
            reports.emplace_back(report.begin(), report.end());
            if (report.size() < script.report_size) break;
            unread.remove_prefix(script.report_size);
        }
    }
    return reports;
}

}  // namespace convoke::harness
