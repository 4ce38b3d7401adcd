#pragma once

#include <atomic>

namespace convoke::os {

/// Holds the runtime's one lock. No call or callback waits for it, and its holder never uses the heap.
///
/// `fork` does not wait for it either: other handlers of `fork` take locks too, in an order that is not ours to choose.
/// A child frees the lock instead, and goes on from wherever its holder was. So all that it guards must be sound after
/// each store, with `in_order` between those whose order matters.
class Lock {
public:
    enum class Patience : bool { wait, give_up };

    explicit Lock(Patience patience = Patience::wait) : is_held_(acquire(patience)) {}
    ~Lock() {
        if (is_held_) release();
    }
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;

    explicit operator bool() const { return is_held_; }

private:
    static bool acquire(Patience patience);
    static void release();

    bool is_held_;
};

/// A child of `fork` that sees a later store of this thread sees the earlier ones too.
inline void in_order() { std::atomic_signal_fence(std::memory_order_seq_cst); }

}  // namespace convoke::os
