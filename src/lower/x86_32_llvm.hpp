#pragma once

#include <utility>

#include "lower/records.hpp"
#include "lower/x86_32.hpp"

namespace convoke::x86_32 {

/// The floats or vectors of a type that vectorcall gives vector registers.
inline std::optional<Homogeneous> vectorcall_members(const Type& type, const Call& call) {
    return call.is_vectorcall() ? homogeneous_aggregate(type, call.target) : std::nullopt;
}

/// Microsoft's ABI gives a union of arrays of no elements one byte, and LLVM a whole element, packed or not.
constexpr bool is_undersized_union(const Type& type) {
    return type.kind == Kind::union_type && type.size == 1 && std::ranges::any_of(type.fields, [](const Field& field) {
               return !field.is_bit_field && field.type->align > 1;
           });
}

/// Decides all but the place of a hidden pointer, which competes with the arguments.
void place_result_as_clang(const Call& call);

/// LLVM's half of the work. Clang cuts each argument into scalar parts and marks some as wanting a
/// register; LLVM then places the parts one by one, and knows nothing of the values they came from.
class Parts {
public:
    explicit Parts(const Call& call) : call_(call) {}

    /// Up to four bytes of an integer. Under thiscall the first takes `ecx`, marked or not.
    void word(Value& value, std::uint32_t offset, std::uint32_t size, bool is_marked,
              Extension extension = Extension::none) {
        if (const Register reg = take_integer(is_marked)) return value.add_register(offset, size, reg, extension);
        // Where a vector of one integer has taken the registers of fastcall, one marked small integer gets `eax`.
        if (is_marked && size < 4 && call_.register_rule == Rule::x86_fastcall_register &&
            !std::exchange(used_eax_, true)) {
            return value.add_register(offset, size, integer_register(x86::ax), extension);
        }
        push(call_.plan, value, offset, size, 4, 4, extension);
    }

    void words(Value& value, std::uint32_t offset, std::uint32_t size, bool is_marked) {
        for (std::uint32_t done = 0; done < size; done += 4) {
            word(value, offset + done, std::min(4U, size - done), is_marked);
        }
    }

    /// Under vectorcall every float takes a vector register, marked or not.
    void real(Value& value, std::uint32_t offset, std::uint32_t size, bool is_marked) {
        if ((call_.is_vectorcall() || (is_marked && size <= 8)) && vectors_left() > 0) {
            return value.add_register(offset, size, take_vector(size));
        }
        push(call_.plan, value, offset, size, 4, 4);
    }

    void vector(Value& value) {
        const std::uint32_t size = value.type->size;
        if (vectors_left() > 0) {
            value.add_register(0, size, take_vector(size));
        } else if (call_.is_vectorcall() && value.type->element->is_integer()) {
            decide(value, Mode::indirect_copy, Rule::x86_clang_integer_vector_by_address);
            word(value, 0, 4, true);
        } else {
            // A short vector is widened to 16 bytes.
            const std::uint32_t slot = std::max(size, 16U);
            const bool is_variadic = call_.signature.is_variadic;
            value.rule = is_variadic ? Rule::x86_variadic_vector : Rule::x86_vectors_used_up;
            push(call_.plan, value, 0, size, is_variadic && call_.target.cxx_abi == CxxAbi::microsoft ? 4 : slot, 4);
            call_.plan.stack_bytes += slot - align_up(size, 4);
        }
    }

    /// A struct that is copied whole. To LLVM it is a pointer, and so thiscall may put that in `ecx`.
    void block(Value& value) {
        if (const Register reg = take_integer(false)) {
            decide(value, Mode::indirect_copy, Rule::x86_clang_thiscall_address);
            return value.add_register(0, 4, reg);
        }
        push(call_.plan, value, 0, value.type->size, 4, 4);
        if (value.type->size == 0) call_.plan.stack_bytes += 4;
        if (is_undersized_union(*value.type)) call_.plan.stack_bytes += std::max(value.type->align, 4U) - 4;
    }

    Register take_integer(bool is_marked) {
        const bool may_take = is_marked || call_.plan.convention == Convention::x86_thiscall;
        // Microsoft's ABI has Clang mark a vector of one integer, which may reach past the convention's own registers.
        static constexpr std::array plain{x86::ax, x86::dx, x86::cx};
        const auto registers = call_.registers.empty() ? std::span<const x86::Number>(plain) : call_.registers;
        if (!may_take || call_.signature.is_variadic || integers_ == registers.size()) return {};
        return integer_register(registers[integers_++]);
    }

    [[nodiscard]] std::uint32_t vectors_left() const {
        return call_.signature.is_variadic ? 0 : (call_.is_vectorcall() ? 6 : 3) - vectors_;
    }
    Register take_vector(std::uint32_t size) { return vector_register(vectors_++, size); }

private:
    const Call& call_;
    std::size_t integers_ = 0;
    std::uint32_t vectors_ = 0;
    bool used_eax_ = false;
};

}  // namespace convoke::x86_32
