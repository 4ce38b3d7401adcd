#pragma once

namespace convoke::os {

/// Holds the runtime's one lock, which `fork` also takes, so a child never sees half a change.
/// No call or callback waits for it.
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

}  // namespace convoke::os
