// From libffi's types to the model's. It reads no more of a type than key.hpp does.

#include "libffi/translate.hpp"

#include <bit>

#include "libffi/table.hpp"
#include "libffi/workspace.hpp"
#include "runtime/prepare.hpp"
#include "runtime/type.hpp"

namespace convoke::libffi {
namespace {

const Type* scalar(convoke_kind kind) {
    const convoke_type* found = convoke_scalar(kind);
    return found != nullptr ? &found->type : nullptr;
}

const Type* scalar_for(const ffi_type* type) {
    constexpr auto none = static_cast<convoke_kind>(CONVOKE_POINTER + 1);
    static constexpr convoke_kind kinds[] = {CONVOKE_VOID, CONVOKE_I32,  CONVOKE_F32, CONVOKE_F64, CONVOKE_LONG_DOUBLE,
                                             CONVOKE_U8,   CONVOKE_I8,   CONVOKE_U16, CONVOKE_I16, CONVOKE_U32,
                                             CONVOKE_I32,  CONVOKE_U64,  CONVOKE_I64, none,        CONVOKE_POINTER,
                                             none,         CONVOKE_U128, CONVOKE_I128};
    return type != nullptr && type->type < std::size(kinds) ? scalar(kinds[type->type]) : nullptr;
}

/// On x86-32 only such a struct has an aligned place on the stack, and libffi gives one to all that ask.
bool holds_vectors(const ffi_type& type) {
    return runs_on(Architecture::x86_32) && type.alignment >= widest_vector && type.size % widest_vector == 0;
}

void place_at(Field& field, std::uint32_t offset) { field.bit_offset = std::uint64_t{offset} * 8; }
std::uint32_t end_of(const Field& field) { return field.offset() + field.type->size; }

/// Null stands for failure, which each step passes on.
class Translator {
public:
    Translator(const Abi& abi, Workspace& workspace) : abi_(abi), workspace_(workspace) {}

    const Type* operator()(ffi_type* type, std::uint32_t depth = 0) {
        if (type == nullptr || !has_size(*type) || depth > limits::nesting ||
            (depth != 0 && ++visited_ > limits::members))
            return nullptr;
        if (!has_parts(type->type)) return scalar_for(type);
        if (type->size > limits::bytes) return nullptr;
        const auto size = static_cast<std::uint32_t>(type->size);
        if (type->type == FFI_TYPE_STRUCT) {
            const bool is_read = size <= largest_transparent_struct && !holds_vectors(*type);
            if (is_read && type->elements != nullptr) return small_struct(*type, depth);
            return is_read && needs_members(abi_) ? nullptr : unread_struct(*type);
        }
        const Type* part = type->elements != nullptr ? scalar_for(type->elements[0]) : nullptr;
        if (part == nullptr || !(part->is_integer() || part->kind == Kind::floating)) return nullptr;
        if (type->type == FFI_TYPE_COMPLEX) return sequence(Kind::complex, part, 2);
        const bool is_passable = size <= abi_.longest_vector && std::has_single_bit(size / part->size);
        return is_passable ? sequence(Kind::vector, part, size / part->size) : nullptr;
    }

private:
    const Type* keep(Type type) {
        Type* kept = measure(type) ? workspace_.take<Type>(1) : nullptr;
        if (kept != nullptr) *kept = type;
        return kept;
    }

    const Type* sequence(Kind kind, const Type* element, std::uint32_t count) {
        if (element == nullptr) return nullptr;
        const std::uint32_t size = element->size * count;
        const std::uint32_t align =
            kind == Kind::vector ? std::min<std::uint32_t>(size, widest_vector) : element->align;
        return keep(
            {.kind = kind, .size = size, .align = align, .natural_align = align, .count = count, .element = element});
    }

    const Type* bytes(std::uint32_t count) { return sequence(Kind::array, scalar(CONVOKE_U8), count); }

