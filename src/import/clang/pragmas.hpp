#pragma once

#include <clang/Basic/SourceLocation.h>

#include <string>
#include <vector>

namespace clang {
class Preprocessor;
}

namespace convoke {

/// What other compilers' pragmas say, which Clang would pass over in silence.
struct ForeignPragmas {
    struct TargetOptions {
        clang::SourceLocation from;
        /// With commas between them.
        std::string options;
    };

    /// Each change that `#pragma GCC target` and its kin make, in order.
    std::vector<TargetOptions> target_options;
    std::vector<std::string> pushed;
};

/// Fills `pragmas` as the source is read. The first pragma that changes calls or layout goes to `refusal`.
void watch_pragmas(clang::Preprocessor& preprocessor, ForeignPragmas& pragmas, std::string& refusal);

/// The message for such a pragma or attribute.
std::string unmodelled_at(const clang::SourceManager& sources, clang::SourceLocation location, const std::string& what);

}  // namespace convoke
