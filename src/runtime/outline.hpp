#pragma once

#include <convoke/convoke.h>

#include "model/type.hpp"

namespace convoke {

/// CONVOKE_VOID for what is no scalar of the C API's.
convoke_kind scalar_kind(const Type& type);

/// All but the lifetime, which the model does not have.
convoke_outline outline_of(const Type& type);

}  // namespace convoke
