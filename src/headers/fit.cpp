#include "headers/fit.hpp"

#include <llvm/ADT/StringExtras.h>

#include <convoke/contract.hpp>

#include "runtime/outline.hpp"

namespace convoke::headers {
namespace {

using detail::Form;

/// What is left of a class's name when all is taken out that GCC and Clang may print differently.
std::string plain_name(llvm::StringRef name) {
    static constexpr llvm::StringLiteral fillers[] = {"struct", "class", "union", "const", "int", "unsigned"};
    static constexpr llvm::StringLiteral defaults[] = {"allocator", "char_traits", "default_delete",
                                                       "equal_to",  "hash",        "less"};
    std::string plain;
    while (!name.empty()) {
        const llvm::StringRef word = name.take_while([](char c) { return llvm::isAlnum(c) || c == '_'; });
        name = name.drop_front(word.size());
        if (word.empty()) {
            if (llvm::is_contained({'<', '>', ','}, name.front())) plain += name.front();
            name = name.drop_front();
        } else if (plain.ends_with(',') && name.starts_with("<") && llvm::is_contained(defaults, word)) {
            plain.pop_back();
            for (int depth = 0; !name.empty();) {
                depth += name.front() == '<' ? 1 : name.front() == '>' ? -1 : 0;
                name = name.drop_front();
                if (depth == 0) break;
            }
        } else if (!name.consume_front("::") && !llvm::is_contained(fillers, word)) {
            plain += word;
        }
    }
    return plain;
}

bool has_name_of(const Form& form, std::string_view spelling) {
    return form.is_class &&
           (form.identity->name() == spelling || plain_name(form.identity->name()) == plain_name(spelling));
}

/// A callback's values are not converted.
bool has_signature(const Form& function, const Declaration& callback) {
    const Signature& signature = callback.signature;
    if (!callback.error.empty()) return true;
    if (function.signature.size() != signature.params.size() + 1) return false;
    for (std::size_t position = 0; position < function.signature.size(); ++position) {
        const Type& type = position == 0 ? *signature.result : *signature.params[position - 1];
        const bool is_ignored = position == 0 && type.size == 0 && function.signature[0]->outline.size <= sizeof(void*);
        if (!is_ignored && !detail::is_laid_out_alike(function.signature[position]->outline, outline_of(type)))
            return false;
    }
    return true;
}

bool points_to_void(const Type& pointer) {
    const llvm::StringRef spelling = pointer.origin->spelling;
    return spelling == "void *" || spelling.ends_with(" void *");
}

/// Whether a pointer to the one is a pointer to the other, as it is.
bool is_referent(const Form* form, const Type& pointer) {
    if (form == nullptr || points_to_void(pointer)) return true;
    const TypeOrigin& origin = *pointer.origin;
    if (!form->signature.empty())
        return origin.callback != nullptr ? has_signature(*form, *origin.callback) : origin.spelling.ends_with(')');
    // Of a class that either side only declares, no more can be known.
    if (origin.pointee == nullptr) return form->is_class && origin.callback == nullptr;
    const Type& type = *origin.pointee;
    if (form->outline.size == 0) return form->is_class ? type.is_record() : type.kind == Kind::array;
    const convoke_kind kind = scalar_kind(type);
    if (kind == CONVOKE_POINTER) return form->outline.kind == kind && is_referent(form->pointee, type);
    const bool has_either_sign = type.size == 1 || !type.origin->enumerators.empty();
    if (kind != CONVOKE_VOID && has_either_sign)
        return detail::without_sign(form->outline.kind) == detail::without_sign(kind);
    return stands_for(*form, type);
}

/// Old interfaces take text without `const`.
bool keeps_const(const Form* referent, bool from_const, bool to_const) {
    return !from_const || to_const || referent == nullptr || referent->outline.kind == detail::kind_of<char>();
}

/// A class is at 0 in itself. Where a virtual base lies depends on the object.
std::optional<std::uint32_t> offset_of_base(const Type& derived, const Type& base) {
    if (derived.origin->spelling == base.origin->spelling) return 0;
    for (const Field& field : derived.fields) {
        if (!field.is_base || derived.traits.has_virtual_bases) continue;
        if (const auto offset = offset_of_base(*field.type, base)) return field.offset() + *offset;
    }
    return std::nullopt;
}

}  // namespace

bool convert_in_range(convoke_kind from, const void* value, convoke_kind to, void* place) {
    if (from == CONVOKE_POINTER || convoke_convert(from, value, to, place) != CONVOKE_OK) return false;
    // An integer that is out of range comes out as quite another number.
    const auto as_float = [](convoke_kind kind, const void* integer) {
        long double number = 0;
        convoke_convert(kind, integer, CONVOKE_LONG_DOUBLE, &number);
        return number;
    };
    return to > CONVOKE_U128 || (from <= CONVOKE_U128 && as_float(from, value) == as_float(to, place));
}

bool stands_for(const Form& form, const Type& type) {
    if (form.outline.size != type.size) return false;
    const convoke_outline outline = outline_of(type);
    if (form.outline.kind != CONVOKE_VOID || outline.kind != CONVOKE_VOID) return form.outline.kind == outline.kind;
    if (type.is_record() && has_name_of(form, type.origin->spelling)) return true;
    return form.outline.is_plain != 0 && !is_string(type) && detail::is_laid_out_alike(form.outline, outline);
}

std::optional<void*> as_referent(const Form& form, void* object, const Type& pointer, const Listing& listing) {
    const Type* wanted = pointer.origin->pointee;
    for (const detail::BaseClass& base : form.bases) {
        if (base.upcast != nullptr &&
            has_name_of(*base.form, wanted != nullptr ? wanted->origin->spelling : pointer.origin->spelling))
            return base.upcast(object);
    }
    // Of a class that the header has too, the header knows the bases.
    const convoke_declared* known = form.is_class ? listing.find(CONVOKE_SORT_TYPE, form.identity->name()) : nullptr;
    if (known != nullptr && wanted != nullptr && known->type->size == form.outline.size && known->type->size != 0) {
        const std::optional<std::uint32_t> offset =
            offset_of_base(*listing.item_of(*known).pointer->origin->pointee, *wanted);
        if (!offset) return std::nullopt;
        return object != nullptr ? static_cast<std::byte*>(object) + *offset : nullptr;
    }
    return is_referent(&form, pointer) ? std::optional(object) : std::nullopt;
}

std::optional<void*> as_pointer(const Form& form, void* value, const Type& pointer, const Listing& listing) {
    if (form.pointee == nullptr || points_to_void(pointer)) return value;
    if (!keeps_const(form.pointee, form.pointee_is_const, pointer.origin->pointee_is_const)) return std::nullopt;
    return as_referent(*form.pointee, value, pointer, listing);
}

bool may_view(const Form* referent, bool is_const, const Type& pointer) {
    return keeps_const(referent, pointer.origin->pointee_is_const, is_const) && is_referent(referent, pointer);
}

}  // namespace convoke::headers
