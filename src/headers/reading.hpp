#pragma once

#include "import/contents.hpp"
#include "import/source.hpp"

namespace convoke::headers {

struct Reading {
    std::vector<Declaration> functions;
    /// Empty unless all functions are selected.
    Contents contents;
};

/// As `import_source`, but Clang runs in another process. Throws InputError.
Reading read_apart(const Source& source, const Selection& selection, const Target& target);

}  // namespace convoke::headers
