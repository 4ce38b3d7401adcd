#pragma once

#include <convoke/form.hpp>
#include <convoke/result.hpp>
#include <cstdint>
#include <iterator>
#include <memory>

namespace convoke {

/// One argument, or the result, for each row of a batch. It owns nothing.
struct Column {
    static constexpr std::size_t endless = SIZE_MAX;

    /// Rows that are `stride` bytes apart, which may be 0 or less. This is raw memory, taken to have the plan's type.
    Column(const void* first, std::ptrdiff_t stride, std::size_t count)
        : values{const_cast<void*>(first), stride}, rows(count) {}
    /// The same for values of a type. A pointer to bytes is raw memory too, unless the rows are single bytes.
    template <typename T>
        requires std::is_object_v<T>
    Column(const T* first, std::ptrdiff_t stride, std::size_t count)
        : Column(static_cast<const void*>(first), stride, count) {
        const bool is_byte = sizeof(T) == 1 && !std::is_same_v<T, bool>;
        if (!is_byte || stride == 1 || stride == -1) form = &detail::form<T>;
    }
    /// The elements of an array, a vector or a span.
    template <typename Range>
        requires requires(Range& range) { std::data(range); }
    Column(Range&& range)  // NOLINT(bugprone-forwarding-reference-overload): a Column is no range.
        : Column(std::data(range), sizeof *std::data(range), std::size(range)) {
        hold<std::remove_pointer_t<decltype(std::data(range))>>();
    }
    /// One member of each element.
    template <typename Range, typename T, typename Class>
    Column(Range&& range, T Class::* member) : Column(nullptr, sizeof *std::data(range), std::size(range)) {
        if (rows > 0) values.data = const_cast<std::remove_cv_t<T>*>(std::addressof(std::data(range)->*member));
        hold<std::remove_reference_t<decltype(std::data(range)->*member)>>();
    }

    /// The same value in every row.
    template <typename T>
    static Column repeat(const T& value) {
        Column column(static_cast<const void*>(std::addressof(value)), 0, endless);
        column.form = &detail::form<T>;
        return column;
    }

    convoke_column values;
    std::size_t rows;
    /// Null for raw memory.
    const detail::Form* form = nullptr;
    bool is_const = false;
    /// Where the rows are objects already: moves a result into one, and destroys what is left of the result.
    void (*replace)(void* object, void* result) = nullptr;

private:
    template <typename T>
    void hold() {
        form = &detail::form<std::remove_cv_t<T>>;
        is_const = std::is_const_v<T>;
        if constexpr (detail::Record<T> && !std::is_const_v<T> && !std::is_trivially_destructible_v<T> &&
                      std::is_move_constructible_v<T>) {
            replace = [](void* object, void* result) {
                const std::unique_ptr<T, detail::Free<std::destroy_at<T>>> made(static_cast<T*>(result));
                if constexpr (std::is_move_assignable_v<T>) {
                    *static_cast<T*>(object) = std::move(*made);
                } else {
                    std::destroy_at(static_cast<T*>(object));
                    ::new (object) T(std::move(*made));
                }
            };
        }
    }
};

}  // namespace convoke
