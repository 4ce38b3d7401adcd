#pragma once

#include <string>
#include <string_view>

namespace clang {
class Preprocessor;
class PreprocessorOptions;
}  // namespace clang

/// MinGW's headers stand in for Microsoft's on the -msvc targets.
namespace convoke {

/// Exists only in memory. Its headers come before MinGW's, and mend them where Microsoft's types differ.
inline constexpr std::string_view mended_headers_folder = "/convoke/msvc";

void add_mended_headers(clang::PreprocessorOptions& options);

/// MinGW's headers compile only for GCC. So those in `folder` see GCC's macros, while all other code sees `_MSC_VER`.
void disguise_for_mingw(clang::Preprocessor& preprocessor, const std::string& folder);

}  // namespace convoke
