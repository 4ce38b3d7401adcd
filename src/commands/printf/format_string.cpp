#include "commands/printf/format_string.hpp"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include "common/input_error.hpp"
#include "model/limits.hpp"

namespace convoke {
namespace {

using enum CLibrary;
using llvm::StringRef;

/// A set of libraries.
using Libraries = unsigned;

constexpr Libraries among(auto... libraries) { return ((1U << static_cast<unsigned>(libraries)) | ...); }

constexpr Libraries standard = among(glibc, microsoft, mingw, apple, newlib);
constexpr Libraries windows = among(microsoft, mingw);

struct Length {
    StringRef text;
    Libraries in_printf;
    Libraries in_scanf;
    std::string_view signed_type;
    std::string_view unsigned_type;
};

// A modifier stands before the shorter ones that it starts with.
constexpr auto lengths = std::to_array<Length>({
    {"hh", standard, standard, "signed char", "unsigned char"},
    {"h", standard, standard, "short", "unsigned short"},
    {"ll", standard, standard, "long long", "unsigned long long"},
    {"l", standard, standard, "long", "unsigned long"},
    {"j", standard, standard, "intmax_t", "uintmax_t"},
    {"z", standard, standard, "ssize_t", "size_t"},
    {"t", standard, standard, "ptrdiff_t", "size_t"},
    {"q", among(glibc, apple, newlib), among(glibc, apple, mingw), "long long", "unsigned long long"},
    {"L", among(glibc), among(glibc, mingw), "long long", "unsigned long long"},
    {"Z", among(glibc), 0, "ssize_t", "size_t"},
    {"I64", windows, windows, "long long", "unsigned long long"},
    {"I32", windows, windows, "int", "unsigned int"},
    {"I", windows, windows, "ptrdiff_t", "size_t"},
    {"w8", among(glibc), among(glibc), "signed char", "unsigned char"},
    {"w16", among(glibc), among(glibc), "short", "unsigned short"},
    {"w32", among(glibc), among(glibc), "int", "unsigned int"},
    {"w64", among(glibc), among(glibc), "int64_t", "uint64_t"},
    {"w", 0, 0, "", ""},
    {"", standard, standard, "int", "unsigned int"},
});

class Parser {
public:
    Parser(std::string_view format, const Dialect& dialect) : format_(format), rest_(format), dialect_(dialect) {}

    std::vector<Conversion> run() {
        for (rest_ = rest_.drop_until(is_percent); !rest_.empty(); rest_ = rest_.drop_until(is_percent)) {
            parse_conversion();
            if (out_.size() > limits::parameters) refuse_count();
        }
        return std::move(out_);
    }

private:
    static bool is_percent(char c) { return c == '%'; }

    [[noreturn]] static void refuse_count() {
        throw InputError(
            fmt::format("the format reads more than {} arguments, which is the limit of one call. "
                        "Split it.",
                        limits::parameters));
    }

    [[nodiscard]] bool is(Libraries libraries) const { return (libraries & among(dialect_.library)) != 0; }
    [[nodiscard]] std::size_t here() const { return format_.size() - rest_.size(); }

    void fail(std::string fault, std::string fix) {
        if (!current_.fault.empty()) return;
        current_.fault = std::move(fault);
        current_.fix = std::move(fix);
    }

    void require(Libraries libraries, std::string_view what, std::string fix = {}) {
        current_.is_extension = current_.is_extension || libraries != standard;
        if (!is(libraries)) fail(fmt::format("{} has no {}", name_of(dialect_.library), what), std::move(fix));
    }

    /// Debian's newlib is built without these, and so is newlib-nano.
    void require_c99(std::string_view what) {
        if (is(among(newlib)))
            current_.condition = fmt::format("newlib has {} only if it was configured with C99's formats", what);
    }

