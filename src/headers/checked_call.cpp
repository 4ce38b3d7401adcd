// Holds a C++ caller's values against a header's declaration, and converts them as a compiler would.

#include <fmt/format.h>

#include <convoke/headers.hpp>
#include <cstring>
#include <forward_list>

#include "headers/fit.hpp"
#include "headers/header.hpp"
#include "runtime/outline.hpp"

namespace convoke::detail {
namespace {

using headers::is_reference;

bool is_integer(const Offer& offer) {
    return offer.form->outline.kind >= CONVOKE_BOOL && offer.form->outline.kind <= CONVOKE_U128;
}

std::string describe(const Offer& offer) {
    Message message;
    return offer.is_string ? "std::string" : (message << *offer.form).text();
}

void* pointer_in(const Offer& offer) {
    void* pointer = nullptr;
    std::memcpy(static_cast<void*>(&pointer), offer.value, sizeof pointer);
    return pointer;
}

/// Makes and owns the temporaries of one call.
class Converter {
public:
    explicit Converter(const headers::Listing& listing) : listing_(listing) {}

    /// What `args` holds for the parameter. Null when the offer does not fit.
    void* argument(const Offer& offer, const Type& type) {
        if (!is_reference(type)) return value(offer, type);
        const Type* referent = type.origin->pointee;
        const bool is_written = !type.origin->pointee_is_const;
        if (is_written && offer.is_const) return nullptr;
        if (const auto itself = headers::as_referent(*offer.referent, const_cast<void*>(offer.value), type, listing_))
            return keep(*itself);
        if (referent == nullptr || (is_written && !headers::is_rvalue_reference(type))) return nullptr;
        const void* temporary = value(offer, *referent);
        return temporary != nullptr ? keep(temporary) : nullptr;
    }

private:
    void* value(const Offer& offer, const Type& type) {
        const convoke_kind from = offer.form->outline.kind;
        const convoke_kind to = scalar_kind(type);
        if (from == CONVOKE_POINTER && to == CONVOKE_POINTER) {
            const std::optional<void*> pointer = headers::as_pointer(*offer.form, pointer_in(offer), type, listing_);
            return pointer ? keep(*pointer) : nullptr;
        }
        if (headers::stands_for(*offer.form, type)) return const_cast<void*>(offer.value);
        if (headers::is_string(type) && offer.is_text && pointer_in(offer) != nullptr)
            return &strings_.emplace_front(static_cast<const char*>(pointer_in(offer)));
        void* converted = &scalars_.emplace_front();
        return headers::convert_in_range(from, offer.value, to, converted) ? converted : nullptr;
    }

    void* keep(const void* pointer) { return ::new (&scalars_.emplace_front()) const void*(pointer); }

    const headers::Listing& listing_;
    std::forward_list<Scalar> scalars_;
    std::forward_list<std::string> strings_;
};

bool is_result(const Offer& wanted, bool wants_reference, const Type& type) {
    const Form& form = *wanted.form;
    if (is_reference(type) != wants_reference) return false;
    if (wants_reference) return headers::may_view(wanted.referent, wanted.is_const, type);
    if (type.is_integer())
        return is_integer(wanted) && form.outline.size == type.size &&
               (form.outline.kind != CONVOKE_BOOL || type.kind == Kind::boolean);
    return headers::stands_for(form, type) &&
           (form.outline.kind != CONVOKE_POINTER || headers::may_view(form.pointee, form.pointee_is_const, type));
}

/// An object's memory may be a buffer of bytes.
bool is_room_for_this(const Offer& offer) {
    const Form* pointee = offer.form->pointee;
    return pointee != nullptr && !offer.form->pointee_is_const && without_sign(pointee->outline.kind) == CONVOKE_I8;
}

}  // namespace

void call_checked(const convoke_function& function, const Offer& wanted, bool wants_reference, void* result,
                  std::span<const Offer> args) {
    const auto& imported = static_cast<const headers::Imported&>(function);
    const headers::Binding& binding = imported.binding;
    const Signature& signature = binding.call.function.signature;
    if (args.size() != function.count) {
        throw HeaderError(fmt::format("the count of arguments to `{}` must be {}, not {}.{}", function.declaration,
                                      function.count, args.size(),
                                      signature.kind != FunctionKind::plain ? " A pointer to the object comes first."
                                      : signature.is_variadic ? " Give the variadic types with the function's name."
                                                              : ""));
    }
    const bool discards = wanted.form->outline.size == 0;
    if (!discards && !is_result(wanted, wants_reference, *signature.result)) {
        throw HeaderError(fmt::format("`{}` does not return {}{}. Ask for its result as {}.", function.declaration,
                                      wants_reference ? "a reference to " : "", describe(wanted),
                                      function.result.type));
    }

    Converter converter(imported.listing);
    std::vector<void*> values;
    for (std::size_t index = 0; index < args.size(); ++index) {
        const bool is_room = index == 0 && signature.kind != FunctionKind::plain && is_room_for_this(args[0]);
        values.push_back(is_room ? const_cast<void*>(args[0].value)
                                 : converter.argument(args[index], *signature.params[index]));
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
