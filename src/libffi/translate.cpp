// From libffi's types to the runtime's. It reads no more of a type than key.hpp does.

#include "libffi/translate.hpp"

#include <bit>

#include "libffi/types.hpp"
#include "runtime/prepare.hpp"
#include "runtime/scratch.hpp"
#include "runtime/type.hpp"

namespace convoke::libffi {
namespace {

struct FreeType {
    void operator()(const convoke_type* type) const { convoke_type_free(const_cast<convoke_type*>(type)); }
};
/// Null stands for failure, which each builder of the C API passes on.
using OwnedType = std::unique_ptr<const convoke_type, FreeType>;

template <typename Builder, typename... Arguments>
OwnedType build(Builder builder, Arguments... arguments) {
    convoke_type* type = nullptr;
    builder(arguments..., &type);
    return OwnedType(type);
}

const convoke_type* scalar_for(const ffi_type* type) {
    constexpr auto none = static_cast<convoke_kind>(CONVOKE_POINTER + 1);
    constexpr convoke_kind kinds[] = {CONVOKE_VOID, CONVOKE_I32,  CONVOKE_F32, CONVOKE_F64, CONVOKE_LONG_DOUBLE,
                                      CONVOKE_U8,   CONVOKE_I8,   CONVOKE_U16, CONVOKE_I16, CONVOKE_U32,
                                      CONVOKE_I32,  CONVOKE_U64,  CONVOKE_I64, none,        CONVOKE_POINTER,
                                      none,         CONVOKE_U128, CONVOKE_I128};
    return type != nullptr && type->type < std::size(kinds) ? convoke_scalar(kinds[type->type]) : nullptr;
}

/// On x86-32 only such a struct has an aligned place on the stack, and libffi gives one to all that ask.
bool holds_vectors(const ffi_type& type) {
    return runs_on(Architecture::x86_32) && type.alignment >= widest_vector && type.size % widest_vector == 0;
}

OwnedType bytes(std::size_t count) { return build(convoke_array_new, convoke_scalar(CONVOKE_U8), count); }

/// What stands for the members of a struct that is not read.
OwnedType filling(const ffi_type& type) {
    if (!holds_vectors(type)) return bytes(type.size);
    const OwnedType vector = build(convoke_vector_new, convoke_scalar(CONVOKE_U8), widest_vector);
    return build(convoke_array_new, vector.get(), type.size / widest_vector);
}

OwnedType record(const ffi_type& type, std::span<const convoke_field> fields, bool is_union = false) {
    // A size that the program set need not be a multiple of the alignment that it set.
    const std::size_t align = std::size_t{1} << std::countr_zero(type.size | std::max<std::size_t>(type.alignment, 1));
    const convoke_layout layout{fields.data(), fields.size(), type.size, align, is_union};
    OwnedType made = build(convoke_layout_new, &layout);
    // Arm 32 aligns a struct by its members, and those that are listed may not be the true ones.
    if (runs_on(Architecture::arm32) && made && !fields.empty())
        const_cast<Field&>(made->type.fields.front()).align = made->type.align;
    return made;
}

class Translator {
public:
    explicit Translator(const Abi& abi) : abi_(abi) {}

