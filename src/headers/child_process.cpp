#include "headers/child_process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <new>

#include "common/input_error.hpp"

namespace convoke::headers {
namespace {

constexpr unsigned most_seconds = 60;
constexpr rlim_t most_bytes = rlim_t{2} << 30;
constexpr std::size_t stack_bytes = std::size_t{8} << 20;

/// The last byte of a whole answer.
enum Ending : char { returned = 1, threw };

[[noreturn]] void refuse_start() {
    throw InputError(
        fmt::format("cannot start the process that reads the header: {}. Allow this program fork and memfd_create.",
                    std::generic_category().message(errno)));
}

/// Unlike a pipe, it needs no reader meanwhile, and another thread's fork cannot hold it open.
class MemoryFile {
public:
    MemoryFile() : descriptor_(memfd_create("convoke", MFD_CLOEXEC)) {
        if (descriptor_ < 0) refuse_start();
    }
    ~MemoryFile() { close(descriptor_); }
    MemoryFile(const MemoryFile&) = delete;
    MemoryFile& operator=(const MemoryFile&) = delete;

    /// Never one of the standard three, which the host may have closed.
    [[nodiscard]] int duplicate() const { return fcntl(descriptor_, F_DUPFD, 3); }

    [[nodiscard]] std::string read(std::size_t most = SIZE_MAX) const {
        std::string text(std::min(static_cast<std::size_t>(std::max<off_t>(lseek(descriptor_, 0, SEEK_END), 0)), most),
                         '\0');
        const ssize_t count = pread(descriptor_, text.data(), text.size(), 0);
        text.resize(static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
        return text;
    }

private:
    int descriptor_;
};

/// Nothing of the host's may run in the child: no handler, and no clean-up at exit.
void disown_host() {
    for (int signal = 1; signal < NSIG; ++signal) std::signal(signal, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, nullptr);
    // From here on the child may meet a lock that another of the host's threads held at the fork.
    alarm(most_seconds);
    std::atexit([] { _exit(1); });
    std::set_new_handler(nullptr);
    std::set_terminate(std::abort);
}

void limit_child() {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    // Where memory runs out before the limit, the kernel should choose this process.
    std::ofstream("/proc/self/oom_score_adj") << 1000;
    rlim_t pages = 0;
    if (rlimit limit{}; std::ifstream("/proc/self/statm") >> pages && getrlimit(RLIMIT_AS, &limit) == 0) {
        limit.rlim_cur = std::min(limit.rlim_cur, pages * static_cast<rlim_t>(getpagesize()) + most_bytes);
        setrlimit(RLIMIT_AS, &limit);
    }
    prctl(PR_SET_DUMPABLE, 0);
}

struct Job {
    const std::function<std::string()>& work;
    int answer;
};

void* do_job(void* given) {
    const Job& job = *static_cast<Job*>(given);
    std::string bytes;
    try {
        bytes = job.work();
        bytes += static_cast<char>(returned);
    } catch (const InputError& error) {
        bytes = std::string(error.what()) + static_cast<char>(threw);
    }
    if (write(job.answer, bytes.data(), bytes.size()) != static_cast<ssize_t>(bytes.size()))
        std::ignore = ftruncate(job.answer, 0);
    _exit(0);
}

[[noreturn]] void be_child(const std::function<std::string()>& work, const MemoryFile& answer,
                           const MemoryFile& last_words) noexcept {
    disown_host();
    Job job{work, answer.duplicate()};
    const int errors = last_words.duplicate();
    const int nowhere = open("/dev/null", O_RDWR);
    dup2(nowhere, STDIN_FILENO);
    dup2(nowhere, STDOUT_FILENO);
    dup2(errors, STDERR_FILENO);
    limit_child();
    // The host's thread may have little stack, and has its own thread-local destructors.
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes);
    if (pthread_t thread{}; pthread_create(&thread, &attributes, do_job, &job) == 0) pthread_join(thread, nullptr);
    _exit(1);
}

}  // namespace

std::string run_in_child(const std::function<std::string()>& work) {
    const MemoryFile answer;
    const MemoryFile last_words;
    const pid_t child = fork();
    if (child < 0) refuse_start();
    if (child == 0) be_child(work, answer, last_words);

    // A host that ignores SIGCHLD, or that reaps every child, leaves no status. The answer shows whether it is whole.
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
    if (std::string bytes = answer.read(); !bytes.empty() && status == 0) {
        const char ending = bytes.back();
        bytes.pop_back();
        if (ending == returned) return bytes;
        if (ending == threw) throw InputError(bytes);
    }
    const std::string said = last_words.read(400);
    if (llvm::StringRef text = said; text.consume_front("convoke: ")) throw InputError(text.trim().str());
    throw InputError(
        fmt::format("Clang could not finish reading the source ({}). Something in it may be nested thousands of levels "
                    "deep, or need "
                    "more than {} seconds or {} GiB. Give only the declarations that you need.",
                    !said.empty()         ? llvm::StringRef(said).split('\n').first.str()
                    : WIFSIGNALED(status) ? strsignal(WTERMSIG(status))
                                          : "it stopped",
                    most_seconds, most_bytes >> 30));
}

}  // namespace convoke::headers
