#include "os/lock.hpp"

#include <pthread.h>
#include <unistd.h>

namespace convoke::os {
namespace {

pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

/// Those under way, in the process `forker`. A child inherits both, and so can tell what it is.
constinit std::atomic<int> forks = 0;
constinit std::atomic<pid_t> forker = 0;

/// The thread that held it is not in this process.
void free_in_child() {
    // An earlier handler may have started threads, which get here too.
    static constinit std::atomic<pid_t> freed_by = 0;
    const pid_t self = getpid();
    while (forks != 0 && freed_by.exchange(self) == self) {
    }
    if (forks != 0) {
        pthread_mutex_init(&mutex, nullptr);
        forks = 0;
    }
    freed_by = 0;
}

/// Handlers that were registered before ours run first in the child, and may use the runtime.
void notice_fork() {
    if (forks != 0 && forker != getpid()) free_in_child();
}

void announce_fork() {
    notice_fork();
    forker = getpid();
    ++forks;
}

// At load time, because first use may be in a signal handler, where registering is not safe.
[[gnu::constructor]] void watch_forks() {
    pthread_atfork(announce_fork, [] { --forks; }, free_in_child);
}

}  // namespace

bool Lock::acquire(Patience patience) {
    if (patience == Patience::give_up) return forks == 0 && pthread_mutex_trylock(&mutex) == 0;
    notice_fork();
    return pthread_mutex_lock(&mutex) == 0;
}

void Lock::release() { pthread_mutex_unlock(&mutex); }

}  // namespace convoke::os
