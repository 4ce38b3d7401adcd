#include <bit>

#include "lower/x86_32_llvm.hpp"

namespace convoke::x86_32 {
namespace {

/// Each member must have the size of a register too, however deep it lies.
bool fits_result_registers(const Type& type) {
    if (type.size > 8 || !std::has_single_bit(type.size)) return false;
    if (type.kind == Kind::vector) return type.size < 8;
    if (type.kind == Kind::array) return fits_result_registers(*type.element);
    return std::ranges::all_of(type.fields, [](const Field& field) {
        return field.is_base || is_empty_for_clang(field) || fits_result_registers(*field.type);
    });
}

void place_float(Value& value, const Type& real, const Call& call) {
    if (call.is_vectorcall()) return return_in(value, vector_register(0), Rule::x86_vectorcall_result);
    return_as_float(value, real);
}

void place_record(Value& value, const Call& call) {
    const Type& type = *value.type;
    const bool may_use_registers = call.target.system == System::windows && !has_flexible_array(type);
    if (may_use_registers && is_empty_for_clang(type)) return decide(value, Mode::ignored, Rule::clang_ignores_empty);
    if (!may_use_registers || !fits_result_registers(type)) {
        return decide(value, Mode::indirect_copy, memory_result_rule(type, call.target));
    }
    const Type* only = single_element_for_clang(type);
    if (call.target.cxx_abi != CxxAbi::microsoft && only != nullptr && only->kind == Kind::floating) {
        return place_float(value, *only, call);
    }
    return_as_integer(value);
}

}  // namespace

void place_result_as_clang(const Call& call) {
    Value& value = call.plan.result;
    const Type& type = *value.type;
    if (type.kind == Kind::void_type) return;
    if (const auto vectors = vectorcall_members(type, call);
        vectors && may_return_in_vectors(call.signature, call.target)) {
        // LLVM has only three registers for half floats.
        if (vectors->member->size == 2 && vectors->count == 4) {
            return decide(value, Mode::indirect_copy, Rule::x86_large_result);
        }
        decide(value, Mode::direct, Rule::x86_vectorcall_result);
        return spread(value, type.size, vectors->member->size, vector_register(0, vectors->member->size));
    }
    if (const auto passing = class_result(call.signature, call.target)) {
        return decide(value, passing->mode, passing->rule);
    }
    if (type.is_record()) return place_record(value, call);
    // A vector of one element is that element.
    const Type& scalar = type.kind == Kind::vector && type.count == 1 ? *type.element : type;
    if (scalar.kind == Kind::vector) {
        return_in(value, vector_register(0, type.size), Rule::x86_vector_result);
    } else if (scalar.format == FloatFormat::binary128) {
        decide(value, Mode::indirect_copy, Rule::x86_clang_quad_result);
    } else if (scalar.kind == Kind::floating) {
        place_float(value, scalar, call);
    } else if (scalar.kind == Kind::complex && scalar.element->format == FloatFormat::binary16) {
        return_in(value, vector_register(0), Rule::x86_half_result);
    } else if (type.size > 8) {
        decide(value, Mode::indirect_copy, Rule::x86_large_result);
    } else {
        return_as_integer(value);
    }
}

}  // namespace convoke::x86_32
