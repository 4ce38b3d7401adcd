#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/input_error.hpp"
#include "model/signature.hpp"
#include "model/target.hpp"

namespace convoke {

enum class Scheme : std::uint8_t { c, itanium, microsoft, rust };

/// A C name may be either.
enum class SymbolKind : std::uint8_t { function, data, unknown };

struct MangledType {
    /// As the demangler writes it.
    std::string text{};
    /// What `builtin_type` calls a type that travels as this one does. Empty when the name hides its size.
    std::string builtin{};
    bool is_class = false;
};

/// What a decorated name says. Each reader below fills in as much as it looks at.
struct SymbolName {
    Scheme scheme = Scheme::c;
    /// As decorated. Empty where only the declaration is known.
    std::string symbol{};
    /// Without what the reader took off: `f`, `K::m`.
    std::string name{};
    /// It names the import table's pointer to the symbol.
    bool is_import = false;
    /// No object file of the target has a name of this form, but a DLL may export one.
    bool is_export_name = false;
    /// `GLIBC_2.14`.
    std::string version{};

    SymbolKind kind = SymbolKind::unknown;
    /// Unspecified where the name does not tell.
    Convention convention = Convention::unspecified;
    /// The N of `@N`.
    std::optional<std::uint32_t> argument_bytes{};
    /// 0 where the name does not tell.
    std::uint32_t pointer_size = 0;

    /// All that the demangler makes of it. Empty for a C name.
    std::string declaration{};
    /// `(int, char const*) const`.
    std::string parameters{};
    /// The declaration without its convention, in a spelling that all demanglers agree on.
    std::string shape{};
    /// It cannot be a member of a class.
    bool is_free = true;

    FunctionKind function_kind = FunctionKind::plain;
    /// The class of a method.
    std::string scope{};
    /// False where an Itanium name leaves open whether the function has a `this`.
    bool is_kind_known = true;
    /// None where the name omits it.
    std::optional<MangledType> result{};
    std::vector<MangledType> params{};
    bool is_variadic = false;
    /// Why no placement follows from this name.
    std::string obstacle{};
    /// What a placement must take for granted, each a sentence.
    std::vector<std::string> assumptions{};
};

/// Characters of one symbol. Microsoft's compiler itself hashes names of over 4096.
inline constexpr std::size_t max_symbol_length = 16384;

/// Back-references let a short name stand for an exponentially long one.
inline constexpr std::uint64_t max_symbol_parts = 1U << 20;

[[noreturn]] inline void refuse_expansion() {
    throw InputError("it expands to over a million parts, which is more than Convoke prints");
}

/// Takes off what tools put around a symbol: quotes, `__imp_` and an ELF version. Throws InputError if there is none.
SymbolName unwrap_symbol(std::string_view pasted);

/// Takes off what `decoration_of` adds. Nothing when no function of the target can have this symbol.
std::optional<SymbolName> undecorate(std::string_view symbol, const Target& target);

/// By the first characters alone.
Scheme scheme_of(std::string_view symbol);

/// Reads a C++ name, also with the `_` and `@N` that some targets add to Itanium's. Nothing for any other name.
std::optional<SymbolName> demangle(std::string_view symbol);

/// The same for one scheme. These throw InputError for a name past the limits, or of a dialect that is not modelled.
std::optional<SymbolName> demangle_itanium(std::string_view symbol);
std::optional<SymbolName> demangle_microsoft(std::string_view symbol);

/// All of the above, for a symbol as a file for `target` has it. In an export table a C name keeps its underscore.
SymbolName read_symbol(std::string_view symbol, const Target& target, bool is_export_name = false);

/// A C++ name as a linker prints it. Linkers often print no more, so C++ names are compared by their `shape`.
SymbolName read_declaration(std::string_view declaration, Scheme scheme);

inline bool differ_in_convention_alone(const SymbolName& one, const SymbolName& other) {
    return one.convention != other.convention &&
           std::ranges::equal(one.params, other.params, {}, &MangledType::text, &MangledType::text);
}

/// Whether the text is a declaration rather than a symbol.
bool is_declaration(std::string_view text);

/// Without what tells the C++ libraries and their ABIs apart, such as `__cxx11::`.
std::string without_library_marks(std::string_view shape);

}  // namespace convoke
