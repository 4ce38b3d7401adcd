#include "table.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace convoke::bench {

void report(const Table& table) {
    if (table.engines.empty()) return;
    std::map<std::string, Loop> loops;
    for (Subject& subject : subjects()) {
        for (const Engine& engine : table.engines) loops[engine.name + subject.name] = engine.loop_for(subject);
    }
    auto times = time_together(loops);

    std::printf("\n%-28s", (table.title + ", ns").c_str());
    for (const Engine& engine : table.engines) std::printf("%11s", engine.name.c_str());
    for (const Subject& subject : subjects()) {
        std::printf("\n%-28s", subject.name.c_str());
        for (const Engine& engine : table.engines) {
            const double time = times[engine.name + subject.name];
            times[engine.name] += std::log(time) / shape_count;
            std::printf("%11.2f", time);
        }
    }
    std::printf("\n%-28s", "geometric mean");
    for (const Engine& engine : table.engines) std::printf("%11.2f", std::exp(times[engine.name]));
    std::printf("\n");
    for (const auto& [over, under] : table.ratios) {
        std::vector<double> each;
        for (const Subject& subject : subjects())
            each.push_back(times[over + subject.name] / times[under + subject.name]);
        std::printf("  %s / %s = %.2f (shapes: %.2f to %.2f)\n", over.c_str(), under.c_str(),
                    std::exp(times[over] - times[under]), std::ranges::min(each), std::ranges::max(each));
    }
}

}  // namespace convoke::bench
