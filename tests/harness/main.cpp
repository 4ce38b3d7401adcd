#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "harness/engines/episodes.hpp"
#include "harness/proof.hpp"

namespace convoke::harness {
namespace {

struct Options {
    std::string pattern = "*";
    std::uint64_t seed = 1;
    std::size_t count = 0;
    std::size_t shown = 1;
    std::size_t contradictions_shown = 0;
    std::pair<std::size_t, std::size_t> shard{0, 1};
    std::filesystem::path kept{};
    bool list = false;
    bool tally = false;
    bool unshrunk = false;
};

void show(const Row& row, const std::vector<Finding>& findings, std::size_t count, const Options& options) {
    for (const Finding& finding : std::span(findings).first(std::min(count, findings.size()))) {
        const Finding shown = options.unshrunk ? finding : shrink(row, finding);
        fmt::print("{}\n", describe(row, shown));
        if (options.kept.empty()) continue;
        folders.kept = options.kept;
        Proof again;
        judge(row, shown.options, {&shown.source, 1}, again);
        folders.kept.clear();
    }
}

/// Whether every kind of trial had its turn, as it must unless the run was cut short.
bool is_complete(const Row& row, const Proof& proof) {
    if (!row.gaps || proof.agreed < row.count) return true;
    const std::vector<std::string> gaps = row.gaps(proof.tried);
    for (const std::string& gap : gaps) fmt::print("    {}\n", gap);
    return gaps.empty();
}

bool run_row(const Row& row, const Options& options) {
    try {
        const Proof proof = prove(row, options.seed, options.count != 0 ? options.count : row.count, options.shown);
        fmt::print("{}: {} agree, {} fail\n", row.name, proof.agreed, proof.failures.size());
        if (!proof.contradictions.empty()) {
            fmt::print("    {} more suit one side of a compiler that contradicts itself\n",
                       proof.contradictions.size());
        }
        for (const auto& [excuse, count] : proof.excused) fmt::print("    {} left out: {}\n", count, excuse);
        if (options.tally) {
            for (const auto& [kind, count] : proof.tried) fmt::print("    {} tried: {}\n", count, kind);
        }
        show(row, proof.failures, options.shown, options);
        show(row, proof.contradictions, options.contradictions_shown, options);
        return proof.failures.empty() && is_complete(row, proof);
    } catch (const std::exception& error) {
        fmt::print("{}: {}\n", row.name, error.what());
        return false;
    }
}

int run(const Options& options) {
    const std::vector<Row> rows = rows_matching(options.pattern);
    std::size_t passed = 0;
    std::size_t failed = 0;
    for (std::size_t index = options.shard.first; index < rows.size(); index += options.shard.second) {
        if (options.list) fmt::print("{}\n", rows[index].name);
        ++(options.list || run_row(rows[index], options) ? passed : failed);
        std::fflush(stdout);
    }
    if (!options.list) fmt::print("rows: {} passed, {} failed\n", passed, failed);
    return passed > 0 && failed == 0 ? 0 : 1;
}

}  // namespace
}  // namespace convoke::harness

int main(int argc, char** argv) try {
    convoke::harness::Options options;
    CLI::App app("Holds Convoke's Plans against what real compilers do.");
    app.add_option("rows", options.pattern, "A shell pattern over the rows' names");
    app.add_flag("--list", options.list, "Print the rows' names only");
    app.add_option("--count", options.count, "Signatures a row; by default, as many as the tests run");
    app.add_option("--seed", options.seed);
    app.add_option("--show", options.shown, "After how many failures a row stops and prints them")
        ->check(CLI::PositiveNumber);
    app.add_option("--contradictions", options.contradictions_shown, "How many of a compiler's own to print");
    app.add_flag("--no-shrink", options.unshrunk, "Print cases as they were generated");
    app.add_option("--shard", options.shard, "I N: run every Nth row, from the Ith");
    app.add_flag("--tally", options.tally, "Print how many cases went through each of the runtime's trials");
    app.add_option("--keep", options.kept, "A folder for the last printed case's program, source and script");
    app.add_option("--episodes", convoke::harness::chosen_episodes,
                   "A shell pattern over calls, batches, methods, adapters, guards and custom");
    auto& folders = convoke::harness::folders;
    app.add_option("--libraries", folders.libraries, "The folder with each preset's build");
    app.add_option("--sources", folders.sources, "The tree with the headers, the probes and the engine");
    CLI11_PARSE(app, argc, argv);
    for (auto* folder : {&folders.libraries, &folders.sources}) *folder = absolute(*folder);
    return convoke::harness::run(options);
} catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 2;
}
