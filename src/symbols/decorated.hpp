#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/input_error.hpp"
#include "model/signature.hpp"

namespace convoke {

enum class SymbolKind : std::uint8_t {
    function,
    data,
    /// A C name, which may be either.
    unknown,
};

struct MangledType {
    /// As the demangler writes it.
    std::string text{};
    /// What `builtin_type` calls a type that travels as this one does. Empty when the name hides its size.
    std::string builtin{};
    bool is_class = false;
};

/// What a C++ name says.
struct Demangled {
    SymbolKind kind = SymbolKind::data;
    /// `K::m`, and all that the demangler makes of the symbol.
    std::string name{};
    std::string declaration{};

    FunctionKind function_kind = FunctionKind::plain;
    /// The class of a method.
    std::string scope{};
    /// False where an Itanium name leaves open whether the function has a `this`.
    bool is_kind_known = true;
    Convention convention = Convention::unspecified;
    /// None where the name omits it.
    std::optional<MangledType> result{};
    std::vector<MangledType> params{};
    bool is_variadic = false;
    /// 4 or 8, where the name tells.
    std::optional<std::uint32_t> pointer_size{};

    /// Why no placement follows from this name, whatever its types.
    std::string obstacle{};
    /// Rare cases that the name cannot rule out, each a sentence.
    std::vector<std::string> assumptions{};
};

/// Characters of one symbol. Microsoft's compiler itself hashes names of over 4096.
inline constexpr std::size_t max_symbol_length = 16384;

/// Back-references let a short name stand for an exponentially long one.
inline constexpr std::uint64_t max_symbol_parts = 1U << 20;

[[noreturn]] inline void refuse_expansion() {
    throw InputError("it expands to over a million parts, which is more than Convoke prints");
}

/// These return nothing for a name that is not of their scheme, and throw InputError for one that
/// expands past the limit.
std::optional<Demangled> demangle_itanium(std::string_view symbol);
std::optional<Demangled> demangle_microsoft(std::string_view symbol);

}  // namespace convoke