    OwnedType operator()(ffi_type* type, std::uint32_t depth = 0) {
        if (type == nullptr || !has_size(*type) || depth > limits::nesting ||
            (depth != 0 && ++visited_ > limits::members))
            return nullptr;
        if (!has_parts(type->type)) return OwnedType(scalar_for(type));
        if (type->type == FFI_TYPE_STRUCT && (type->size > largest_transparent_struct || holds_vectors(*type))) {
            const OwnedType content = filling(*type);
            const convoke_field field{content.get(), 0, CONVOKE_FIELD_PLAIN, 0, 0};
            return record(*type, {&field, 1});
        }
        if (type->elements == nullptr) return nullptr;
        if (type->type == FFI_TYPE_STRUCT) return small_struct(*type, depth);

        const convoke_type* part = scalar_for(type->elements[0]);
        if (type->type == FFI_TYPE_COMPLEX) return build(convoke_complex_new, part);
        const bool is_passable = abi_.has_vector_types && type->size <= widest_vector && convoke_type_size(part) != 0;
        return is_passable ? build(convoke_vector_new, part, type->size / convoke_type_size(part)) : nullptr;
    }

private:
    /// libffi has no unions, packing or bit-fields, so programs list the members and set the true
    /// size and alignment. Those tell the cases apart.
    OwnedType small_struct(const ffi_type& type, std::uint32_t depth) {
        std::size_t count = 0;
        while (type.elements[count] != nullptr) ++count;
        const Scratch<OwnedType, 4> members(count);
        const Scratch<convoke_field, 4> storage(count);
        if (!members || !storage) return nullptr;

        const std::size_t packing = type.alignment != 0 ? type.alignment : widest_vector;
        std::size_t used = 0;
        std::size_t end = 0;
        std::size_t largest = 0;
        for (ffi_type* member : std::span(type.elements, count)) {
            // Empty structs and arrays take no room.
            if (!has_size(*member) || member->type == FFI_TYPE_VOID) continue;
            const OwnedType& translated = members.items()[used] = (*this)(member, depth + 1);
            if (!translated) return nullptr;
            const std::size_t align = std::clamp<std::size_t>(member->alignment, 1, packing);
            const std::size_t offset = (end + align - 1) / align * align;
            storage.items()[used++] = {translated.get(), offset, CONVOKE_FIELD_PLAIN, 0, 0};
            end = offset + translated->type.size;
            largest = std::max<std::size_t>(largest, translated->type.size);
        }

        std::span<convoke_field> fields = storage.items().first(used);
        if (end <= type.size) return record(type, fields);
        if (largest <= type.size && type.size - largest < packing) {
            for (convoke_field& field : fields) field.offset = 0;
            return record(type, fields, true);
        }
        // Bit-fields, each listed as a whole integer. As in libffi, those past the end do not count.
        const auto overflows = [&](const convoke_field& field) {
            return field.offset + field.type->type.size > type.size;
        };
        const auto last = std::ranges::find_if(fields, overflows);
        last->offset = std::min(last->offset, type.size);
        const OwnedType rest = bytes(type.size - last->offset);
        last->type = rest.get();
        return record(type, {fields.begin(), last + 1});
    }

    Abi abi_;
    /// Members so far, of all the signature's types.
    std::uint32_t visited_ = 0;
};

constexpr Client client{
    .record = {offsetof(ffi_closure, fun), offsetof(ffi_closure, user_data), offsetof(ffi_closure, cif)},
    .widens_result = true};

}  // namespace

convoke_plan* translate(const ffi_cif& cif) {
    if (cif.nargs > limits::parameters) return nullptr;
    const Abi abi = describe(cif.abi);
    Translator translator(abi);
    const OwnedType result = translator(cif.rtype);
    const Scratch<OwnedType> owned(cif.nargs);
    const Scratch<const Type*> params(cif.nargs);
    if (!result || !owned || !params) return nullptr;
    for (std::size_t i = 0; i < cif.nargs; ++i) {
        OwnedType& param = owned.items()[i] = translator(cif.arg_types[i]);
        if (!param) return nullptr;
        // Programs write f(void) with one void parameter, and libffi passes nothing for it.
        static constexpr Type nothing{.kind = Kind::struct_type};
        params.items()[i] = param->type.kind == Kind::void_type ? &nothing : &param->type;
    }

    // ctypes and others call printf through plain ffi_prep_cif, so on x86-64 every call must suit a
    // variadic callee too. That only adds to what a fixed callee reads.
    const std::optional<unsigned> named_count = named_count_of(cif);
    const Signature signature{.result = &result->type,
                              .params = params.items(),
                              .named_count = named_count.value_or(runs_on(Architecture::x86_64) ? 0 : cif.nargs),
                              .is_variadic = named_count || runs_on(Architecture::x86_64),
                              .convention = abi.convention};
    static constexpr Target windows_arm64 = *find_target("aarch64-windows-msvc");
    const Target& target = runs_on(Architecture::arm64) && named_count ? windows_arm64 : host_target;
    convoke_plan* plan = nullptr;
    prepare(signature, target, &plan, {.client = client});
    return plan;
}

}  // namespace convoke::libffi
