#pragma once

#include <gtest/gtest.h>

#include <cstdio>
#include <vector>

#ifdef _WIN32
#include <process.h>
#include <windows.h>
#else
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <thread>
#endif

namespace convoke::testing {

/// Runs `body` in a child process, for what cannot be undone. Its failed expectations fail the test.
template <typename Body>
void in_child(Body body) {
    const auto run = [&] {
        body();
        std::fflush(nullptr);
        _exit(::testing::Test::HasFailure() ? 1 : 0);
    };
#ifdef _WIN32
    EXPECT_EXIT(run(), ::testing::ExitedWithCode(0), "");
#else
    std::fflush(nullptr);
    const pid_t child = fork();
    if (child == 0) {
        alarm(300);
        run();
    }
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0) << "the child failed or crashed";
#endif
}

/// Runs `body(index)` on each of `count` threads, and waits for them.
template <typename Body>
void on_threads(int count, Body body) {
#ifdef _WIN32
    // MinGW's win32 thread model has no std::thread.
    using Job = std::pair<Body*, int>;
    const auto start = [](void* given) __stdcall->DWORD {
        const std::unique_ptr<Job> job(static_cast<Job*>(given));
        (*job->first)(job->second);
        return 0;
    };
    std::vector<HANDLE> threads;
    for (int index = 0; index < count; ++index)
        threads.push_back(CreateThread(nullptr, 0, start, new Job(&body, index), 0, nullptr));
    for (HANDLE thread : threads) {
        EXPECT_EQ(WaitForSingleObject(thread, INFINITE), WAIT_OBJECT_0);
        CloseHandle(thread);
    }
#else
    std::vector<std::jthread> threads;
    threads.reserve(static_cast<std::size_t>(count));
    for (int index = 0; index < count; ++index) threads.emplace_back(body, index);
#endif
}

/// Writable memory between two pages that fault.
class FencedPage {
public:
#ifdef _WIN32
    FencedPage() : pages_(static_cast<char*>(VirtualAlloc(nullptr, 3 * page, MEM_RESERVE, PAGE_NOACCESS))) {
        VirtualAlloc(pages_ + page, page, MEM_COMMIT, PAGE_READWRITE);
    }
    ~FencedPage() { VirtualFree(pages_, 0, MEM_RELEASE); }
#else
    FencedPage() : pages_(static_cast<char*>(mmap(nullptr, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {
        mprotect(pages_ + page, page, PROT_READ | PROT_WRITE);
    }
    ~FencedPage() { munmap(pages_, 3 * page); }
#endif
    FencedPage(const FencedPage&) = delete;
    FencedPage& operator=(const FencedPage&) = delete;

    [[nodiscard]] char* room(std::size_t size, bool at_end) const {
        return at_end ? pages_ + 2 * page - size : pages_ + page;
    }

private:
    /// The largest that any target has.
    static constexpr std::size_t page = 65536;
    char* pages_;
};

/// More uses than any plan stays interpreted for.
inline constexpr int enough_to_compile = 1000;

}  // namespace convoke::testing
