#pragma once

#include <string>
#include <string_view>

namespace convoke {

/// A symbol as pasted, taken apart from what tools put around it.
struct SymbolText {
    /// Without quotes and brackets.
    std::string whole{};
    /// Also without `__imp_` and without an ELF version.
    std::string core{};
    /// It names the import table's pointer to the symbol.
    bool is_import = false;
    /// `GLIBC_2.14`.
    std::string version{};
};

/// Throws InputError when the text holds no symbol.
SymbolText read_symbol_text(std::string_view typed);

}  // namespace convoke
