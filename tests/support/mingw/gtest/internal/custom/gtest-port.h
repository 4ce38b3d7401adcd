#pragma once

// GoogleTest's hook for ports. Its own Notification needs std::mutex, which MinGW's win32 thread model lacks.

#include <atomic>

#define GTEST_HAS_NOTIFICATION_ 1

namespace testing::internal {

class Notification {
public:
    void Notify() { is_notified_ = true; }
    void WaitForNotification() const {
        while (!is_notified_) continue;
    }

private:
    std::atomic<bool> is_notified_ = false;
};

}  // namespace testing::internal
