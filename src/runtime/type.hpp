#pragma once

#include <convoke/convoke.h>

#include <atomic>

#include "model/type.hpp"

/// One allocation, with the fields after it. It owns a share of each of its parts.
struct convoke_type {
    convoke::Type type;
    /// 0 for a scalar, which is never freed.
    mutable std::atomic<std::size_t> owners;
    convoke_lifetime lifetime{};
};
