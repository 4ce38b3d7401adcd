#pragma once

// The functions of msvc/subject.cpp.

#include <windows.h>

#include <functional>
#include <stdexcept>

namespace convoke::testing {

template <typename F>
F* from_subject(const char* name) {
    const FARPROC address = GetProcAddress(LoadLibraryA("subject.dll"), name);
    if (address == nullptr) throw std::runtime_error(std::string("subject.dll lacks ") + name);
    return reinterpret_cast<F*>(reinterpret_cast<void*>(address));
}

/// Runs `body` under `except` or `catch_int`.
inline DWORD caught_by(const char* catcher, std::function<void()> body) {
    const auto run = [](void* held) { (*static_cast<std::function<void()>*>(held))(); };
    return from_subject<DWORD(void (*)(void*), void*)>(catcher)(run, &body);
}

}  // namespace convoke::testing
