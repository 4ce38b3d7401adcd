#pragma once

#include <array>
#include <string>
#include <vector>

#include "declaration/declaration.hpp"

/// Writes declarations in C#: those that an assembly has, and those that it should have.
namespace convoke::dotnet {

/// As signatures number them. Unspecified is .NET's `Winapi`, the platform's default. Only x86-32 heeds the others.
inline constexpr std::array numbered_conventions{Convention::unspecified, Convention::x86_cdecl,
                                                 Convention::x86_stdcall, Convention::x86_thiscall,
                                                 Convention::x86_fastcall};

/// From a `CallingConvention`, which is one more. 0 is the default.
Convention convention_numbered(std::uint32_t number);

/// What follows `CallConv` in the name of a modifier: `Stdcall`.
std::string modifier_of(Convention convention);

struct CallStyle {
    Convention convention = Convention::unspecified;
    /// `CallConvMemberFunction`.
    bool is_member = false;
    /// `__arglist`.
    bool is_variadic = false;
};

struct Syntax {
    enum class Form : std::uint8_t { dll_import, library_import, delegate, function_pointer };

    Form form = Form::dll_import;
    std::string library{};
    std::string entry_point{};
    /// The import attribute's other arguments: `SetLastError = true`.
    std::vector<std::string> options{};
    CallStyle style{};
    std::string name{};
    std::string result{};
    std::vector<Parameter> params{};
};

/// Of a delegate or a function pointer that the importer made.
Syntax callback_syntax(const Declaration& callback, CallStyle style);

/// On one line.
std::string write_declaration(const Syntax& syntax);

/// Which names C# may use for a C type.
struct Dialect {
    Target target{};
    /// .NET Framework and Mono lack `CLong`.
    bool has_clong = true;
};

/// The C# type of a parameter or result that C writes as `written`. `like` is the type that the
/// binding has now, whose `out`, `ref` or `[]` is kept. Empty when C# has nothing that travels alike.
std::string write_type(const Type& type, std::string_view written, std::string_view like, const Dialect& dialect);

/// A C# struct with the layout of a C one, on one line.
std::string write_struct(std::string_view name, const Type& record, const Dialect& dialect);

}  // namespace convoke::dotnet
