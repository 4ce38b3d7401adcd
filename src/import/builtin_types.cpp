#include "import/builtin_types.hpp"

#include <map>

#include "common/input_error.hpp"
#include "import/source.hpp"

namespace convoke {
namespace {

constexpr std::string_view declarations = R"(
typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ssize_t, ptrdiff_t;
typedef __INT64_TYPE__ int64_t;
typedef __UINT64_TYPE__ uint64_t;
typedef __INTMAX_TYPE__ intmax_t;
typedef __UINTMAX_TYPE__ uintmax_t;
typedef decltype(+(__WINT_TYPE__)0) wint_t;
struct K;
typedef int K::*member_pointer;
typedef void (K::*method_pointer)();
void all(bool, char, signed char, unsigned char, wchar_t, char16_t, char32_t, short, unsigned short, int, unsigned int,
         long, unsigned long, long long, unsigned long long, float, double, long double, void *,
         _Complex float, _Complex double, _Complex long double,
#ifdef __SIZEOF_INT128__
         __int128, unsigned __int128,
#endif
         size_t, ssize_t, ptrdiff_t, int64_t, uint64_t, intmax_t, uintmax_t, wint_t, member_pointer, method_pointer);
)";

}  // namespace

const Type* builtin_type(std::string_view name, const Target& target) {
    static std::map<std::pair<std::string_view, Compiler>, Declaration> imported;
    Declaration& all = imported[{target.name, target.compiler}];
    if (all.name.empty()) {
        all = import_source({.text = std::string(declarations), .language = Language::cxx}, {}, target).at(0);
        if (!all.error.empty()) throw InputError(all.error);
    }
    if (name == "void") return all.signature.result;
    const auto found = std::ranges::find(all.params, name, &Parameter::type);
    return found == all.params.end() ? nullptr
                                     : all.signature.params[static_cast<std::size_t>(found - all.params.begin())];
}

}  // namespace convoke