    /// `3$`, counted from 0.
    std::optional<std::uint32_t> take_position() {
        const StringRef digits = rest_.take_while(llvm::isDigit);
        if (digits.empty() || !rest_.substr(digits.size()).starts_with("$")) return std::nullopt;
        rest_ = rest_.drop_front(digits.size() + 1);
        std::uint32_t number = 0;
        if (digits.getAsInteger(10, number) || number > limits::parameters) refuse_count();
        if (number == 0) fail("arguments are numbered from 1", "Write %1$ for the first.");
        if (!dialect_.has_positions) {
            require(among(glibc, apple, newlib) | (dialect_.is_scanf ? among(mingw) : 0), "numbered arguments here",
                    "Pass the arguments in the order of the conversions, or call Microsoft's _printf_p.");
        }
        if (is(among(newlib))) current_.condition = "newlib has numbered arguments only if it was configured with them";
        return std::max(number, 1U) - 1;
    }

    /// A width or a precision. Returns whether there is one.
    bool take_amount() {
        if (!dialect_.is_scanf && rest_.consume_front("*")) {
            reads_.push_back({.letter = '*', .slot = take_position(), .type = "int"});
            return true;
        }
        const std::size_t digits = rest_.take_while(llvm::isDigit).size();
        rest_ = rest_.drop_front(digits);
        return digits != 0;
    }

    /// Returns whether scanf's `*` suppresses the assignment.
    bool take_flags() {
        bool is_suppressed = false;
        for (; !rest_.empty(); rest_ = rest_.drop_front()) {
            const char flag = rest_.front();
            if (flag == '\'') {
                require(standard & ~among(microsoft), "' flag", "Remove it.");
                require_c99("the ' flag");
            } else if (flag == 'I' && is(among(glibc))) {
                current_.is_extension = true;
                current_.caveat = "in glibc, I is a flag for the locale's digits, and a number after it is a width";
            } else if (flag == '*' && dialect_.is_scanf) {
                is_suppressed = true;
            } else if (dialect_.is_scanf || !StringRef("-+ #0").contains(flag)) {
                break;
            }
        }
        return is_suppressed;
    }

    const Length& take_length() {
        const Length& length = *std::ranges::find_if(lengths, [&](const Length& candidate) {
            return (candidate.text != "Z" || is(among(glibc))) && rest_.starts_with(candidate.text);
        });
        rest_ = rest_.drop_front(length.text.size());
        // Without C99's formats, printf takes hh for h, which changes no value that fits.
        if (llvm::is_contained({"j", "z", "t"}, length.text) || (length.text == "hh" && dialect_.is_scanf))
            require_c99(fmt::format("the {} modifier", length.text.str()));
        if (length.text.size() > 1 && length.text.starts_with("w"))
            current_.condition = "the wN modifiers are C23's, and glibc 2.36 still lacks them";
        if (is(among(newlib)) && length.text == "ll") current_.caveat = "newlib-nano lacks the ll modifier";
        return length;
    }

    void refuse_length(const Length& length) {
        fail(fmt::format("the modifier {} does not go with %{} in {}", length.text.str(), current_.letter,
                         name_of(dialect_.library)),
             "");
    }

    void type_integer(const Length& length) {
        const Libraries libraries = dialect_.is_scanf ? length.in_scanf : length.in_printf;
        require(libraries, fmt::format("{} modifier for integers", length.text.str()));
        const bool is_signed = StringRef("dinD").contains(current_.letter);
        current_.type = is_signed ? length.signed_type : length.unsigned_type;
        const bool is_promoted = length.signed_type == "signed char" || length.signed_type == "short";
        if (current_.use == Use::value && is_promoted) current_.type = "int";
    }

    void type_float(const Length& length) {
        if (length.text == "ll" && (is(among(glibc)) || (is(among(mingw)) && dialect_.is_scanf))) {
            current_.is_extension = true;
        } else if (!length.text.empty() && length.text != "l" && length.text != "L") {
            refuse_length(length);
        }
        const bool is_short = dialect_.is_scanf && length.text.empty();
        current_.type = is_short ? "float" : length.text.empty() || length.text == "l" ? "double" : "long double";
        if (current_.type == "long double" && dialect_.lacks_long_double) current_.type = "double";
        if (StringRef("aAF").contains(current_.letter)) require_c99(fmt::format("%{}", current_.letter));
        if (is(among(newlib))) {
            current_.caveat = fmt::format("newlib-nano converts floats only when linked with -u _{}_float",
                                          dialect_.is_scanf ? "scanf" : "printf");
        }
    }

