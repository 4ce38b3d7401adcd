#include "lower/riscv64_flatten.hpp"

#include <algorithm>

#include "lower/cxx.hpp"
#include "lower/records.hpp"

namespace convoke::riscv64 {
namespace {

/// Clang's test for a member that flattening passes over: in C++ too, an empty struct is no data.
bool is_passed_over(const Type& type) {
    if (type.kind == Kind::array) {
        if (type.count == 0) return !type.is_flexible;
        return !type.element->traits.is_cxx && is_passed_over(*type.element);
    }
    return type.is_record() && std::ranges::all_of(type.fields, [](const Field& field) {
               return field.is_padding || is_passed_over(*field.type);
           });
}

class Flattener {
public:
    explicit Flattener(const Target& target) : target_(target), is_gcc_(target.compiler == Compiler::gcc) {}

    [[nodiscard]] const Flattened& result() const { return flat_; }

    bool add(const Type& type, std::uint32_t offset) {
        // [[clang::trivial_abi]] lets a class hold one that is not trivial itself.
        if (!is_gcc_ && !is_trivial_for_calls(type, target_)) return false;
        if (!is_gcc_ && is_passed_over(type)) return true;
        switch (type.kind) {
        case Kind::struct_type: return add_fields(type, offset);
        case Kind::complex:
            flat_.is_complex_integer = type.element->is_integer();
            return !(is_gcc_ && flat_.is_complex_integer) && add_elements(type, offset);
        case Kind::array: return add_elements(type, offset);
        case Kind::floating: return add_scalar({offset, type.size, true});
        default: return type.is_integer() && !type.traits.member_pointer && add_scalar({offset, type.size, false});
        }
    }

private:
    bool add_scalar(Scalar scalar) {
        if (scalar.size > 8 || flat_.count == flat_.scalars.size()) return false;
        flat_.scalars[flat_.count++] = scalar;
        return true;
    }

    /// Every element must bring a scalar, so the third ends the loop.
    bool add_elements(const Type& type, std::uint32_t offset) {
        for (std::uint32_t i = 0; i < type.count; ++i) {
            const std::uint32_t before = flat_.count;
            if (!add(*type.element, offset + i * type.element->size) || flat_.count == before) return false;
        }
        return type.count > 0;
    }

    bool add_fields(const Type& type, std::uint32_t offset) {
        bool after_zero_width = false;
        for (const Field& field : type.fields) {
            if (field.is_bit_field && field.bit_width == 0) {
                after_zero_width = true;
                continue;
            }
            const std::uint32_t at = offset + field.offset();
            const auto bit_field_bytes = static_cast<std::uint32_t>((field.bit_offset % 8 + field.bit_width + 7) / 8);
            if (is_gcc_ && type.traits.is_cxx && field.type->size == 0 && field.type->kind == Kind::array) {
                // G++ passes over an array of no elements if it could flatten one of them. GCC never does.
                Flattener element(target_);
                if (!field.type->is_flexible && element.add(*field.type->element, 0) && element.flat_.count > 0)
                    continue;
            }
            if (!(field.is_bit_field ? add_scalar({at, bit_field_bytes, false}) : add(*field.type, at))) return false;
            // The psABI ignores a bit-field of no width. Clang does so only beside a lone float.
            if (!is_gcc_ && after_zero_width && flat_.count == 2) return false;
        }
        return true;
    }

    const Target& target_;
    bool is_gcc_;
    Flattened flat_;
};

}  // namespace

Flattened flatten(const Type& type, const Target& target) {
    Flattener flattener(target);
    if (flattener.add(type, 0)) return flattener.result();
    if (target.compiler != Compiler::gcc || !type.is_record()) return {};
    // GCC gives up at an empty union or array, but still sees a struct that one number fills.
    const MachineMode mode = machine_mode(type, Architecture::riscv64);
    const bool is_number = mode.kind == MachineMode::floating || mode.kind == MachineMode::complex;
    return is_number && type.align >= mode.of->align ? flatten(*mode.of, target) : Flattened{};
}

}  // namespace convoke::riscv64
