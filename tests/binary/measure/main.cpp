// Prints the accuracy figures of docs/inspect.md, with every case that is not right.

#include <fmt/format.h>

#include "binary/accuracy.hpp"

namespace {

using namespace convoke::testing;

void list(std::string_view label, const std::vector<std::string>& lines) {
    for (const std::string& line : lines) fmt::print("{}: {}\n", label, line);
}

double percent(std::size_t part, std::size_t whole) {
    return 100.0 * static_cast<double>(part) / static_cast<double>(whole);
}

void report_pops(const std::vector<std::string>& strip_options) {
    const PopsAccuracy pops = measure_pops({}, strip_options);
    list("undecided", pops.undecided);
    list("Wine differs from MinGW", pops.wine_differs);
    list("wrong", pops.wrong);
    const std::size_t own = pops.decided() + pops.undecided.size();
    fmt::print("{} DLLs; left out: {} forwarded, {} stubs\n", pops.libraries, pops.forwarded, pops.stubs);
    fmt::print("{} functions, {} decided ({:.2f}%), {} where Wine differs from MinGW, {} wrong\n", own, pops.decided(),
               percent(pops.decided(), own), pops.wine_differs.size(), pops.wrong.size());
}

void report_reads(void (*measure)(const std::string&, ReadsAccuracy&), const std::vector<std::string>& paths) {
    ReadsAccuracy reads;
    for (const std::string& path : paths) measure(path, reads);
    list("wrong", reads.wrong);
    fmt::print(
        "{} functions, {} wrong; {} of {} argument places seen read ({:.1f}%); possible registers: {} true, {} false\n",
        reads.functions, reads.wrong.size(), reads.found, reads.places, percent(reads.found, reads.places),
        reads.possible_and_true, reads.possible_and_false);
}

}  // namespace

int main(int argc, char** argv) try {
    const std::string_view mode = argc > 1 ? argv[1] : "";
    if (mode != "pops" && mode != "reads" && mode != "names")
        throw std::runtime_error("usage: measure_inspect pops [STRIP_OPTION...] | reads FILE... | names DLL...");
    const std::vector<std::string> arguments(argv + 2, argv + argc);
    if (mode == "pops") {
        report_pops(arguments);
    } else {
        report_reads(mode == "reads" ? measure_reads : measure_names, arguments);
    }
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
}
