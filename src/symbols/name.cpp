#include "symbols/name.hpp"

#include <llvm/ADT/StringExtras.h>

#include "declaration/keywords.hpp"

namespace convoke {
namespace {

using llvm::StringRef;

std::string replaced(StringRef text, StringRef from, StringRef to) {
    return std::string_view(text).find(from) == text.npos ? text.str() : llvm::join(llvm::split(text, from), to);
}

std::string without_tags(StringRef text) {
    std::string result;
    for (std::size_t at = text.find("[abi:"); at != text.npos; at = text.find("[abi:")) {
        result.append(text.take_front(at));
        text = text.substr(text.find(']', at)).substr(1);
    }
    return result.append(text);
}

std::string shape_of(StringRef declaration) {
    std::string shape = declaration.str();
    for (const StringRef noise : {"__declspec(dllimport)", "__ptr64", " "}) shape = replaced(shape, noise, "");
    shape = replaced(shape, "decltype(nullptr)", "std::nullptr_t");
    shape = replaced(shape, "std::basic_string<char,std::char_traits<char>,std::allocator<char>>", "std::string");
    for (const std::string stream : {"ostream", "istream", "iostream"}) {
        shape = replaced(shape, "std::basic_" + stream + "<char,std::char_traits<char>>", "std::" + stream);
    }
    return shape;
}

/// Where the bracket that closes at `close` opens.
std::size_t opening_of(StringRef text, std::size_t close) {
    int depth = 0;
    for (std::size_t at = close + 1; at-- > 0;) {
        depth += text[at] == ')' ? 1 : text[at] == '(' ? -1 : 0;
        if (depth == 0) return at;
    }
    return text.npos;
}

/// Drops the result type and the keywords before a qualified name.
StringRef name_at_end(StringRef head) {
    // What follows `operator` may hold spaces and lone brackets.
    std::size_t at = std::min(head.rfind("operator"), head.size());
    if (at < head.size() && at + 8 < head.size() && (llvm::isAlnum(head[at + 8]) || head[at + 8] == '_'))
        at = head.size();
    for (int depth = 0; at > 0; --at) {
        const char c = head[at - 1];
        depth += c == '>' || c == ')' || c == '\'' ? 1 : c == '<' || c == '(' || c == '`' ? -1 : 0;
        if (depth == 0 && (c == ' ' || c == '*' || c == '&')) break;
    }
    return head.substr(at);
}

void take_convention(std::string& head, SymbolName& parts) {
    const StringRef before = StringRef(head).drop_back(std::min(head.size(), parts.name.size())).rtrim();
    const StringRef keyword = before.substr(before.rfind("__"));
    parts.convention = convention_with(&Keywords::keyword, keyword);
    if (parts.convention != Convention::unspecified) head.erase(before.size() - keyword.size(), keyword.size());
}

/// Fills in what names are compared by.
void read_shape(SymbolName& parts) {
    const StringRef text = parts.declaration;
    const bool is_microsoft = parts.scheme == Scheme::microsoft;
    const std::size_t close = text.rfind(')');
    const bool ends_in_parameters = close != text.npos && text.substr(close).find_first_of(":>'") == text.npos;
    const std::size_t open = ends_in_parameters ? opening_of(text, close) : text.npos;
    std::string head = text.take_front(open).str();
    parts.parameters = text.substr(open).str();
    // `vtable for K` is a name as it stands.
    parts.name = !is_microsoft && StringRef(head).contains(" for ") ? head : name_at_end(head).str();
    if (is_microsoft) take_convention(head, parts);
    parts.name = without_tags(parts.name);
    parts.shape = shape_of(head + parts.parameters);
    parts.is_free = is_microsoft ? !text.contains(": ") : !StringRef(parts.name).contains("::");
}

}  // namespace

bool is_declaration(std::string_view text) {
    return !text.starts_with('?') && !text.starts_with("__imp_?") && text.find_first_of(" (:<[") != text.npos;
}

Scheme scheme_of(std::string_view symbol) {
    if (symbol.starts_with('?')) return Scheme::microsoft;
    return symbol.starts_with("_Z") || symbol.starts_with("__Z") || symbol.starts_with("@_Z") ? Scheme::itanium
                                                                                              : Scheme::c;
}

std::optional<SymbolName> demangle(std::string_view symbol) {
    if (symbol.size() > max_symbol_length) return std::nullopt;
    try {
        return scheme_of(symbol) == Scheme::microsoft ? demangle_microsoft(symbol) : demangle_itanium(symbol);
    } catch (const InputError&) {
        // Such a name is still compared as it stands.
        return std::nullopt;
    }
}

SymbolName read_declaration(std::string_view declaration, Scheme scheme) {
    StringRef text = declaration;
    SymbolName parts{.scheme = scheme, .is_import = text.consume_front("__declspec(dllimport) ")};
    // MinGW's linker shows `f(int)@4`, and for fastcall `@f(int)@4`.
    if (const auto [rest, count] = text.rsplit('@'); !count.empty()) {
        const std::string plain = (text.starts_with("@") ? "@f@" : "_f@") + count.str();
        if (const auto decorated = undecorate(plain, *find_target("i686-windows-gnu"))) {
            parts.convention = decorated->convention;
            parts.argument_bytes = decorated->argument_bytes;
        }
        text = rest.ltrim('@');
    }
    parts.declaration = text.str();
    read_shape(parts);
    return parts;
}

SymbolName read_symbol(std::string_view symbol, const Target& target, bool is_export_name) {
    StringRef name = symbol;
    const bool is_import = target.system == System::windows && name.consume_front("__imp_");
    // What follows an `@` in an ELF name is its version.
    if (target.system == System::gnu_linux && !name.starts_with("?")) name = name.split('@').first;
    const std::optional<SymbolName> plain = undecorate(name, target);
    const bool is_bare = is_export_name && !(plain && plain->argument_bytes);
    const StringRef core = plain && !is_bare ? StringRef(plain->name) : name;

    // Export tables and some linkers show a C++ name without the target's underscore.
    const bool is_cxx = name.starts_with("?") || name.starts_with("_Z") || core.starts_with("_Z");
    SymbolName parts = (is_cxx ? convoke::demangle(name) : std::nullopt).value_or(SymbolName{.name = core.str()});
    if (parts.scheme != Scheme::c) read_shape(parts);
    if (plain && plain->argument_bytes) {
        parts.convention = plain->convention;
        parts.argument_bytes = plain->argument_bytes;
    } else if (plain && !is_bare && parts.scheme == Scheme::c && !plain->is_export_name && name.starts_with("_")) {
        parts.convention = plain->convention;
    }
    parts.symbol = name.str();
    parts.is_import = is_import;
    return parts;
}

std::string without_library_marks(std::string_view shape) {
    std::string plain = without_tags(shape);
    for (const StringRef mark : {"__cxx11::", "__1::", "__2::", "__ndk1::", "__debug::", "__Cr::", "__fs::"})
        plain = replaced(plain, mark, "");
    return shape_of(plain);
}

}  // namespace convoke
