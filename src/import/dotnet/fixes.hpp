#pragma once

#include "import/binding.hpp"
#include "import/dotnet/csharp.hpp"

namespace convoke::dotnet {

/// `syntax`, which declares `bound`, changed to agree with `native`. Empty when C# cannot say that.
std::string write_fixed(Syntax syntax, const Declaration& bound, const Call& native,
                        std::span<const std::size_t> wrong_pointers, const Dialect& dialect);

}  // namespace convoke::dotnet
