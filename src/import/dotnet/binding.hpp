#pragma once

#include "import/binding.hpp"

namespace convoke::dotnet {

/// The imports of an assembly, or null for a file that is none. `references` are more assemblies with its types, or
/// folders of them. `functions` picks among the imports. Throws InputError.
std::unique_ptr<Binding> open_binding(const std::string& path, std::span<const std::string> references = {},
                                      std::span<const std::string> functions = {});

}  // namespace convoke::dotnet
