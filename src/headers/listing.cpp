#include "headers/listing.hpp"

#include <llvm/ADT/StringRef.h>

#include <cstring>

#include "headers/overloads.hpp"
#include "headers/types.hpp"
#include "runtime/outline.hpp"

namespace convoke::headers {
namespace {

convoke_category category_of(const Type& type) {
    if (type.traits.member_pointer) return CONVOKE_CATEGORY_OPAQUE;
    switch (type.kind) {
    case Kind::void_type: return CONVOKE_CATEGORY_VOID;
    case Kind::pointer: return is_reference(type) ? CONVOKE_CATEGORY_REFERENCE : CONVOKE_CATEGORY_POINTER;
    case Kind::complex: return CONVOKE_CATEGORY_COMPLEX;
    case Kind::vector: return CONVOKE_CATEGORY_VECTOR;
    case Kind::array: return CONVOKE_CATEGORY_ARRAY;
    case Kind::struct_type: return CONVOKE_CATEGORY_STRUCT;
    case Kind::union_type: return CONVOKE_CATEGORY_UNION;
    default: break;
    }
    if (scalar_kind(type) == CONVOKE_VOID) return CONVOKE_CATEGORY_OPAQUE;
    return type.origin->enumerators.empty() ? CONVOKE_CATEGORY_NUMBER : CONVOKE_CATEGORY_ENUM;
}

/// What a function and an item have alike.
convoke_declared declared_as(convoke_sort sort, const auto& source) {
    convoke_declared declared{};
    declared.sort = sort;
    declared.name = source.name.c_str();
    declared.file = source.is_own && source.file == "<input>" ? "" : source.file.c_str();
    declared.line = source.line;
    declared.is_own = source.is_own;
    declared.is_system = source.is_system;
    return declared;
}

}  // namespace

Listing::Listing(const Reading& reading) : items_(reading.contents.items) {
    constexpr convoke_sort sorts[] = {CONVOKE_SORT_TYPE, CONVOKE_SORT_CONSTANT, CONVOKE_SORT_VARIABLE};
    for (const Item& item : items_) {
        convoke_declared& declared = declared_.emplace_back(declared_as(sorts[static_cast<int>(item.sort)], item));
        declared.type = pointee_of(*item.pointer);
        declared.is_const = item.sort == Item::Sort::constant || item.pointer->origin->pointee_is_const;
        if (item.sort != Item::Sort::constant) continue;
        void* value = values_.emplace_back(item.value.size() / sizeof(std::max_align_t) + 1).data();
        item.value.copy(static_cast<char*>(value), item.value.size());
        declared.value = value;
    }
    for (const Declaration& function : reading.functions) {
        if (!function.is_public) continue;
        convoke_declared& declared = declared_.emplace_back(declared_as(CONVOKE_SORT_FUNCTION, function));
        declared.type = type_of(function);
        declared.overload =
            texts_.emplace_back(function.error.empty() ? overload_name(function) : function.name).c_str();
        if (!function.error.empty()) declared.error = function.error.c_str();
    }
    // Types may point to each other in chains of any length.
    while (!unfilled_.empty()) {
        const auto [made, type] = unfilled_.back();
        unfilled_.pop_back();
        fill(*made, *type);
    }
    for (const convoke_declared& declared : declared_) by_name_[declared.sort].emplace(declared.name, &declared);
}

const convoke_declared* Listing::find(convoke_sort sort, std::string_view name) const {
    if (static_cast<std::size_t>(sort) >= by_name_.size()) return nullptr;
    const auto found = by_name_[sort].find(name);
    return found != by_name_[sort].end() ? found->second : nullptr;
}

const Item& Listing::item_of(const convoke_declared& declared) const {
    return items_[static_cast<std::size_t>(&declared - declared_.data())];
}

const convoke_declared_type* Listing::type_of(const Type& type) {
    const convoke_declared_type*& known = known_[&type];
    if (known == nullptr) known = unfilled_.emplace_back(&types_.emplace_back(), &type).first;
    return known;
}

const convoke_declared_type* Listing::pointee_of(const Type& pointer) {
    const TypeOrigin& origin = *pointer.origin;
    if (origin.pointee != nullptr) return type_of(*origin.pointee);
    if (origin.callback != nullptr) return type_of(*origin.callback);
    llvm::StringRef name = llvm::StringRef(origin.spelling).rtrim("*& ");
    name.consume_front("const ");
    name.consume_front("volatile ");
    convoke_declared_type& made = types_.emplace_back();
    made.name = texts_.emplace_back(name).c_str();
    made.category = name == "void" ? CONVOKE_CATEGORY_VOID : CONVOKE_CATEGORY_OPAQUE;
    return &made;
}

const convoke_declared_type* Listing::type_of(const Declaration& function) {
    convoke_declared_type& made = types_.emplace_back();
    made.name = function.declaration.c_str();
    made.category = function.error.empty() ? CONVOKE_CATEGORY_FUNCTION : CONVOKE_CATEGORY_OPAQUE;
    if (!function.error.empty()) return &made;
    const Signature& signature = function.signature;
    std::vector<convoke_member>& params = members_.emplace_back();
    for (std::size_t index = 0; index < signature.params.size(); ++index)
        params.push_back(
            {function.params[index].name.c_str(), type_of(*signature.params[index]), 0, CONVOKE_FIELD_PLAIN, 0, 0});
    made.element = type_of(*signature.result);
    made.members = params.data();
    made.count = params.size();
    made.role = static_cast<convoke_role>(signature.kind);
    made.is_variadic = signature.is_variadic;
    return &made;
}

void Listing::fill(convoke_declared_type& made, const Type& type) {
    made.name = type.origin->spelling.c_str();
    made.category = category_of(type);
    made.kind = made.category == CONVOKE_CATEGORY_OPAQUE ? CONVOKE_VOID : scalar_kind(type);
    made.size = type.size;
    made.align = type.align;
    if (made.category == CONVOKE_CATEGORY_OPAQUE) return;
    if (type.kind == Kind::pointer) {
        made.element = pointee_of(type);
        made.element_is_const = type.origin->pointee_is_const;
    } else if (type.element != nullptr) {
        made.element = type_of(*type.element);
        made.count = type.count;
    } else if (type.is_record()) {
        std::vector<convoke_member>& members = members_.emplace_back();
        for (const Field& field : type.fields) {
            const convoke_field_kind kind = field.is_base             ? CONVOKE_FIELD_BASE
                                            : field.is_padding        ? CONVOKE_FIELD_UNNAMED_BITS
                                            : field.is_bit_field      ? CONVOKE_FIELD_BITS
                                            : field.no_unique_address ? CONVOKE_FIELD_NO_UNIQUE_ADDRESS
                                                                      : CONVOKE_FIELD_PLAIN;
            members.push_back({field.name != nullptr ? field.name : "", type_of(*field.type), field.offset(), kind,
                               static_cast<unsigned>(field.bit_offset % 8), field.bit_width});
        }
        made.members = members.data();
        made.count = members.size();
    } else if (made.category == CONVOKE_CATEGORY_ENUM) {
        std::vector<convoke_enumerator>& enumerators = enumerators_.emplace_back();
        for (const Enumerator& one : type.origin->enumerators) enumerators.push_back({one.name.c_str(), one.value});
        made.enumerators = enumerators.data();
        made.count = enumerators.size();
    }
}

}  // namespace convoke::headers
