#pragma once

#include <convoke/convoke.h>

#include <cstdint>
#include <iterator>
#include <memory>

namespace convoke {

/// One argument, or the result, for each row of a batch. It owns nothing.
struct Column {
    static constexpr std::size_t endless = SIZE_MAX;

    /// Rows that are `stride` bytes apart, which may be 0 or less.
    Column(const void* first, std::ptrdiff_t stride, std::size_t count)
        : values{const_cast<void*>(first), stride}, rows(count) {}
    /// The elements of an array, a vector or a span.
    template <typename Range>
        requires requires(const Range& range) { std::data(range); }
    Column(const Range& range) : Column(std::data(range), sizeof *std::data(range), std::size(range)) {}
    /// One member of each element.
    template <typename Range, typename T, typename Class>
    Column(const Range& range, T Class::* member) : Column(range) {
        if (rows > 0) values.data = const_cast<std::remove_const_t<T>*>(std::addressof(std::data(range)->*member));
    }

    /// The same value in every row.
    template <typename T>
    static Column repeat(const T& value) {
        return {std::addressof(value), 0, endless};
    }

    convoke_column values;
    std::size_t rows;
};

}  // namespace convoke
