#include "import/dotnet/csharp.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>

#include <bit>

#include "declaration/keywords.hpp"
#include "declaration/prototype.hpp"
#include "import/dotnet/bytes.hpp"

namespace convoke::dotnet {
namespace {

using fmt::format;

constexpr std::string_view marshal_prefix = "[MarshalAs(";

bool contains(std::string_view text, const auto&... words) { return ((text.find(words) != text.npos) || ...); }

/// Keeps a C name from being a C# keyword.
std::string identifier(std::string_view name, std::size_t index) {
    constexpr std::string_view keywords =
        " abstract as base bool byte catch checked class decimal delegate event explicit false finally fixed foreach "
        "implicit in interface internal is lock namespace new null object operator out override params private "
        "protected public readonly ref sbyte sealed stackalloc string this throw true try typeof uint ulong unchecked "
        "unsafe ushort using virtual ";
    if (name.empty()) return format("arg{}", index + 1);
    return format("{}{}", contains(keywords, format(" {} ", name)) ? "@" : "", name);
}

std::vector<std::string> modifiers_of(const CallStyle& style, std::string_view before, std::string_view after) {
    std::vector<std::string> names;
    const std::string name = modifier_of(style.convention);
    if (!name.empty()) names.push_back(format("{}{}{}", before, name, after));
    if (style.is_member) names.push_back(format("{}MemberFunction{}", before, after));
    return names;
}

std::string write_function_pointer(const Syntax& syntax) {
    std::vector<std::string_view> types;
    for (const Parameter& parameter : syntax.params) types.emplace_back(parameter.type);
    types.emplace_back(syntax.result);
    // A function pointer takes no attributes.
    for (std::string_view& type : types) {
        if (type.starts_with(marshal_prefix)) type = type.ends_with(" bool") ? "byte" : "IntPtr";
    }
    const std::vector<std::string> modifiers = modifiers_of(syntax.style, "", "");
    return format("delegate* unmanaged{}<{}>", modifiers.empty() ? "" : format("[{}]", fmt::join(modifiers, ", ")),
                  fmt::join(types, ", "));
}

std::string write_attributes(const Syntax& syntax) {
    using enum Syntax::Form;
    const CallStyle& style = syntax.style;
    // The table leaves FastCall out, since no fix should suggest it.
    const std::string convention =
        format("CallingConvention.{}",
               style.convention == Convention::x86_fastcall ? "FastCall" : keywords_of(style.convention).dotnet);
    const bool is_default = style.convention == Convention::unspecified;
    if (syntax.form == delegate) return is_default ? "" : format("[UnmanagedFunctionPointer({})] ", convention);

    std::vector<std::string> arguments{format("\"{}\"", syntax.library)};
    if (syntax.entry_point != syntax.name) arguments.push_back(format("EntryPoint = \"{}\"", syntax.entry_point));
    const bool uses_modifiers = syntax.form == library_import || style.is_member;
    if (!is_default && !uses_modifiers) arguments.push_back("CallingConvention = " + convention);
    arguments.insert(arguments.end(), syntax.options.begin(), syntax.options.end());
    std::string text =
        format("[{}({})] ", syntax.form == dll_import ? "DllImport" : "LibraryImport", fmt::join(arguments, ", "));
    const std::vector<std::string> modifiers = modifiers_of(style, "typeof(CallConv", ")");
    if (!uses_modifiers || modifiers.empty()) return text;
    return format("{}[UnmanagedCallConv(CallConvs = new[] {{ {} }})] ", text, fmt::join(modifiers, ", "));
}

/// `Point` for `struct geo::Point`, and for `Point *` or `const Point` as written.
std::string bare_name(std::string_view spelling) {
    spelling = spelling.substr(0, spelling.find_last_not_of(" *&") + 1);
    return std::string(spelling.substr(spelling.find_last_of(" :") + 1));
}

/// A typedef's name is the only sign of how wide an integer is on other targets.
std::string write_integer(const Type& type, std::string_view written, const Dialect& dialect) {
    const bool is_signed = type.kind == Kind::signed_integer;
    if (type.size == dialect.target.pointer_size() && contains(written, "size", "ptr", "SIZE_T", "_PTR", "PARAM")) {
        return is_signed ? "IntPtr" : "UIntPtr";
    }
    const bool is_long = spelling_of(type) == "long" || spelling_of(type) == "unsigned long";
    if (dialect.has_clong && is_long && contains(written, "long", "Long")) return is_signed ? "CLong" : "CULong";
    constexpr auto names =
        std::to_array<std::string_view>({"byte", "sbyte", "ushort", "short", "uint", "int", "ulong", "long"});
    return type.size > 8
               ? ""
               : std::string(names.at(2 * static_cast<unsigned>(std::countr_zero(type.size)) + (is_signed ? 1 : 0)));
}

std::string write_value(const Type& type, std::string_view written, const Dialect& dialect) {
    switch (type.kind) {
    case Kind::void_type: return "void";
    case Kind::boolean: return "[MarshalAs(UnmanagedType.U1)] bool";
    case Kind::signed_integer:
    case Kind::unsigned_integer: return write_integer(type, written, dialect);
    case Kind::pointer: return "IntPtr";
    case Kind::floating: return type.format == FloatFormat::binary32 ? "float" : type.size == 8 ? "double" : "";
    case Kind::struct_type:
    case Kind::union_type: {
        const std::string name = bare_name(spelling_of(type));
        return name.empty() || contains(name, ")") ? bare_name(written) : name;
    }
    default: return {};
    }
}

/// Puts a keyword before a type, behind its attribute.
std::string with_keyword(std::string type, std::string_view keyword) {
    return type.insert(type.rfind(' ') + 1, keyword);
}

std::string write_pointer(const Type& pointee, std::string_view written, std::string_view like,
                          const Dialect& dialect) {
    if (like.ends_with("string") || like.ends_with("StringBuilder")) {
        const bool is_indirect = contains(like, "out ", "ref ");
        if (is_indirect || !pointee.is_integer())
            return is_indirect && pointee.kind == Kind::pointer ? "out IntPtr" : "IntPtr";
        if (pointee.size > 2) return "int[]";
        return format("[MarshalAs(UnmanagedType.{})] {}", pointee.size == 1 ? "LPStr" : "LPWStr", bare_name(like));
    }
    std::string value = write_value(pointee, written, dialect);
    if (value.empty()) return "IntPtr";
    if (like.ends_with("[]") || like.ends_with('*')) {
        if (pointee.kind == Kind::boolean) value = "byte";
        return value + (like.ends_with('*') ? "*" : "[]");
    }
    if (contains(like, "out ", "ref ")) return with_keyword(value, contains(like, "out ") ? "out " : "ref ");
    return "IntPtr";
}

/// The `Pack` with which sequential fields fall where the record has them, 0 for the default.
std::optional<std::uint32_t> sequential_pack(const Type& record) {
    for (const std::uint32_t pack : {0U, 4U, 2U, 1U}) {
        std::uint32_t end = 0;
        std::uint32_t widest = 1;
        const bool fits = std::ranges::all_of(record.fields, [&](const Field& field) {
            const std::uint32_t align = std::min(field.type->align, pack == 0 ? 8 : pack);
            const std::uint32_t start = align_up(end, align);
            end = start + field.type->size;
            widest = std::max(widest, align);
            return !field.is_bit_field && start == field.offset();
        });
        if (fits && align_up(end, widest) == record.size) return pack;
    }
    return std::nullopt;
}

std::string write_field(const Type& type, const std::string& name, const Dialect& dialect) {
    const Type* element = &type;
    while (element->element != nullptr) element = element->element;
    const bool is_anonymous = element->is_record() && contains(spelling_of(*element), "(");
    std::string value = is_anonymous ? "" : write_value(*element, "", dialect);
    if (element == &type && !value.empty()) return format("{} {};", with_keyword(value, "public "), name);
    if (element->kind == Kind::pointer || (element->is_record() && !value.empty() && element->size != 0)) {
        return format("[MarshalAs(UnmanagedType.ByValArray, SizeConst = {})] public {}[] {};",
                      type.size / element->size, value, name);
    }
    const bool is_bytes = value.empty() || element->kind == Kind::boolean || element->size <= 1;
    return format("public unsafe fixed {} {}[{}];", is_bytes ? "byte" : value, name,
                  is_bytes ? type.size : type.size / element->size);
}

}  // namespace

Convention convention_numbered(std::uint32_t number) {
    if (number > numbered_conventions.size()) throw Unknown(format("there is no calling convention {}", number));
    return numbered_conventions.at(std::max(number, 1U) - 1);
}

std::string modifier_of(Convention convention) {
    const llvm::StringRef name = llvm::StringRef(keywords_of(convention).keyword).ltrim('_');
    return name.take_front().upper() + name.substr(1).str();
}

Syntax callback_syntax(const Declaration& callback, CallStyle style) {
    return {.form = callback.name.starts_with("delegate*") ? Syntax::Form::function_pointer : Syntax::Form::delegate,
            .style = style,
            .name = callback.name,
            .result = callback.result_type,
            .params = callback.params};
}

std::string write_declaration(const Syntax& syntax) {
    using enum Syntax::Form;
    if (syntax.form == function_pointer) return write_function_pointer(syntax);
    std::string text = write_attributes(syntax);
    std::string_view result = syntax.result;
    if (result.starts_with(marshal_prefix)) {
        const std::size_t end = result.find("] ") + 2;
        text += format("[return: {}", result.substr(1, end - 1));
        result.remove_prefix(end);
    }
    std::vector<std::string> params;
    for (const Parameter& parameter : syntax.params) {
        params.push_back(format("{} {}", parameter.type, identifier(parameter.name, params.size())));
    }
    if (syntax.style.is_variadic) params.emplace_back("__arglist");
    const std::string_view keywords = syntax.form == delegate     ? "delegate"
                                      : syntax.form == dll_import ? "static extern"
                                                                  : "private static partial";
    return format("{}{} {} {}({});", text, keywords, result, syntax.name, fmt::join(params, ", "));
}

std::string write_type(const Type& type, std::string_view written, std::string_view like, const Dialect& dialect) {
    const Type* pointee = type.kind == Kind::pointer && type.origin != nullptr ? type.origin->pointee : nullptr;
    if (pointee != nullptr) return write_pointer(*pointee, written, like, dialect);
    if (type.is_integer() && type.size == 4 && like.ends_with("bool")) return "[MarshalAs(UnmanagedType.Bool)] bool";
    return write_value(type, written, dialect);
}

std::string write_struct(std::string_view name, const Type& record, const Dialect& dialect) {
    const std::optional<std::uint32_t> pack = sequential_pack(record);
    std::string text = !pack       ? format("[StructLayout(LayoutKind.Explicit, Size = {})]", record.size)
                       : *pack > 0 ? format("[StructLayout(LayoutKind.Sequential, Pack = {})]", *pack)
                                   : "[StructLayout(LayoutKind.Sequential)]";
    text += format(" struct {} {{", name);
    std::uint32_t bit_fields_end = 0;
    for (std::size_t index = 0; index < record.fields.size(); ++index) {
        const Field& field = record.fields[index];
        if (field.is_padding || field.type->size == 0) continue;
        // C# has no bit-fields, so one integer stands for all that share it.
        const std::uint32_t offset = field.is_bit_field ? field.offset() & ~(field.align - 1) : field.offset();
        if (field.is_bit_field && offset < bit_fields_end) continue;
        if (field.is_bit_field) bit_fields_end = offset + field.type->size;
        const bool is_named = field.name != nullptr && !field.is_bit_field;
        const std::string label =
            is_named ? identifier(bare_name(field.name), index) : format("at{}_{}", offset, index);
        text +=
            format(" {}{}", pack ? "" : format("[FieldOffset({})] ", offset), write_field(*field.type, label, dialect));
    }
    return text + " }";
}

}  // namespace convoke::dotnet
