// Not Google Benchmark, which the cross targets lack. Many short runs also make the best one immune to
// other work on the machine.

#include "timing.hpp"

#include <algorithm>
#include <chrono>
#include <random>
#include <vector>

namespace convoke::bench {
namespace {

constexpr int repetitions = 60;
constexpr double run_nanoseconds = 300'000;

double time(const Loop& loop, long count) {
    const auto start = std::chrono::steady_clock::now();
    loop(count);
    return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

std::map<std::string, double> time_together(const std::map<std::string, Loop>& loops) {
    struct Entry {
        const Loop* loop;
        long count;
        double* best;
    };
    std::map<std::string, double> times;
    std::vector<Entry> entries;
    for (const auto& [name, loop] : loops) {
        // Long enough for a plan to compile itself.
        constexpr long trial = 1024;
        loop(trial);
        const double once = std::min({time(loop, trial), time(loop, trial), time(loop, trial)});
        entries.push_back({&loop, trial * (1 + static_cast<long>(run_nanoseconds / once)), &(times[name] = 1e300)});
    }
    std::mt19937 random(1);
    for (int round = 0; round < repetitions; ++round) {
        std::ranges::shuffle(entries, random);
        for (const auto& [loop, count, best] : entries)
            *best = std::min(*best, time(*loop, count) / static_cast<double>(count));
    }
    return times;
}

}  // namespace convoke::bench
