// Calls functions of kernel32 that are known only by name and signature.
#include <windows.h>

#include <convoke/convoke.hpp>
#include <cstdio>

int main() {
    // WINAPI is stdcall on 32-bit Windows, and the default on 64-bit.
    const convoke::CallOptions winapi{.convention = sizeof(void*) == 4 ? CONVOKE_STDCALL : CONVOKE_DEFAULT};
    HMODULE kernel32 = GetModuleHandleA("kernel32.dll");

    const auto three_ints = convoke::CallPlan::make(CONVOKE_I32, {CONVOKE_I32, CONVOKE_I32, CONVOKE_I32}, winapi);
    const int product = three_ints->call<int>(GetProcAddress(kernel32, "MulDiv"), 2'000'000'000, 3, 4);
    std::printf("MulDiv gives %d\n", product);

    const auto one_path = convoke::CallPlan::make(CONVOKE_U32, {CONVOKE_POINTER}, winapi);
    const auto attributes = one_path->call<DWORD>(GetProcAddress(kernel32, "GetFileAttributesW"), L"no such file");
    const DWORD error = GetLastError();
    std::printf("GetFileAttributesW gives %#lx, and the last error is %lu\n", attributes, error);
}
