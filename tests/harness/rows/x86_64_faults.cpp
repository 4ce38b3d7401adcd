// The faults of GCC 12 and Clang 19 on x86-64 that no Plan could, or should, agree with.
// selftest/compiler_faults_test.cpp shows that each is real.
#include <bit>

#include "harness/rows/family.hpp"
#include "harness/rows/x86_64.hpp"

namespace convoke::harness {
namespace {

bool is_spelled(const Type& type, std::string_view part) {
    return type.origin != nullptr && type.origin->spelling.find(part) != std::string::npos;
}

/// In the convention that is not the system's own, `va_arg` goes by the system's rule on addresses.
bool confuses_va_arg(const Call& call) {
    const Signature& signature = call.function.signature;
    if (call.plan.convention == conventions_of(call.function.target).front()) return false;
    return std::ranges::any_of(call.plan.params.subspan(signature.named_count), [](const Value& value) {
        const Type& type = *value.type;
        const bool is_one_float = type.kind == Kind::vector && type.count == 1 && !type.element->is_integer();
        return value.is_indirect() || type.size > 8 || !std::has_single_bit(type.size) || is_one_float;
    });
}

/// Clang's front end does not count a vector under 16 bytes, though its back end gives it a register.
bool overbooks_vectors(const Plan& plan) {
    const auto is_small_vector = [](const Value& value) {
        return value.rule == Rule::win64_vectorcall && value.type->kind == Kind::vector && value.type->size < 16;
    };
    return std::ranges::any_of(plan.params, is_small_vector) &&
           std::ranges::count(plan.params, Rule::win64_aggregate_by_address, &Value::rule) > 0;
}

/// A record that needs a `ymm` or `zmm` register, where a union or a base holds a 16-byte or wider vector.
bool may_pass_for_vector(const Type& type) {
    const auto is_vector = [](const Type& part) {
        return part.size >= 16 && (part.kind == Kind::vector || part.format == FloatFormat::binary128);
    };
    const auto wraps_vector = [&](const Type& part) {
        return (part.kind == Kind::union_type || part.traits.has_bases) && part.size == type.size &&
               contains(part, is_vector);
    };
    return type.size > 16 && type.size <= 64 && contains(type, wraps_vector);
}

bool spills_variadic_wide_integer(const Call& call) {
    return std::ranges::any_of(call.plan.params.subspan(call.function.signature.named_count), [](const Value& value) {
        return value.rule == Rule::sysv_exhausted && value.type->is_integer() && value.type->size == 16;
    });
}

const char* excuse_gcc(const Call& call) {
    const Signature& signature = call.function.signature;
    if (confuses_va_arg(call)) return "GCC's va_arg follows the system's own convention";
    if (call.plan.convention != Convention::sysv64) return nullptr;
    if (std::ranges::any_of(signature.params,
                            [](const Type* type) { return type->is_integer() && is_spelled(*type, "Scoped"); })) {
        return "GCC widens every small integer but a scoped enum";
    }
    const auto is_more_than_wrapper = [](const Type& type) {
        return type.kind == Kind::union_type || type.fields.size() > 1;
    };
    const auto hides_wide_vector = [&](const Value& value) {
        return value.rule == Rule::sysv_variadic_vector && contains(*value.type, is_more_than_wrapper);
    };
    if (std::ranges::any_of(call.plan.params, hides_wide_vector)) {
        return "GCC crashes on va_arg of a wide vector in a union, or beside another member";
    }
    return nullptr;
}

/// Whether any of bytes `begin` to `end` holds data. Clang stores a union as its most aligned, and then
/// largest, member: `as_stored` looks at that one alone.
bool holds_data(const Type& type, std::int64_t begin, std::int64_t end, bool as_stored) {
    if (end <= 0 || begin >= type.size) return false;
    const auto part_holds = [&](const Type& part, std::int64_t offset) {
        return holds_data(part, begin - offset, end - offset, as_stored);
    };
    if (type.kind == Kind::array) {
        bool holds = false;
        for (std::uint32_t index = 0; index < type.count; ++index)
            holds = holds || part_holds(*type.element, index * type.element->size);
        return holds;
    }
    if (as_stored && type.kind == Kind::union_type && !type.fields.empty()) {
        const auto weight = [](const Field& field) {
            return field.is_padding ? std::pair(0U, 0U) : std::pair(field.type->natural_align, field.type->size);
        };
        return part_holds(*std::ranges::max(type.fields, {}, weight).type, 0);
    }
    return !type.is_record() || std::ranges::any_of(type.fields, [&](const Field& field) {
        return !field.is_padding && part_holds(*field.type, field.offset());
    });
}

/// Clang picks the type of an eightbyte's register from the floats that it finds stored there.
const char* misread_floats(const Value& value) {
    const Type& type = *value.type;
    const auto has = [&](FloatFormat format) {
        return contains(type, [&](const Type& part) { return part.format == format; });
    };
    for (const Piece& piece : value.pieces()) {
        if (piece.reg.bank != Bank::vector || piece.size > 8) continue;
        const auto stores = [&](std::uint32_t begin, std::uint32_t end) {
            return holds_data(type, piece.offset + begin, piece.offset + end, true);
        };
        if (contains(type, [](const Type& part) { return part.kind == Kind::array && part.element->size == 0; })) {
            return "Clang crashes on floats beside an array of empty structs";
        }
        if (piece.offset == 0 && has(FloatFormat::binary128))
            return "Clang does not split a union that holds a __float128";
        if (piece.offset == 0 && type.size > 8 && has(FloatFormat::binary16) && stores(2, 4) && !stores(4, 8)) {
            return "Clang may put two _Float16 and their padding in an integer register";
        }
        if (has(FloatFormat::binary16) && stores(0, 2) && !stores(4, 6) && stores(6, 8)) {
            return "Clang drops a _Float16 that lies far behind another";
        }
        for (std::uint32_t offset = 2; offset < piece.size; offset += 2) {
            if (stores(0, 2) && !stores(offset, offset + 2) &&
                holds_data(type, piece.offset + offset, piece.offset + offset + 2, false)) {
                return "Clang drops the floats of a union that lie in its main member's padding";
            }
        }
    }
    return nullptr;
}

const char* excuse_clang(const Call& call) {
    if (overbooks_vectors(call.plan)) return "Clang gives out more vector registers than there are";
    if (call.plan.convention != Convention::sysv64) return nullptr;
    if (spills_variadic_wide_integer(call))
        return "Clang's callers waste a register on a variadic __int128, and its callees do not";
    if (const char* fault = misread_floats(call.plan.result)) return fault;
    for (const Value& value : call.plan.params) {
        if (value.rule == Rule::sysv_flexible && value.type->size == 0 && value.type->align <= 8) {
            return "Clang may crash on a struct of nothing but a flexible array";
        }
        if (const char* fault = misread_floats(value)) return fault;
    }
    const auto depends_on_options = [](const Value& value) {
        const auto is_as_wide = [&](const Type& part) {
            return part.kind == Kind::vector && part.size == value.type->size;
        };
        return may_pass_for_vector(*value.type) && !contains(*value.type, is_as_wide);
    };
    if (depends_on_options(call.plan.result) || std::ranges::any_of(call.plan.params, depends_on_options)) {
        return "Clang places it by whether the build has wider vectors than the type needs";
    }
    if (call.function.target.cxx_abi == CxxAbi::microsoft &&
        contains(call, [](const Type& type) { return is_spelled(type, "::*)"); })) {
        return "Clang takes Microsoft's pointers to methods for Itanium's, and may crash";
    }
    return nullptr;
}

}  // namespace

const char* x86_64_excuse(const Call& call) {
    if (is_refused_for(call, Rule::win64_clang_quad)) return "Clang has no Win64 rule for __float128";
    if (!call.is_lowered()) return nullptr;
    if (const char* difference = excuse_stand_in(call)) return difference;
    return call.function.target.compiler == Compiler::gcc ? excuse_gcc(call) : excuse_clang(call);
}

}  // namespace convoke::harness
