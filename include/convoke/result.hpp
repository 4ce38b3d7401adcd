#pragma once

#include <convoke/convoke.h>

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <memory>
#include <new>
#include <optional>
#include <string_view>
#include <utility>

namespace convoke {

namespace detail {

/// A failure in words. It needs neither the heap nor `printf`, and is cut short where its room ends.
class Message {
public:
    Message() noexcept { text_[0] = '\0'; }

    Message& operator<<(std::string_view text) noexcept {
        for (const char letter : text) {
            if (size_ + 1 < sizeof text_) text_[size_++] = letter;
        }
        text_[size_] = '\0';
        return *this;
    }
    Message& operator<<(std::size_t number) noexcept {
        if (number > 9) *this << number / 10;
        const auto digit = static_cast<char>('0' + number % 10);
        return *this << std::string_view(&digit, 1);
    }
    [[nodiscard]] const char* text() const noexcept { return text_; }

private:
    char text_[384];
    std::size_t size_ = 0;
};

}  // namespace detail

/// Thrown by Result::value, and by what has no way to return a Result. It holds its own text, so that a typed call
/// needs nothing of the C++ library but exceptions.
class Error : public std::exception {
public:
    explicit Error(convoke_status status) : Error(status, convoke_status_text(status)) {}
    Error(convoke_status status, const char* text) : status_(status) { why_ << text; }
    [[nodiscard]] convoke_status status() const noexcept { return status_; }
    [[nodiscard]] const char* what() const noexcept override { return why_.text(); }

private:
    convoke_status status_;
    detail::Message why_;
};

namespace detail {

[[noreturn]] inline void abort_saying(const char* text) {
    std::fputs("convoke: ", stderr);
    std::fputs(text, stderr);
    std::fputs("\n", stderr);
    std::abort();
}

[[noreturn]] inline void fail([[maybe_unused]] convoke_status status, const char* text) {
#ifdef __cpp_exceptions
    throw Error(status, text);
#else
    abort_saying(text);
#endif
}
[[noreturn]] inline void fail(convoke_status status) { fail(status, convoke_status_text(status)); }
[[noreturn]] inline void fail(convoke_status status, const Message& why) { fail(status, why.text()); }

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
    Result(convoke_status failure, const detail::Message& why)
        : status_(failure), why_(new(std::nothrow) detail::Message(why)) {}

    explicit operator bool() const noexcept { return value_.has_value(); }
    [[nodiscard]] convoke_status status() const noexcept { return status_; }
    /// The cause and the way out.
    [[nodiscard]] const char* error() const noexcept { return why_ ? why_->text() : convoke_status_text(status_); }

    /// These need a value.
    T& operator*() & { return *value_; }
    const T& operator*() const& { return *value_; }
    T operator*() && { return *std::move(value_); }
    T* operator->() { return &*value_; }
    const T* operator->() const { return &*value_; }

    /// Without a value these throw Error, or abort where exceptions are turned off.
    T& value() & { return require(), *value_; }
    const T& value() const& { return require(), *value_; }  // NOLINT(modernize-use-nodiscard): it may only be a check.
    T value() && { return require(), *std::move(value_); }

private:
    void require() const {
        if (!value_) detail::fail(status_, error());
    }

    std::optional<T> value_;
    convoke_status status_ = CONVOKE_OK;
    std::shared_ptr<const detail::Message> why_;
};

}  // namespace convoke
