#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>

#include "commands/printf/format_run.hpp"

namespace convoke {
namespace {

using llvm::StringRef;

struct Modifier {
    std::string_view rank;
    std::string_view text;
};

constexpr auto modifiers = std::to_array<Modifier>({{"size_t", "z"},
                                                    {"ptrdiff_t", "t"},
                                                    {"intmax_t", "j"},
                                                    {"char", "hh"},
                                                    {"short", "h"},
                                                    {"int", ""},
                                                    {"long", "l"},
                                                    {"longlong", "ll"},
                                                    {"__int64", "ll"}});

/// `64` for `uint64_t`: how the macros of <inttypes.h> end.
std::optional<std::string> macro_width(StringRef rank) {
    rank.consume_front("u");
    if (!rank.consume_front("int") || !rank.consume_back("_t")) return std::nullopt;
    const bool is_known = rank == "8" || rank == "16" || rank == "32" || rank == "64" || rank == "ptr";
    return is_known ? std::optional(rank.upper()) : std::nullopt;
}

class Adviser {
public:
    Adviser(const FormatRun& run, const FormatRun::Outcome& outcome)
        : conversion_(outcome.conversion),
          dialect_(run.dialect),
          head_(run.format.substr(conversion_.position, conversion_.head_length)),
          written_(run.diff.caller.function.params[outcome.argument.index].type),
          type_(*value_of(run.diff.caller.plan, outcome.argument).type) {
        // What glibc took for a flag and a width was meant as Microsoft's modifier.
        if (const std::size_t flag = head_.find('I'); flag != std::string::npos) head_.resize(flag);
    }

    [[nodiscard]] std::string run() const {
        if (conversion_.letter == '*') return fmt::format("Cast the argument to {}.", conversion_.type);
        if (conversion_.use == Use::store) return for_store();
        const StringRef spelling = type_.origin != nullptr ? StringRef(type_.origin->spelling) : "";
        if (type_.is_record() && spelling.contains("basic_string_view<")) {
            return "Write %.*s, and pass (int)view.size() and view.data().";
        }
        if (type_.is_record() && spelling.contains("basic_string<")) return "Pass the string's c_str().";
        if (type_.is_record() || type_.element != nullptr)
            return "Pass its members one by one, each with a conversion.";
        if (type_.kind != Kind::pointer) return for_number(type_, rank_of(written_));
        const Type* pointee = type_.origin != nullptr ? type_.origin->pointee : nullptr;
        if (pointee != nullptr && conversion_.letter != 'p') {
            if (const auto text = string_conversion(*pointee)) return write(*text);
            if (const auto unit = counted_string_unit(*pointee); unit && dialect_.library == CLibrary::microsoft)
                return write(unit == 1U ? "hZ" : "wZ");
            if (StringRef(pointee->origin != nullptr ? pointee->origin->spelling : "").contains("basic_string<")) {
                return "Pass the string's c_str().";
            }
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
        const Type* pointee = type_.origin != nullptr ? type_.origin->pointee : nullptr;
        if (pointee == nullptr || pointee->is_record() || pointee->element != nullptr ||
            pointee->kind == Kind::pointer || type_.origin->pointee_is_const || pointee->kind == Kind::boolean) {
            return fmt::format("Pass a {} that may be written to.", expected_type(conversion_));
        }
        if (StringRef("sS[cC").contains(conversion_.letter)) {
            if (const auto text = string_conversion(*pointee)) return write(*text);
        }
        return for_number(*pointee, StringRef(rank_of(written_)).rtrim('*').str());
    }

    [[nodiscard]] std::string for_number(const Type& type, const std::string& rank) const {
        const std::string canonical = type.origin != nullptr ? rank_of(type.origin->spelling) : "";
        const bool stores = conversion_.use == Use::store;
        if (type.kind == Kind::floating) {
            if (canonical != "float" && canonical != "double" &&
                (canonical != "longdouble" || dialect_.lacks_long_double))
                return stores ? "Read into a double, with %lf." : "Convert it to a double.";
            const char letter = StringRef("aAeEfFgG").contains(conversion_.letter) ? conversion_.letter : 'f';
            return write(fmt::format("{}{}",
                                     canonical == "longdouble"         ? "L"
                                     : stores && canonical == "double" ? "l"
                                                                       : "",
                                     letter));
        }
        if (type.size > 8) return "No conversion takes a 128-bit integer: print its two halves.";
        const char natural = type.kind == Kind::signed_integer ? 'd' : 'u';
        const char letter = StringRef("oxXn").contains(conversion_.letter) ? conversion_.letter : natural;
        if (const auto width = macro_width(rank); width && letter != 'n') {
            return fmt::format("Write \"{}\" {}{}{}, from <inttypes.h>.", head_, stores ? "SCN" : "PRI", letter,
                               *width);
        }
        const auto modifier = std::ranges::find(modifiers, rank, &Modifier::rank);
        if (modifier != modifiers.end()) return write(fmt::format("{}{}", modifier->text, letter));
        // A typedef may be another type on the next target.
        const auto here = std::ranges::find(modifiers, canonical, &Modifier::rank);
        if (stores) return write(fmt::format("{}{}", here != modifiers.end() ? here->text : "", letter));
        if (here == modifiers.end() && type.size <= 4)
            return fmt::format("Write {}{}, and cast the argument to {}int.", head_, letter,
                               natural == 'u' ? "unsigned " : "");
        return fmt::format("Write {}ll{}, and cast the argument to {}long long.", head_, letter,
                           type.kind == Kind::signed_integer ? "" : "unsigned ");
    }

    const Conversion& conversion_;
    const Dialect& dialect_;
    std::string head_;
    const std::string& written_;
    const Type& type_;
};

}  // namespace

std::string suggest_conversion(const FormatRun& run, const FormatRun::Outcome& outcome) {
    return Adviser(run, outcome).run();
}

}  // namespace convoke