    const Type* record(const ffi_type& given, std::span<Field> fields, Kind kind = Kind::struct_type) {
        Type type{.kind = kind, .size = static_cast<std::uint32_t>(given.size), .fields = fields};
        // A size that the program set need not be a multiple of the alignment that it set.
        type.align = 1U << std::countr_zero(type.size | std::max<std::uint32_t>(given.alignment, 1));
        for (Field& field : fields) {
            if (field.type == nullptr) return nullptr;
            field.align = std::min(field.type->align, 1U << std::countr_zero(field.offset() | type.align));
            type.natural_align = std::max(type.natural_align, field.align);
            type.required_align = std::max(type.required_align, field.type->required_align);
        }
        if (type.align > type.natural_align) type.required_align = type.align;
        // Arm 32 aligns a struct by its members, and those that are listed may not be the true ones.
        if (runs_on(Architecture::arm32) && !fields.empty()) fields.front().align = type.align;
        return keep(type);
    }

    const Type* unread_struct(const ffi_type& type) {
        const auto size = static_cast<std::uint32_t>(type.size);
        auto* filling = workspace_.take<Field>(1);
        if (filling == nullptr) return nullptr;
        filling->type = holds_vectors(type)
                            ? sequence(Kind::array, sequence(Kind::vector, scalar(CONVOKE_U8), widest_vector),
                                       size / std::uint32_t{widest_vector})
                            : bytes(size);
        return record(type, {filling, 1});
    }

    /// libffi has no unions, packing or bit-fields, so programs list the members and set the true
    /// size and alignment. Those tell the cases apart.
    const Type* small_struct(const ffi_type& type, std::uint32_t depth) {
        std::size_t count = 0;
        while (type.elements[count] != nullptr) ++count;
        auto* const storage = count <= limits::members ? workspace_.take<Field>(count) : nullptr;
        if (storage == nullptr) return nullptr;

        const std::uint32_t packing = type.alignment != 0 ? type.alignment : widest_vector;
        std::size_t used = 0;
        std::uint64_t end = 0;
        std::uint32_t largest = 0;
        for (ffi_type* member : std::span(type.elements, count)) {
            // Empty structs and arrays take no room.
            if (!has_size(*member) || member->type == FFI_TYPE_VOID) continue;
            const Type* translated = (*this)(member, depth + 1);
            if (translated == nullptr || end > limits::bytes) return nullptr;
            const std::uint32_t align = std::clamp<std::uint32_t>(member->alignment, 1, packing);
            Field& field = storage[used++] = {.type = translated, .align = align};
            place_at(field, (static_cast<std::uint32_t>(end) + align - 1) / align * align);
            end = end_of(field);
            largest = std::max(largest, translated->size);
        }

        const std::span fields(storage, used);
        if (end <= type.size) return record(type, fields);
        if (largest > type.size || type.size - largest >= packing) return with_bit_fields(type, fields);
        for (Field& field : fields) place_at(field, 0);
        return record(type, fields, Kind::union_type);
    }

    /// Each bit-field is listed as a whole integer, so the members are too long. Those before the first integer start
    /// the struct, those after the last one end it, and what lies between counts as integers.
    const Type* with_bit_fields(const ffi_type& type, std::span<Field> fields) {
        const auto size = static_cast<std::uint32_t>(type.size);
        const auto middle = std::ranges::find_if(
            fields, [&](const Field& field) { return field.type->is_integer() || end_of(field) > size; });
        const std::uint32_t start = middle != fields.begin() ? end_of(middle[-1]) : 0;
        std::uint32_t stop = size;
        auto tail = fields.end();
        while (middle->type->is_integer() && !tail[-1].type->is_integer() && tail[-1].type->size < stop - start) {
            --tail;
            stop = std::max((stop - tail->type->size) / tail->align * tail->align, start);
            place_at(*tail, stop);
        }
        // A last float has the second eightbyte to itself, or shares it with bits. Nothing that is listed tells which.
        const bool is_open = size == 16 && stop == 12 && start < 8 && type.alignment > 4;
        if (abi_.convention == Convention::sysv64 && is_open && tail->type->kind != Kind::pointer) return nullptr;
        middle->type = bytes(stop - start);
        place_at(*middle, start);
        return record(type, {fields.begin(), std::shift_left(middle + 1, fields.end(), tail - (middle + 1))});
    }

