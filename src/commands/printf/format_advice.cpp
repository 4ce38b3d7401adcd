#include <fmt/format.h>
#include <llvm/ADT/StringSwitch.h>

#include "commands/printf/printf.hpp"
#include "compare/layout.hpp"
#include "declaration/prototype.hpp"

namespace convoke {
namespace {

using llvm::StringRef;

/// The length modifier for integers of a rank.
std::optional<std::string_view> modifier_for(StringRef rank) {
    return llvm::StringSwitch<std::optional<std::string_view>>(rank)
        .Case("size_t", "z")
        .Case("ptrdiff_t", "t")
        .Case("intmax_t", "j")
        .Case("char", "hh")
        .Case("short", "h")
        .Case("int", "")
        .Case("long", "l")
        .Case("longlong", "ll")
        .Case("__int64", "ll")
        .Default(std::nullopt);
}

/// `64` for `uint64_t`: how the macros of <inttypes.h> end.
std::optional<std::string> macro_width(StringRef rank) {
    rank.consume_front("u");
    if (!rank.consume_front("int") || !rank.consume_back("_t")) return std::nullopt;
    const bool is_known = rank == "8" || rank == "16" || rank == "32" || rank == "64" || rank == "ptr";
    return is_known ? std::optional(rank.upper()) : std::nullopt;
}

bool mentions(const Type& type, StringRef name) { return StringRef(spelling_of(type)).contains(name); }

class Adviser {
public:
    Adviser(const FormatReport& report, const CheckedConversion& conversion)
        : conversion_(conversion),
          dialect_(report.dialect),
          head_(conversion.text.substr(0, conversion.head_length)),
          written_(report.diff.caller.function.params[conversion.argument.index].type),
          type_(*value_of(report.diff.caller.plan, conversion.argument).type),
          pointee_(type_.origin != nullptr ? type_.origin->pointee : nullptr) {
        // What glibc took for a flag and a width was meant as Microsoft's modifier.
        if (const std::size_t flag = head_.find('I'); flag != std::string::npos) head_.resize(flag);
    }

    [[nodiscard]] std::string run() const {
        if (conversion_.letter == '*') return fmt::format("Cast the argument to {}.", conversion_.type);
        if (conversion_.use == Use::store) return for_store();
        if (!is_scalar(type_)) {
            if (mentions(type_, "basic_string_view<")) return "Write %.*s, and pass (int)view.size() and view.data().";
            return mentions(type_, "basic_string<") ? "Pass the string's c_str()."
                                                    : "Pass its members one by one, each with a conversion.";
        }
        if (type_.kind != Kind::pointer) return for_number(type_, rank_of(written_));
        if (pointee_ != nullptr && conversion_.letter != 'p') {
            if (const auto text = string_conversion(*pointee_)) return write(*text);
            if (const auto unit = counted_string_unit(*pointee_); unit && dialect_.library == CLibrary::microsoft)
                return write(unit == 1U ? "hZ" : "wZ");
            if (mentions(*pointee_, "basic_string<")) return "Pass the string's c_str().";
        }
        return write("p");
    }

private:
    [[nodiscard]] std::string write(std::string_view tail) const { return fmt::format("Write {}{}.", head_, tail); }

    [[nodiscard]] std::optional<std::string_view> string_conversion(const Type& element) const {
        if (StringRef(written_).contains_insensitive("wchar") || StringRef(written_).contains("WSTR")) return "ls";
        if (!element.is_integer() || element.size != 1) return std::nullopt;
        return dialect_.is_wide && dialect_.library == CLibrary::microsoft ? "hs" : "s";
    }

    [[nodiscard]] std::string for_store() const {
        if (type_.kind != Kind::pointer && !type_.is_record()) return "Pass the variable's address, with &.";
        if (pointee_ == nullptr || !is_scalar(*pointee_) || pointee_->kind == Kind::pointer ||
            type_.origin->pointee_is_const || pointee_->kind == Kind::boolean) {
            return fmt::format("Pass a {} that may be written to.", conversion_.argument_type());
        }
        if (StringRef("sS[cC").contains(conversion_.letter)) {
            if (const auto text = string_conversion(*pointee_)) return write(*text);
        }
        return for_number(*pointee_, StringRef(rank_of(written_)).rtrim('*').str());
    }

    [[nodiscard]] std::string for_number(const Type& type, const std::string& rank) const {
        const std::string canonical = type.origin != nullptr ? rank_of(type.origin->spelling) : "";
        const bool stores = conversion_.use == Use::store;
        if (type.kind == Kind::floating) {
            if (canonical != "float" && canonical != "double" &&
                (canonical != "longdouble" || dialect_.lacks_long_double))
                return stores ? "Read into a double, with %lf." : "Convert it to a double.";
            const char letter = StringRef("aAeEfFgG").contains(conversion_.letter) ? conversion_.letter : 'f';
            const char* length = canonical == "longdouble" ? "L" : stores && canonical == "double" ? "l" : "";
            return write(fmt::format("{}{}", length, letter));
        }
        if (type.size > 8) return "No conversion takes a 128-bit integer: print its two halves.";
        const char natural = type.kind == Kind::signed_integer ? 'd' : 'u';
        const char letter = StringRef("oxXn").contains(conversion_.letter) ? conversion_.letter : natural;
        if (const auto width = macro_width(rank); width && letter != 'n') {
            return fmt::format("Write \"{}\" {}{}{}, from <inttypes.h>.", head_, stores ? "SCN" : "PRI", letter,
                               *width);
        }
        if (const auto modifier = modifier_for(rank)) return write(fmt::format("{}{}", *modifier, letter));
        // A typedef may be another type on the next target.
        const std::optional<std::string_view> here = modifier_for(canonical);
        if (stores) return write(fmt::format("{}{}", here.value_or(""), letter));
        const bool is_long = here || type.size > 4;
        return fmt::format("Write {}{}{}, and cast the argument to {}{}.", head_, is_long ? "ll" : "", letter,
                           natural == 'u' ? "unsigned " : "", is_long ? "long long" : "int");
    }

    const Conversion& conversion_;
    const Dialect& dialect_;
    std::string head_;
    const std::string& written_;
    const Type& type_;
    const Type* pointee_;
};

}  // namespace

std::string suggest_conversion(const FormatReport& report, const CheckedConversion& conversion) {
    return Adviser(report, conversion).run();
}

}  // namespace convoke
