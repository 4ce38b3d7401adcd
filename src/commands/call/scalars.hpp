#pragma once

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/APSInt.h>

#include <optional>
#include <string>
#include <string_view>

#include "headers/types.hpp"

/// C's literals, and the bits that they become.
namespace convoke::calling {

/// A signed value that is wide enough for the literal: `-5`, `0x1Fu`, `0644`, `0b101`, `'a'`.
std::optional<llvm::APSInt> parse_integer(std::string_view text);

/// `1.5`, `-2e3f`, `0x1p-2`, `inf`, `nan`, or an integer. Throws InputError when it does not fit.
std::optional<llvm::APFloat> parse_float(std::string_view text, const Type& type);

/// The length of the literal in `quote`s that starts the text, or 0.
std::size_t quoted_length(std::string_view text, char quote);
/// The bytes of a whole literal in quotes. Throws InputError for a bad escape.
std::string unquote(std::string_view literal);

/// The C type of a variadic argument, from how it is written.
std::string literal_type(std::string_view text);

const llvm::fltSemantics& semantics_of(const Type& type);

/// Where a value lies. Only a bit-field has the last two.
struct Place {
    std::byte* bytes = nullptr;
    unsigned bit_offset = 0;
    unsigned bit_width = 0;

    [[nodiscard]] Place of(const Field& field) const {
        return {bytes + field.offset(), static_cast<unsigned>(field.bit_offset % 8), field.bit_width};
    }
    [[nodiscard]] Place element(const Type& type, std::size_t index) const { return {bytes + index * type.size}; }
};

void store_bits(Place place, const llvm::APInt& bits);
/// Throws InputError when the value does not fit.
void store_integer(Place place, const Type& type, const llvm::APSInt& value);
llvm::APSInt load_integer(Place place, const Type& type);
llvm::APFloat load_float(Place place, const Type& type);

/// Plain `char`, which holds text, unlike its signed and unsigned kin.
inline bool is_char(const Type& type) { return type.origin->spelling == "char"; }
inline bool is_byte(const Type& type) { return type.size == 1 && type.is_integer() && type.kind != Kind::boolean; }
using headers::is_reference;
inline bool is_stream(const Type& type) { return type.origin->spelling.ends_with("_IO_FILE *"); }
inline bool is_void_pointer(const Type& type) { return type.origin->spelling.ends_with("void *"); }
/// In C, only the typedef's name tells `wchar_t *` from `int *`.
inline bool names_wide_text(std::string_view written_type) { return written_type.find("wchar_t") != written_type.npos; }

}  // namespace convoke::calling
