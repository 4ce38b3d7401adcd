#pragma once

#include <convoke/convoke.h>

#include <cstdio>
#include <cstdlib>
#include <optional>
#include <stdexcept>
#include <utility>

namespace convoke {

/// Thrown by Result::value, and by what has no way to return a Result.
class Error : public std::runtime_error {
public:
    explicit Error(convoke_status status) : std::runtime_error(convoke_status_text(status)), status_(status) {}
    [[nodiscard]] convoke_status status() const noexcept { return status_; }

private:
    convoke_status status_;
};

namespace detail {

[[noreturn]] inline void abort_saying(const char* text) {
    std::fputs("convoke: ", stderr);
    std::fputs(text, stderr);
    std::fputs("\n", stderr);
    std::abort();
}

[[noreturn]] inline void fail(convoke_status status) {
#ifdef __cpp_exceptions
    throw Error(status);
#else
    abort_saying(convoke_status_text(status));
#endif
}

/// A deleter for one of the C API's objects.
template <auto free>
struct Free {
    void operator()(auto* object) const { free(object); }
};

}  // namespace detail

/// A value, or why there is none.
template <typename T>
class [[nodiscard]] Result {
public:
    Result(T&& value) : value_(std::move(value)) {}
    Result(convoke_status failure) : status_(failure) {}

    explicit operator bool() const noexcept { return value_.has_value(); }
    [[nodiscard]] convoke_status status() const noexcept { return status_; }
    /// The cause and the way out.
    [[nodiscard]] const char* error() const noexcept { return convoke_status_text(status_); }

    /// These need a value.
    T& operator*() & { return *value_; }
    const T& operator*() const& { return *value_; }
    T operator*() && { return *std::move(value_); }
    T* operator->() { return &*value_; }
    const T* operator->() const { return &*value_; }

    /// Without a value it throws Error, or aborts where exceptions are turned off.
    T value() && {
        if (!value_) detail::fail(status_);
        return *std::move(value_);
    }

private:
    std::optional<T> value_;
    convoke_status status_ = CONVOKE_OK;
};

}  // namespace convoke
