#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/signature.hpp"
#include "model/target.hpp"

namespace convoke {

/// A symbol taken apart, so that one from a log compares with one from a file. Linkers often print
/// only a C++ name's declaration, so C++ names are compared by that.
struct NameParts {
    enum class Scheme : std::uint8_t { c, itanium, microsoft };

    Scheme scheme = Scheme::c;
    /// Without `__imp_`. Empty where only the declaration is known.
    std::string symbol{};
    /// Empty for a C name.
    std::string declaration{};
    /// As in the source: `f`, `K::m`.
    std::string source{};
    /// `(int, char const*) const`. Empty for data and for a C name.
    std::string parameters{};
    /// The declaration without its convention, in a spelling that all demanglers agree on.
    std::string shape{};
    /// Unspecified where the name does not tell.
    Convention convention = Convention::unspecified;
    std::optional<std::uint32_t> argument_bytes{};
    std::uint32_t pointer_size = 0;
    bool is_import = false;
    /// It cannot be a member of a class.
    bool is_free = true;
};

/// A symbol as a file for `target` has it. In a DLL's export table a C name keeps a leading underscore.
NameParts parts_of_symbol(std::string_view symbol, const Target& target, bool is_export_name = false);

/// A C++ name as a linker prints it.
NameParts parts_of_declaration(std::string_view declaration, bool is_microsoft);

/// Whether the text is a declaration rather than a symbol.
bool is_declaration(std::string_view text);

/// Without what tells the C++ libraries and their ABIs apart, such as `__cxx11::`.
std::string without_library_marks(std::string_view shape);

/// The name that a symbol has in the source, without its parameters: `f` for `_f@8`, `K::m` for `_ZN1K1mEi`.
std::string source_name_of(std::string_view symbol, const Target& target, bool is_export_name = false);

}  // namespace convoke
