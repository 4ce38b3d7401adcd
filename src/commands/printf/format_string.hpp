#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/target.hpp"

namespace convoke {

/// MinGW's own printf and scanf, which C99 and C++11 programs get, differ from Microsoft's.
enum class CLibrary : std::uint8_t { glibc, microsoft, mingw, apple, newlib };

CLibrary library_of(const Target& target);
std::string_view name_of(CLibrary library);

/// Decides what a format string means.
struct Dialect {
    CLibrary library = CLibrary::glibc;
    bool is_64_bit = true;
    bool is_scanf = false;
    bool is_wide = false;
    /// Microsoft's `scanf_s`, where each buffer is followed by its size.
    bool has_buffer_sizes = false;
    /// Microsoft's `_printf_p`, which alone of its functions takes `%1$d`.
    bool has_positions = false;
    /// Every `syslog` takes `%m`, also where `printf` does not.
    bool is_syslog = false;
    /// The compiler's `long double` is not the library's: MinGW's has 80 bits, and Microsoft's 64.
    bool lacks_long_double = false;
};

/// What a conversion does with its argument.
enum class Use : std::uint8_t {
    /// Prints it, or takes it as a width or a size.
    value,
    /// Follows it, and reads there.
    load,
    /// Follows it, and writes there.
    store,
};

/// One `va_arg` that a format causes, or a conversion that is at fault.
struct Conversion {
    /// The whole conversion, `%-8ld`, and where that starts in the format.
    std::string text{};
    std::size_t position = 0;
    /// The bytes from the `%` to the length modifier: `%-8.3`.
    std::size_t head_length = 0;
    /// `d`, or `*` for a width, a precision or a buffer's size.
    char letter = 0;
    /// Which variadic argument it takes, from 0. For one at fault: the one that its author had in mind, if any.
    std::optional<std::uint32_t> slot{};
    Use use = Use::value;
    /// The argument's type. For `load` and `store`, the type that the argument points to.
    std::string_view type{};
    /// Only this C library, or few others, reads it this way.
    bool is_extension = false;
    /// Why the library cannot carry it out, and what to write instead.
    std::string fault{};
    std::string fix{};
    /// Which builds of the library have it, where common ones do not.
    std::string condition{};
    /// What else deserves care.
    std::string caveat{};

    [[nodiscard]] std::string label() const { return letter == '*' ? "* of " + text : text; }
    /// The type that it reads, as C writes it: `char *`.
    [[nodiscard]] std::string argument_type() const {
        return std::string(type) + (use == Use::value ? "" : type.ends_with('*') ? "*" : " *");
    }
};

struct FormatText {
    /// As C source would have it between one pair of quotes.
    std::string text{};
    /// It was written `L"…"`.
    bool is_wide = false;
};

/// Takes a format as people type or paste it: bare, or as C string literals with `PRIu64` and its
/// kin between them. Throws InputError for a macro that it does not know.
FormatText read_format_text(std::string_view typed, const Dialect& dialect);

/// In order of position. `%%` and a suppressed `%*d` of scanf read nothing and are left out.
/// Throws InputError past the limit of parameters.
std::vector<Conversion> parse_format(std::string_view format, const Dialect& dialect);

}  // namespace convoke
