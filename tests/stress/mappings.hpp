#pragma once

#include <fstream>
#include <string>

namespace convoke::stress {

inline long executable_bytes() {
    std::ifstream maps("/proc/self/maps");
    long total = 0;
    for (std::string range, access, rest; maps >> range >> access && std::getline(maps, rest);) {
        if (access[2] == 'x')
            total += static_cast<long>(std::stoull(range.substr(range.find('-') + 1), nullptr, 16) -
                                       std::stoull(range, nullptr, 16));
    }
    return total;
}

}  // namespace convoke::stress