    void type_characters(const Length& length) {
        const bool is_upper = llvm::isUpper(current_.letter);
        if (is_upper) require_c99(fmt::format("%{}", current_.letter));
        // Microsoft's %s has the function's own width, and %S and %Z the other.
        bool is_wide = is(among(microsoft)) ? dialect_.is_wide != is_upper : is_upper;
        if (length.text == "l" || length.text == "w") {
            is_wide = true;
            if (length.text == "w") require(among(microsoft), "w modifier", "Write l instead.");
        } else if (length.text == "h") {
            is_wide = is_wide && !is(among(microsoft));
            current_.is_extension = true;
        } else if (!length.text.empty()) {
            refuse_length(length);
        } else if (dialect_.is_wide && is(among(microsoft))) {
            current_.is_extension = true;
        }
        current_.is_extension = current_.is_extension || is_upper;
        if (!dialect_.is_scanf && llvm::toLower(current_.letter) == 'c') {
            current_.type = is_wide ? "wint_t" : "int";
            return;
        }
        if (!dialect_.is_scanf) current_.use = Use::load;
        current_.type = is_wide ? "wchar_t" : "char";
        if (current_.letter == 'Z') current_.type = is_wide ? "UNICODE_STRING" : "ANSI_STRING";
        if (is_wide && !dialect_.is_wide && is(among(newlib)))
            current_.condition = "newlib converts wide strings only if it was configured for multibyte characters";
    }

    void take_scan_set() {
        rest_.consume_front("^");
        const std::size_t end = rest_.find(']', 1);
        if (end == StringRef::npos) fail("the set has no closing ]", "Close it.");
        rest_ = end == StringRef::npos ? rest_.take_back(0) : rest_.drop_front(end + 1);
    }

    /// Sets the type from the letter. Returns whether the conversion takes an argument.
    bool type_conversion(const Length& length) {
        const char letter = current_.letter;
        const std::string name = fmt::format("%{}", letter);
        const auto is_one_of = [&](StringRef letters) { return letters.contains(letter); };
        if (is_one_of("diouxX")) {
            type_integer(length);
        } else if (is_one_of("aAeEfFgG")) {
            type_float(length);
        } else if (is_one_of("csCS") || (letter == '[' && dialect_.is_scanf)) {
            if (letter == '[') take_scan_set();
            type_characters(length);
        } else if (letter == 'p') {
            current_.type = "void *";
            if (!length.text.empty() && length.text != "l") refuse_length(length);
        } else if (letter == 'n') {
            current_.use = Use::store;
            type_integer(length);
            if (is(among(microsoft)) && !dialect_.is_scanf) {
                fail("Microsoft's printf refuses %n as an invalid parameter",
                     "Use the function's result, or call _set_printf_count_output(1) first.");
            }
        } else if (is_one_of("bB")) {
            require(among(glibc), name);
            type_integer(length);
            if (dialect_.is_scanf) current_.condition = name + " is C23's, and glibc 2.36 still lacks it";
            if (!dialect_.is_scanf) current_.caveat = name + " needs glibc 2.35";
        } else if (is_one_of("DOU")) {
            require(among(apple) | (dialect_.is_scanf && letter == 'U' ? 0 : among(newlib)), name,
                    fmt::format("Write %l{}.", llvm::toLower(letter)));
            current_.type = letter == 'D' ? "long" : "unsigned long";
        } else if (letter == 'Z' && !dialect_.is_scanf) {
            require(among(microsoft), name);
            type_characters(length);
        } else if (letter == 'm' && !dialect_.is_scanf) {
            const std::string fix = "Write %s, and pass strerror(errno).";
            if (is(among(apple)) && !dialect_.is_syslog) fail("on Apple's systems only syslog takes %m", fix);
            require(among(glibc, mingw, apple), name, fix);
            return false;
        } else if (letter != '%') {
            fail(llvm::isAlpha(letter) ? fmt::format("{} has no {}", name_of(dialect_.library), name)
                                       : "a % must be followed by a conversion",
                 "For a percent sign, write %%.");
        }
        return letter != '%';
    }

