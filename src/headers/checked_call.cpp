// Holds a C++ caller's values against a header's declaration, and converts them as a compiler would.

#include <fmt/format.h>

#include <cmath>
#include <convoke/headers.hpp>
#include <cstring>
#include <forward_list>

#include "headers/header.hpp"

namespace convoke::detail {
namespace {

using headers::is_reference;

bool is_integer(const Offer& offer) {
    return offer.sort == Offer::signed_integer || offer.sort == Offer::unsigned_integer;
}

/// Whether the bytes of one may stand for the other. Of a class, only the size can be compared.
bool is_same(const Offer& offer, const Type& type) {
    if (offer.size != type.size) return false;
    if (type.is_integer())
        return is_integer(offer) && (offer.sort == Offer::signed_integer) == (type.kind == Kind::signed_integer);
    if (type.kind == Kind::pointer) return offer.sort == Offer::pointer || offer.sort == Offer::text;
    const bool is_standard_float =
        type.format == FloatFormat::binary32 || type.format == FloatFormat::binary64 || type.format == FloatFormat::x87;
    return offer.sort == (is_standard_float          ? Offer::floating
                          : headers::is_string(type) ? Offer::string
                                                     : Offer::object);
}

std::string describe(const Offer& offer) {
    constexpr std::string_view sorts[] = {"nothing",       "a signed integer", "an unsigned integer",
                                          "a float",       "a pointer",        "text",
                                          "a std::string", "an object"};
    return fmt::format("{} of {} bytes", sorts[offer.sort], offer.size);
}

template <typename T>
T load(const Offer& offer) {
    T value;
    std::memcpy(&value, offer.value, sizeof value);
    return value;
}

/// An x87 float holds every integer of 64 bits exactly.
std::optional<long double> number_in(const Offer& offer) {
    if (offer.sort == Offer::floating) {
        if (offer.size == sizeof(float)) return load<float>(offer);
        return offer.size == sizeof(double) ? load<double>(offer) : load<long double>(offer);
    }
    if (!is_integer(offer) || offer.size > sizeof(std::uint64_t)) return std::nullopt;
    std::uint64_t bits = 0;
    std::memcpy(&bits, offer.value, offer.size);
    const int width = static_cast<int>(offer.size) * 8;
    const bool is_negative = offer.sort == Offer::signed_integer && (bits >> (width - 1)) != 0;
    return static_cast<long double>(bits) - (is_negative ? std::ldexp(1.0L, width) : 0);
}

/// Makes and owns the temporaries of one call.
class Converter {
public:
    /// What `args` holds for the parameter. Null when the offer does not fit.
    void* argument(const Offer& offer, const Type& type) {
        if (!is_reference(type)) return value(offer, type);
        const Type* referent = type.origin->pointee;
        const bool is_written = !type.origin->pointee_is_const;
        if (is_written && offer.is_const) return nullptr;
        // A class that the header only declares cannot be compared.
        const bool is_itself = referent != nullptr ? is_same(offer, *referent) : offer.sort == Offer::object;
        if (is_itself) return keep(offer.value);
        if (referent == nullptr || (is_written && !headers::is_rvalue_reference(type))) return nullptr;
        const void* temporary = value(offer, *referent);
        return temporary != nullptr ? keep(temporary) : nullptr;
    }

private:
    void* value(const Offer& offer, const Type& type) {
        if (is_same(offer, type) && type.kind != Kind::boolean) return const_cast<void*>(offer.value);
        if (headers::is_string(type) && offer.sort == Offer::text && load<const char*>(offer) != nullptr)
            return &strings_.emplace_front(load<const char*>(offer));

        const std::optional<long double> number = number_in(offer);
        if (!number) return nullptr;
        if (type.format == FloatFormat::binary32) return keep(static_cast<float>(*number));
        if (type.format == FloatFormat::binary64) return keep(static_cast<double>(*number));
        if (type.format == FloatFormat::x87) return keep(*number);
        if (!type.is_integer() || !is_integer(offer)) return nullptr;
        const bool is_signed = type.kind == Kind::signed_integer;
        const int bits = type.kind == Kind::boolean ? 1 : static_cast<int>(type.size) * 8 - (is_signed ? 1 : 0);
        const long double limit = std::ldexp(1.0L, bits);
        // A narrower integer is the first bytes of a wider one.
        return *number < limit && *number >= (is_signed ? -limit : 0) ? keep(static_cast<__int128_t>(*number))
                                                                      : nullptr;
    }

    template <typename T>
    void* keep(T scalar) {
        return ::new (&scalars_.emplace_front()) T(scalar);
    }

    std::forward_list<std::max_align_t> scalars_;
    std::forward_list<std::string> strings_;
};

bool is_result(const Offer& wanted, bool wants_reference, const Type& type) {
    if (is_reference(type) != wants_reference) return false;
    if (!wants_reference)
        return type.is_integer() ? is_integer(wanted) && wanted.size == type.size : is_same(wanted, type);
    return type.origin->pointee == nullptr || is_same(wanted, *type.origin->pointee);
}

}  // namespace

void call_checked(const convoke_function& function, Offer wanted, bool wants_reference, void* result,
                  std::span<const Offer> args) {
    const headers::Binding& binding = static_cast<const headers::Imported&>(function).binding;
    const Signature& signature = binding.call.function.signature;
    if (args.size() != function.count) {
        throw HeaderError(fmt::format("the count of arguments to `{}` must be {}, not {}.{}", function.declaration,
                                      function.count, args.size(),
                                      signature.kind != FunctionKind::plain ? " A pointer to the object comes first."
                                      : signature.is_variadic ? " Give the variadic types with the function's name."
                                                              : ""));
    }
    const bool discards = wanted.sort == Offer::nothing;
    if (!discards && !is_result(wanted, wants_reference, *signature.result)) {
        throw HeaderError(fmt::format("`{}` does not return {}{}. Ask for its result as {}.", function.declaration,
                                      wants_reference ? "a reference to " : "", describe(wanted),
                                      function.result.type));
    }

    Converter converter;
    std::vector<void*> values;
    for (std::size_t index = 0; index < args.size(); ++index) {
        values.push_back(converter.argument(args[index], *signature.params[index]));
        if (values.back() != nullptr) continue;
        throw HeaderError(fmt::format("argument {} of `{}` is {}, which does not fit {}. Give a value of that type.",
                                      index + 1, function.declaration, describe(args[index]),
                                      function.params[index].type));
    }

    std::vector<std::byte> room;
    if (discards && function.result.size > 0) {
        room.resize(function.result.size + function.result.align);
        result = room.data() + (-reinterpret_cast<std::uintptr_t>(room.data()) & (function.result.align - 1));
    }
    convoke_call(function.plan, function.address, result, values.data());
    if (discards) binding.destroy_result(result);
}

}  // namespace convoke::detail
