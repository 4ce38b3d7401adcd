#include "lower/custom.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/input_error.hpp"
#include "import/clang/declarations.hpp"
#include "import/pasted/rewrite.hpp"

namespace convoke {
namespace {

/// Places without a keyword are `__usercall`'s, which IDA can be told not to print.
Convention convention_of(const pasted::CustomNotation& notation) {
    const bool is_implied = notation.convention == Convention::unspecified && notation.has_places();
    return is_implied ? Convention::usercall : notation.convention;
}

/// Whether every register that it names is also one of x86-32's.
bool fits_32_bits(const CustomPlaces& places) {
    const auto fits = [](CustomPlace place) {
        return place.low.number < 8 && (place.low.bank != Bank::integer || place.low.width <= 4);
    };
    return fits(places.result) && std::ranges::all_of(places.params, fits);
}

void add_notes(Declaration& function, const pasted::CustomNotation& notation) {
    const Architecture architecture = function.target.architecture;
    if (architecture == Architecture::x86_32 && notation.convention == Convention::unspecified) {
        function.notes.emplace_back("Places without a keyword mean __usercall. If the callee pops, write __userpurge.");
    }
    if (architecture == Architecture::x86_64 && notation.has_places() && fits_32_bits(*function.signature.custom)) {
        function.notes.push_back("This is read as 64-bit code. For 32-bit code add " +
                                 setting_name(Setting::target, "win32") + " or linux32.");
    }
}

}  // namespace

std::string name_in_notation(const std::string& name, const pasted::CustomNotation& notation) {
    const Convention convention = convention_of(notation);
    return fmt::format("{}{}{}{}", is_custom(convention) ? fmt::format("__{} ", name_of(convention)) : "",
                       notation.spoils ? fmt::format("__spoils<{}> ", *notation.spoils) : "", name,
                       notation.result ? fmt::format("@<{}>", *notation.result) : "");
}

std::string without_structor_marks(std::string name) {
    const std::size_t scope = name.rfind("::");
    if (scope == name.npos || !name.ends_with(pasted::structor_mark)) return name;
    if (name[scope + 2] == pasted::structor_mark) name[scope + 2] = '~';
    name.pop_back();
    return name;
}

void apply_notation(Declaration& function, const pasted::CustomNotation& notation, pasted::OwnedPlaces& owner,
                    bool has_stand_in) {
    Signature& signature = function.signature;
    if (const std::string error = pasted::read_places(notation, function.target, owner); !error.empty()) {
        throw Unsupported(error);
    }
    signature.custom = &owner.places;
    if (!is_custom(convention_of(notation))) return;

    if (signature.convention != Convention::unspecified || signature.regparm != 0) {
        throw Unsupported(
            "a function with places of its own has no other convention. Keep __usercall, or "
            "__userpurge if the callee pops.");
    }
    if (signature.kind != FunctionKind::plain) {
        throw Unsupported(
            "a custom convention hides no parameter. Make the method static, and write `this` out, as "
            "in `K *this@<ecx>`.");
    }
    if (notation.params.size() != signature.named_count) {
        throw Unsupported(
            "its places cannot be matched with its parameters. Write each parameter out, without macros "
            "or default arguments.");
    }
    signature.convention = convention_of(notation);
    add_notes(function, notation);

    // Microsoft's C++ names have no letter for it, and a stand-in's name would count `this`.
    if (function.link_name.is_final && function.c_link_name && function.c_link_name->is_final) return;
    if (function.target.cxx_abi == CxxAbi::microsoft || has_stand_in) {
        function.cxx_link_name.reset();
        function.link_name = function.c_link_name.value_or(LinkName{});
    }
}

void refuse_borrowed_int128(const Declaration& function) {
    const Signature& signature = function.signature;
    if (function.target.pointer_size() == 8 || is_custom(signature.convention)) return;
    const auto is_int128 = [](const Type* type) { return type->is_integer() && type->size == 16; };
    if (is_int128(signature.result) || std::ranges::any_of(signature.params, is_int128)) {
        throw Unsupported("this target's conventions have no __int128. Use a vector such as __m128i, or a struct.");
    }
}

}  // namespace convoke
