// CreateThread takes a stdcall routine. This one is a lambda with captures.
#include <windows.h>

#include <convoke/convoke.hpp>
#include <cstdio>

int main() {
    int sum = 0;
    const convoke::Callback routine([&](void*) -> DWORD {
        for (int i = 1; i <= 100; ++i) sum += i;
        return 7;
    });
    HANDLE thread = CreateThread(nullptr, 0, routine, nullptr, 0, nullptr);
    WaitForSingleObject(thread, INFINITE);

    DWORD code = 0;
    GetExitCodeThread(thread, &code);
    CloseHandle(thread);
    std::printf("the sum is %d, and the thread ended with %lu\n", sum, code);
}
