#pragma once

#include <gtest/gtest.h>

#include <convoke/convoke.hpp>
#include <set>

namespace convoke::testing {

/// Knows every object of its class that is alive, by address, and so notices one that was copied as bytes, destroyed
/// twice or never.
class Tracked {
public:
    /// Copying an object with this value throws it.
    static constexpr int uncopyable = -1;
    static inline std::set<const Tracked*> alive;
    static inline int copies = 0;

    explicit Tracked(int value) : value_(value) { enter(); }
    Tracked(const Tracked& other) : value_(other.value()) {
        if (value_ == uncopyable) throw int{uncopyable};
        ++copies;
        enter();
    }
    Tracked(Tracked&& other) noexcept : value_(other.value()) { enter(); }
    Tracked& operator=(const Tracked&) = delete;
    ~Tracked() { expect(alive.erase(this) == 1); }

    [[nodiscard]] int value() const {
        expect(alive.contains(this));
        return value_;
    }

private:
    static void expect(bool holds) { EXPECT_TRUE(holds) << "an object is not where it was constructed"; }
    void enter() const { expect(alive.insert(this).second); }

    int value_;
};

/// Runs `body` on the plan, interpreted and then compiled where it can be. No object may be left after either.
inline void each_way(const auto& plan_or_callback, const std::function<void()>& body) {
    for (const char* way : {"interpreted", "compiled"}) {
        SCOPED_TRACE(way);
        Tracked::copies = 0;
        body();
        EXPECT_TRUE(Tracked::alive.empty());
        std::ignore = plan_or_callback.compile();
    }
}

}  // namespace convoke::testing
