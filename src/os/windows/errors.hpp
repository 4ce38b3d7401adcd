#pragma once

#include <windows.h>

#include <cerrno>

namespace convoke::os {

/// Gives GetLastError and errno their values back at the end of a scope.
class KeptErrors {
public:
    KeptErrors() = default;
    ~KeptErrors() {
        errno = errno_;
        SetLastError(last_error_);
    }
    KeptErrors(const KeptErrors&) = delete;
    KeptErrors& operator=(const KeptErrors&) = delete;

private:
    DWORD last_error_ = GetLastError();
    int errno_ = errno;
};

}  // namespace convoke::os
