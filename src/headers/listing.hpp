#pragma once

#include <convoke/headers.h>

#include <array>
#include <deque>
#include <unordered_map>

#include "headers/reading.hpp"

namespace convoke::headers {

/// All that a header declares, in the C API's terms. It points into the Reading, and never changes.
class Listing {
public:
    explicit Listing(const Reading& reading);
    Listing(const Listing&) = delete;
    Listing& operator=(const Listing&) = delete;

    [[nodiscard]] std::span<const convoke_declared> all() const { return declared_; }
    /// Null when there is none.
    [[nodiscard]] const convoke_declared* find(convoke_sort sort, std::string_view name) const;
    /// For one that is no function.
    [[nodiscard]] const Item& item_of(const convoke_declared& declared) const;

private:
    const convoke_declared_type* type_of(const Type& type);
    const convoke_declared_type* pointee_of(const Type& pointer);
    const convoke_declared_type* type_of(const Declaration& function);
    void fill(convoke_declared_type& made, const Type& type);

    std::span<const Item> items_;
    /// The items come first.
    std::vector<convoke_declared> declared_;
    std::array<std::unordered_map<std::string_view, const convoke_declared*>, CONVOKE_SORT_VARIABLE + 1> by_name_;

    std::unordered_map<const Type*, const convoke_declared_type*> known_;
    std::vector<std::pair<convoke_declared_type*, const Type*>> unfilled_;
    std::deque<convoke_declared_type> types_;
    std::deque<std::vector<convoke_member>> members_;
    std::deque<std::vector<convoke_enumerator>> enumerators_;
    std::deque<std::string> texts_;
    std::deque<std::vector<std::max_align_t>> values_;
};

}  // namespace convoke::headers