    Abi abi_;
    Workspace& workspace_;
    /// Members so far, of all the signature's types.
    std::uint32_t visited_ = 0;
};

constexpr Client client{
    .record = {offsetof(ffi_closure, fun), offsetof(ffi_closure, user_data), offsetof(ffi_closure, cif)},
    .widens_result = true,
    .check = closures_check_row ? PortCheck{offsetof(ffi_cif, flags), offsetof(Row, flags), offsetof(Row, way_out)}
                                : PortCheck{}};

/// Gives what `use(signature, target, workspace)` does, or false for a bad type.
template <typename Use>
bool with_signature(const ffi_cif& cif, Need need, Use use) {
    if (cif.nargs > limits::parameters) return false;
    const std::size_t usual_size = 2048 + cif.nargs * (sizeof(Value) + sizeof(Type*));
    return Workspace::run(usual_size, need == Need::may_fail ? 1 << 20 : SIZE_MAX, [&](Workspace& workspace) {
        const Abi abi = describe(cif.abi);
        Translator translator(abi, workspace);
        const Type* result = translator(cif.rtype);
        auto* const params = workspace.take<const Type*>(cif.nargs);
        if (result == nullptr || params == nullptr) return false;
        for (std::size_t i = 0; i < cif.nargs; ++i) {
            const Type* param = translator(cif.arg_types[i]);
            if (param == nullptr) return false;
            // Programs write f(void) with one void parameter, and libffi passes nothing for it.
            static constexpr Type nothing{.kind = Kind::struct_type};
            params[i] = param->kind == Kind::void_type ? &nothing : param;
        }

        // ctypes and others call printf through plain ffi_prep_cif, so on x86-64 every call must suit a
        // variadic callee too. That only adds to what a fixed callee reads.
        const std::optional<unsigned> named_count = named_count_of(cif);
        const Signature signature{.result = result,
                                  .params = {params, cif.nargs},
                                  .named_count = named_count.value_or(runs_on(Architecture::x86_64) ? 0 : cif.nargs),
                                  .is_variadic = named_count || runs_on(Architecture::x86_64),
                                  .convention = abi.convention};
        static constexpr Target windows_arm64 = *find_target("aarch64-windows-msvc");
        return use(signature, runs_on(Architecture::arm64) && named_count ? windows_arm64 : host_target, workspace);
    });
}

}  // namespace

convoke_plan* translate(const ffi_cif& cif) {
    convoke_plan* plan = nullptr;
    with_signature(cif, Need::may_fail, [&](const Signature& signature, const Target& target, Workspace&) {
        return prepare(signature, target, &plan, {.client = client}) == CONVOKE_OK;
    });
    return plan;
}

bool translate_on_stack(const ffi_cif& cif, Need need, void (*use)(const Recipe&, void*), void* context) {
    return with_signature(cif, need, [&](const Signature& signature, const Target& target, Workspace& workspace) {
        auto* const values = workspace.take<Value>(cif.nargs);
        if (values == nullptr) return false;
        Plan plan{.params = {values, cif.nargs}};
        if (lower_here(signature, target, plan)) return false;
        const std::size_t count = count_moves(plan);
        Recipe recipe{.result = {}, .client = client};
        if (make_recipe_here(plan, {static_cast<Move*>(alloca(count * sizeof(Move) + 1)), count}, recipe) != CONVOKE_OK)
            return false;
        workspace.give_back();
        use(recipe, context);
        return true;
    });
}

}  // namespace convoke::libffi
