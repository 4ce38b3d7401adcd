#include "harness/proof.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/program.hpp"

namespace convoke::harness {
namespace {

/// Rows draw different cases from one seed. This is FNV-1a, since std::hash differs between libraries.
std::uint64_t mix(std::uint64_t seed, std::string_view text) {
    for (const char c : text) seed = (seed ^ static_cast<unsigned char>(c)) * 0x100000001b3;
    return seed;
}

/// For a case that no compiler of the row takes, or that Convoke knows it cannot lay out.
const char* excuse_for(std::string_view message) {
    if (message.find("in an otherwise empty") != message.npos) return "G++ takes no flexible array after nothing";
    if (message.find("isn't a multiple of its alignment") != message.npos) {
        return "Microsoft's ABI has no array of a type that is smaller than its alignment";
    }
    if (message.find("[[no_unique_address]], which Convoke") != message.npos) {
        return "G++ fills a base's padding, and Convoke refuses the class";
    }
    return nullptr;
}

bool judge_or_bisect(const Row& row, BuildOptions options, std::span<const Case> cases, Proof& proof);

bool bisect(const Row& row, BuildOptions options, std::span<const Case> cases, Proof& proof) {
    return judge_or_bisect(row, options, cases.first(cases.size() / 2), proof) &&
           judge_or_bisect(row, options, cases.subspan(cases.size() / 2), proof);
}

/// Returns false when a case does not build; that case is then the last failure.
bool judge_or_bisect(const Row& row, BuildOptions options, std::span<const Case> cases, Proof& proof) {
    Batch batch;
    try {
        batch = prepare(row, options, cases);
    } catch (const std::exception& error) {
        const char* excuse = excuse_for(error.what());
        if (excuse == nullptr) throw;
        if (cases.size() > 1) return bisect(row, options, cases, proof);
        ++proof.excused[excuse];
        return true;
    }
    std::vector<Verdict> verdicts;
    try {
        if (!batch.subjects.empty()) verdicts = row.judge(batch);
    } catch (const BuildError& error) {
        if (const char* excuse = excuse_for(error.what()); excuse != nullptr && cases.size() == 1) {
            ++proof.excused[excuse];
            return true;
        }
        if (cases.size() == 1) {
            proof.failures.push_back({cases.front(), options, {.other = fmt::format("build: {}", error.what())}});
            return false;
        }
        return bisect(row, options, cases, proof);
    }
    for (const auto& [excuse, count] : batch.excused) proof.excused[excuse] += count;
    for (std::size_t index = 0; index < verdicts.size(); ++index) {
        const Verdict& verdict = verdicts[index];
        if (verdict.is_failure() || verdict.contradicts_itself) {
            auto& findings = verdict.is_failure() ? proof.failures : proof.contradictions;
            const Subject& subject = batch.subjects[index];
            const BuildOptions same{options.language, options.optimize, options.variant_of(subject.number), 0};
            findings.push_back({subject.source, same, verdict});
        } else if (!verdict.refusal.empty()) {
            ++proof.excused[verdict.refusal];
        } else {
            ++proof.agreed;
            for (const std::string& kind : verdict.tried) ++proof.tried[kind];
        }
    }
    return true;
}

}  // namespace

void judge(const Row& row, BuildOptions options, std::span<const Case> cases, Proof& proof) {
    judge_or_bisect(row, options, cases, proof);
}

Proof prove(const Row& row, std::uint64_t seed, std::size_t count, std::size_t max_failures) {
    Proof proof;
    if (row.features.is_deduced()) {
        // The library's headers are slow to compile, so there are few batches, and refusals count as cases.
        for (std::size_t done = 0; done < count && proof.failures.size() < max_failures; done += row.batch_size) {
            const std::uint64_t batch_seed = mix(seed, fmt::format("{} {}", row.name, done));
            judge(row, {Language::cxx, done / row.batch_size % 2 == 1},
                  generate(row.features, Language::cxx, batch_seed, std::min(row.batch_size, count - done)), proof);
        }
        if (proof.agreed == 0 && proof.failures.empty()) throw std::runtime_error("every case is refused");
        return proof;
    }
    const std::size_t languages = row.features.cxx ? 2 : 1;
    const std::size_t size = std::min(row.batch_size, count * 9 / 10 / languages + 1);
    const auto wants_more = [&] {
        if (proof.agreed < count) return true;
        // Few signatures suit some kinds of trial, so a full run goes on until those have had their turn.
        return row.gaps && count >= row.count && proof.agreed < 6 * count && !row.gaps(proof.tried).empty();
    };
    for (std::size_t round = 0; wants_more() && proof.failures.size() < max_failures; ++round) {
        // Optimised code costs more to build, so its batches are a ninth of the size. It comes first,
        // which leaves the cheap batches to make up for the cases that are excused.
        const std::uint64_t batch_seed = mix(seed, fmt::format("{} {}", row.name, round));
        const BuildOptions options{round % languages == 0 ? Language::c : Language::cxx, round / languages % 2 == 0,
                                   static_cast<std::uint32_t>(batch_seed >> 40)};
        const std::size_t missing = proof.agreed < count ? count - proof.agreed : size;
        const std::size_t wanted = options.optimize ? size / 9 + 1 : std::min(size, missing) * 11 / 10 + 1;
        judge(row, options, generate(row.features, options.language, batch_seed, wanted), proof);
        if (round > 8 && proof.agreed == 0) throw std::runtime_error("every case is excused");
    }
    return proof;
}

Finding shrink(const Row& row, Finding finding) {
    constexpr std::size_t step = 40;
    std::vector<Case> candidates = simpler_cases(finding.source);
    for (std::size_t start = 0; start < candidates.size();) {
        Proof proof;
        judge(row, finding.options, std::span(candidates).subspan(start, std::min(step, candidates.size() - start)),
              proof);
        const auto& found = finding.verdict.is_failure() ? proof.failures : proof.contradictions;
        const auto same = std::ranges::find_if(found, [&](const Finding& other) {
            return other.verdict.other.substr(0, 5) == finding.verdict.other.substr(0, 5);
        });
        start += step;
        if (same != found.end()) {
            finding = *same;
            candidates = simpler_cases(finding.source);
            start = 0;
        }
    }
    return finding;
}

std::string describe(const Row& row, const Finding& finding) {
    const Verdict& verdict = finding.verdict;
    std::string text =
        fmt::format("// {}, {} at -O{}\n{}", row.name, finding.options.language == Language::cxx ? "C++" : "C",
                    finding.options.optimize ? 1 : 0, describe(row, finding.source));
    if (!verdict.other.empty()) text += fmt::format("// {}\n", verdict.other);
    if (!verdict.as_caller.empty()) text += fmt::format("// compiled caller: {}\n", verdict.as_caller);
    if (!verdict.as_callee.empty()) text += fmt::format("// compiled callee: {}\n", verdict.as_callee);
    if (verdict.contradicts_itself) text += "// The compiler's own caller and callee disagree.\n";
    return text;
}

}  // namespace convoke::harness
