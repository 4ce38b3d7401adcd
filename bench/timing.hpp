#pragma once

#include <functional>
#include <map>
#include <string>

namespace convoke::bench {

/// Does the thing to be timed `count` times.
using Loop = std::function<void(long count)>;

/// Nanoseconds for one round of each loop: the best of 60 interleaved runs.
std::map<std::string, double> time_together(const std::map<std::string, Loop>& loops);

}  // namespace convoke::bench
