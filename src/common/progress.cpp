#include "common/progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

namespace convoke {

Progress::~Progress() {
    if (is_shown_) std::fputs("\r\033[K", stderr);
}

void Progress::show(std::string_view what, std::size_t done, std::size_t total) {
    const auto now = std::chrono::steady_clock::now();
    if (now < next_) return;
    next_ = now + std::chrono::milliseconds(100);
    if (isatty(STDERR_FILENO) == 0) return;
    is_shown_ = true;
    fmt::print(stderr, "\r{}: {} of {}\033[K", what, done, total);
}

}  // namespace convoke
