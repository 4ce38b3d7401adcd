#pragma once

#include <stdexcept>

namespace convoke {

/// Bad usage or bad input. The message names the cause and the way out; the tool exits with 2.
struct InputError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

}  // namespace convoke
