#pragma once

#include "import/sides.hpp"
#include "report/answer.hpp"
#include "report/listing/stub.hpp"

namespace convoke {

struct EmitRequest {
    listing::Role role{};
    /// Unless `has_two_sides`, the caller's is the only source.
    Sides sides{};
    bool has_two_sides = false;
    /// How an adapter is called, where no declaration says so.
    Convention from = Convention::unspecified;
    /// Of the one function that the listing adds; empty for the usual one.
    std::string name{};
    listing::Style style{};
};

Answer answer_emit(const EmitRequest& request, const OutputForm& form);

}  // namespace convoke