    void parse_conversion() {
        current_ = {.position = here(), .use = dialect_.is_scanf ? Use::store : Use::value};
        reads_.clear();
        rest_ = rest_.drop_front();
        current_.slot = take_position();
        const bool is_suppressed = take_flags();
        const bool has_width = take_amount();
        if (!dialect_.is_scanf && rest_.consume_front(".")) take_amount();
        const bool allocates = dialect_.is_scanf && rest_.consume_front("m");
        if (allocates) require(among(glibc, mingw, newlib), "m modifier", "Pass a buffer of your own.");
        if (allocates) require_c99("the m modifier");
        current_.head_length = here() - current_.position;
        const Length& length = take_length();
        if (!rest_.empty() && llvm::isPrint(rest_.front()) && rest_.front() != '\\') {
            current_.letter = rest_.front();
            rest_ = rest_.drop_front();
        }
        const bool takes_argument = type_conversion(length) && !is_suppressed;
        current_.text = format_.substr(current_.position, here() - current_.position);

        const bool is_buffer = dialect_.is_scanf && StringRef("csCS[").contains(current_.letter);
        const bool has_size = takes_argument && is_buffer && dialect_.has_buffer_sizes;
        if (allocates) current_.type = current_.type == "wchar_t" ? "wchar_t *" : "char *";
        if (is_buffer && !has_width && !allocates && !has_size && llvm::toLower(current_.letter) != 'c') {
            current_.caveat = "without a width, long input overflows the buffer";
        }
        if (takes_argument) reads_.push_back(current_);
        if (has_size) reads_.push_back({.letter = '*', .type = "unsigned int"});
        finish_conversion();
    }

    void finish_conversion() {
        for (Conversion& read : reads_) {
            if (!is_numbered_) is_numbered_ = read.slot.has_value();
            if (*is_numbered_ != read.slot.has_value()) {
                fail("numbered and unnumbered conversions are mixed", "Number all of them, or none.");
            }
        }
        if (!current_.fault.empty()) {
            // Its author meant it to take arguments. Counting them keeps one fault from becoming many.
            const auto meant = static_cast<std::uint32_t>(llvm::isAlpha(current_.letter) ? reads_.size() : 0);
            next_ += meant;
            current_.slot = meant != 0 ? std::optional(current_.slot.value_or(next_ - 1)) : std::nullopt;
            out_.push_back(current_);
            return;
        }
        for (Conversion& read : reads_) {
            read.position = current_.position;
            read.text = current_.text;
            if (!read.slot) read.slot = next_++;
            out_.push_back(std::move(read));
        }
        if (next_ > limits::parameters) refuse_count();
    }

    std::string_view format_;
    StringRef rest_;
    const Dialect& dialect_;
    Conversion current_;
    std::vector<Conversion> reads_;
    std::optional<bool> is_numbered_;
    std::uint32_t next_ = 0;
    std::vector<Conversion> out_;
};

}  // namespace

CLibrary library_of(const Target& target) {
    switch (target.system) {
    case System::gnu_linux: return glibc;
    case System::apple: return apple;
    case System::bare_metal: return newlib;
    case System::windows: break;
    }
    return target.cxx_abi == CxxAbi::microsoft || target.has_ucrt ? microsoft : mingw;
}

std::string_view name_of(CLibrary library) {
    return std::to_array<std::string_view>({"glibc", "Microsoft's C library", "MinGW's C library", "Apple's C library",
                                            "newlib"})[static_cast<std::size_t>(library)];
}

std::vector<Conversion> parse_format(std::string_view format, const Dialect& dialect) {
    return Parser(format, dialect).run();
}

}  // namespace convoke
