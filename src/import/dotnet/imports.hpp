#pragma once

#include "import/dotnet/csharp.hpp"
#include "import/dotnet/module.hpp"

namespace convoke::dotnet {

/// A `DllImport` or a `LibraryImport`, for one target.
struct Method {
    /// Named as the method is. Its target has the rules that .NET follows, which on Windows are MSVC's.
    Declaration function{};
    /// The method's class, with its namespace.
    std::string owner{};
    /// With every native parameter, also those that `PreserveSig = false` hides.
    Syntax syntax{};
    /// The names that the runtime looks up, in order, before any `_` and `@N`.
    std::vector<std::string> probes{};
};

/// Every import of the module, in its order. Throws Malformed; a type that is unknown is the function's `error`.
std::vector<Method> read_imports(const Module& module, References& references, const Target& target);

}  // namespace convoke::dotnet
