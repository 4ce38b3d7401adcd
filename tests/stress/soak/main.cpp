// soak SECONDS SEED: threads, signal handlers, children and a loaded copy of the library all use the
// runtime at once. It aborts at a wrong byte, and fails if memory grows.

#include <malloc.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>

#include "../mappings.hpp"
#include "../subject/subject.hpp"

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define CONVOKE_SANITIZED
extern "C" std::size_t __sanitizer_get_current_allocated_bytes();  // NOLINT(bugprone-reserved-identifier)
#endif

namespace convoke::stress {
namespace {

using Clock = std::chrono::steady_clock;
using Shared = std::shared_ptr<const Subject>;

constexpr std::size_t worker_count = 4;
constexpr int phase_count = 10;
/// Few enough that their code stays under the cap, past which nothing would be compiled any more.
constexpr std::size_t signature_count = 2000;

const Api linked;
std::uint64_t first_seed;
std::atomic<std::uint64_t> objects, calls, compiled_calls, signalled_calls, forks, loads;

Shared make_subject(const Api& api, Random& random) {
    auto subject = std::make_shared<const Subject>(api, first_seed * signature_count + random.below(signature_count));
    require(subject->status() == CONVOKE_OK, "a subject can be made");
    objects += subject->objects();
    return subject;
}

void use(const Subject& subject, Random& random, std::size_t times) {
    std::uint64_t count = 0;
    std::uint64_t compiled = 0;
    for (std::size_t i = 0; i < times; ++i) {
        const bool is_compiled = subject.is_compiled();
        const std::size_t made = subject.use(random);
        count += made;
        compiled += is_compiled ? made : 0;
    }
    // Relaxed, so that counting hides no race from the sanitizer.
    calls.fetch_add(count, std::memory_order_relaxed);
    compiled_calls.fetch_add(compiled, std::memory_order_relaxed);
}

void churn(const Subject& subject, Random& random, std::size_t count) {
    require(subject.churn(count, random) == CONVOKE_OK, "callbacks can be made");
    objects.fetch_add(count, std::memory_order_relaxed);
    calls.fetch_add(count, std::memory_order_relaxed);
}

/// Subjects that threads use at once, and that the last of them frees.
class Shelf {
public:
    Shared exchange(Random& random) {
        const std::size_t index = random.below(subjects_.size());
        Shared other = random.below(4) == 0 ? make_subject(linked, random) : nullptr;
        const std::lock_guard lock(mutex_);
        if (other) subjects_[index].swap(other);
        return subjects_[index];
    }

private:
    std::mutex mutex_;
    std::array<Shared, 3> subjects_;
};

thread_local std::atomic<const Subject*> for_signals;

void on_signal(int /*number*/) {
    const Subject* subject = for_signals.load();
    if (subject == nullptr) return;
    errno = EDOM;
    Random random(signalled_calls.load(std::memory_order_relaxed));
    for (int i = 0; i < 8; ++i) signalled_calls.fetch_add(subject->use(random), std::memory_order_relaxed);
    require(errno == EDOM, "a call keeps errno");
}

void work(const std::stop_token& stop, Shelf& shelf, std::uint64_t seed) {
    Random random(seed);
    Shared signals_own;
    for (unsigned round = 0; !stop.stop_requested(); ++round) {
        if (round % 256 == 0) {
            const Shared old = std::exchange(signals_own, make_subject(linked, random));
            for_signals = signals_own.get();
        }
        const Shared subject = random.below(2) == 0 ? make_subject(linked, random) : shelf.exchange(random);
        if (!subject) continue;
        if (random.below(4) == 0) subject->compile();
        use(*subject, random, random.below(16) == 0 ? 1200 : 12);
        churn(*subject, random, random.below(64) == 0 ? Subject::crowd : 4);
    }
    for_signals = nullptr;
}

void work_in_child(Random& random) {
    const Shared subject = make_subject(linked, random);
    const pid_t child = fork();
    require(child >= 0, "there is a child");
    if (child == 0) {
        alarm(120);
        subject->compile();
        use(*subject, random, 20);
        churn(*subject, random, Subject::crowd);
#ifndef __SANITIZE_ADDRESS__  // Its allocator may stay locked in a child.
        use(*make_subject(linked, random), random, 1200);
#endif
        _exit(0);
    }
    int status = -1;
    require(waitpid(child, &status, 0) == child && status == 0, "a child can use the runtime");
    ++forks;
}

void work_in_loaded_copy(Random& random) {
    void* library = dlopen(CONVOKE_SHARED_LIBRARY, RTLD_NOW);
    require(library != nullptr, "the library loads");
    {
        const Api api(library);
        const Shared subject = make_subject(api, random);
        use(*subject, random, 1200);
        churn(*subject, random, Subject::crowd);
    }
    dlclose(library);
    require(dlopen(CONVOKE_SHARED_LIBRARY, RTLD_NOW | RTLD_NOLOAD) == nullptr, "the library unloads");
    ++loads;
}

void run_phase(Random& random, Clock::duration length) {
    Shelf shelf;
    std::array<std::jthread, worker_count> workers;
    for (std::jthread& worker : workers) worker = std::jthread(work, std::ref(shelf), random());
    const std::jthread signaller([&](const std::stop_token& stop) {
        for (std::size_t i = 0; !stop.stop_requested(); ++i) {
            pthread_kill(workers[i % worker_count].native_handle(), SIGUSR1);
            usleep(200);
        }
    });
    // On one thread, because the C library lets `dlclose` unmap a handler that `fork` is running.
    const auto end = Clock::now() + length;
    do {
        work_in_child(random);
        work_in_loaded_copy(random);
    } while (Clock::now() < end);
}

struct Usage {
    long heap, mapped, resident, files;
};

Usage measure() {
    Usage usage{};
    usage.files = static_cast<long>(std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {}));
#ifdef CONVOKE_SANITIZED
    // A sanitizer's own pages come and go, so only the heap tells.
    usage.heap = static_cast<long>(__sanitizer_get_current_allocated_bytes() / 1024);
#else
    usage.heap = static_cast<long>((mallinfo2().uordblks + mallinfo2().hblkhd) / 1024);
    std::ifstream("/proc/self/statm") >> usage.mapped >> usage.resident;
    // Generated code grows until each signature has its own.
    usage.mapped = usage.mapped * (getpagesize() / 1024) - executable_bytes() / 1024;
    usage.resident *= getpagesize() / 1024;
#endif
    std::printf("heap %ld KiB, mapped %ld KiB, resident %ld KiB, %ld files\n", usage.heap, usage.mapped, usage.resident,
                usage.files);
    std::fflush(stdout);
    return usage;
}

void soak(std::chrono::duration<double> length) {
    // Each further arena of malloc would map 64 MiB.
    mallopt(M_ARENA_MAX, 1);
    struct sigaction action{};
    action.sa_handler = [](int number) {
        const int interrupted_errno = errno;
        on_signal(number);
        errno = interrupted_errno;
    };
    action.sa_flags = SA_RESTART;
    sigaction(SIGUSR1, &action, nullptr);

    Random random(first_seed);
    churn(*make_subject(linked, random), random, Subject::crowd);
    std::array<Usage, phase_count> usages{};
    for (Usage& usage : usages) {
        // What malloc caches for a thread goes with it.
        std::thread(run_phase, std::ref(random), std::chrono::duration_cast<Clock::duration>(length / phase_count))
            .join();
        usage = measure();
    }
    for (const auto& [count, what] : {std::pair(&objects, "objects made and freed"),
                                      {&calls, "calls"},
                                      {&compiled_calls, "of them with a compiled plan"},
                                      {&signalled_calls, "more in signal handlers"},
                                      {&forks, "forks"},
                                      {&loads, "loads"}}) {
        std::printf("%llu %s\n", static_cast<unsigned long long>(*count), what);
        require(*count != 0, "every kind of work is done");
    }
    std::fflush(stdout);
    const Usage &first = usages[1], &last = usages.back();
    require(last.files == first.files, "no file stays open");
    require(last.heap - first.heap <= 64, "the heap does not grow");
    require(last.mapped - first.mapped <= 1024, "the address space does not grow");
}

}  // namespace
}  // namespace convoke::stress

int main(int count, char** arguments) {
    if (count != 3) {
        std::fputs("usage: soak SECONDS SEED\n", stderr);
        return 2;
    }
    convoke::stress::first_seed = std::stoull(arguments[2]);
    convoke::stress::soak(std::chrono::duration<double>(std::stod(arguments[1])));
}
