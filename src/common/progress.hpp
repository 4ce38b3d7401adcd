#pragma once

#include <chrono>
#include <cstddef>
#include <string_view>

namespace convoke {

/// A line on standard error that counts along, when that is a terminal and the work takes a while.
class Progress {
public:
    Progress() = default;
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;
    ~Progress();

    /// Shows `reading files: 3 of 80`.
    void show(std::string_view what, std::size_t done, std::size_t total);

private:
    std::chrono::steady_clock::time_point next_ = std::chrono::steady_clock::now() + std::chrono::milliseconds(500);
    bool is_shown_ = false;
};

}  // namespace convoke
