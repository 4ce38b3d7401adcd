#pragma once

#include "compare/compare.hpp"

namespace convoke {

/// One value on its way from a sender to a reader, which has taken `reading` from its places.
struct Delivery {
    const Value& sent;
    const Value& read;
    const Reading& reading;
    /// The bytes above a narrow integer, where the reader relies on an extension.
    std::span<const Transfer> above{};
    /// The reader copies an indirect argument before it writes to it.
    bool reader_copies = false;
    /// The reader's compiler may not rely on an extension after all.
    bool may_extend_again = false;
};

/// Nothing when the reader gets exactly what was sent.
std::optional<Difference> judge(const Delivery& delivery);

/// The same for two types whose bytes are known to arrive.
std::optional<Difference> judge_types(const Type& sent, const Type& read);

/// The same for a result that is written into the reader's memory, padding and all.
std::optional<Difference> judge_room(const Type& written, const Type& room);

/// For a reader to which nothing was sent: it gets garbage or other values, unless it reads no data.
std::optional<Difference> judge_unsent(const Value& read, const Reading& reading);

/// Whether the two sides pass the same scalars in the same places, and only group them differently:
/// a struct on one side, and its members on the other.
bool is_regrouping(const Plan& caller, const Plan& callee, std::span<const Reading> readings);

}  // namespace convoke
