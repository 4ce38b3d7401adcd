#pragma once

namespace convoke::stress {

/// Which of the libraries' requests for memory and mappings fail, and what they hold. For one thread.
struct Faults {
    long requests = 0;
    long first_failure = -1;
    long last_failure = -1;
    /// As under PR_SET_MDWE, so that code is mapped from a file.
    bool refuses_mprotect = false;

    struct Held {
        long blocks = 0;
        long mapped_bytes = 0;
        long files = 0;
        long locks_across_heap = 0;
        friend bool operator==(const Held&, const Held&) = default;
    } held;
};

inline Faults faults;

}  // namespace convoke::stress
