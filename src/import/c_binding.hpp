#pragma once

#include "import/binding.hpp"
#include "import/source.hpp"

namespace convoke {

/// C or C++ declarations. Unless the selection says otherwise, they are the source's own and those of the headers that
/// belong with it.
std::unique_ptr<Binding> c_binding(Source source, Selection selection);

/// Like `import_source`, with an error that says which source and which target.
std::vector<Declaration> import_named(const Source& source, const Selection& selection, const Target& target);

}  // namespace convoke
