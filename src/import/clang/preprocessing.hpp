#pragma once

#include <clang/Basic/SourceLocation.h>

#include <string>
#include <string_view>
#include <vector>

namespace clang {
class Preprocessor;
class PreprocessorOptions;
}  // namespace clang

/// What is added to Clang's preprocessor: encodings, other compilers' pragmas, and Microsoft's headers.
namespace convoke {

/// Throws InputError, with the line, when the text is not UTF-8 and its meaning depends on what it is.
void require_plain_meaning(const std::string& text, const std::string& name);

/// Has each included header noted as read, decoded, and held to the same rule. The first failure goes to `refusal`.
void decode_headers(clang::Preprocessor& preprocessor, const std::string& encoding, std::string& refusal);

/// A change that `#pragma GCC target` or its kin make, which Clang would pass over in silence.
struct TargetChange {
    clang::SourceLocation from;
    /// With commas between them.
    std::string options;
};

/// Fills `changes` as the source is read. The first pragma that changes calls or layout goes to `refusal`.
void watch_pragmas(clang::Preprocessor& preprocessor, std::vector<TargetChange>& changes, std::string& refusal);

/// The message for such a pragma or attribute.
std::string unmodelled_at(const clang::SourceManager& sources, clang::SourceLocation location, const std::string& what);

/// MinGW's headers stand in for Microsoft's on the -msvc targets. This folder exists only in memory. Its headers come
/// before MinGW's, and mend them where Microsoft's types differ.
inline constexpr std::string_view mended_headers_folder = "/convoke/msvc";

void add_mended_headers(clang::PreprocessorOptions& options);

/// MinGW's headers compile only for GCC. So those in `folder` see GCC's macros, while all other code sees `_MSC_VER`.
void disguise_for_mingw(clang::Preprocessor& preprocessor, const std::string& folder);

}  // namespace convoke
