#include "lower/sysv64_classes.hpp"

namespace convoke::x86_64 {
namespace {

constexpr Classes memory(Rule reason) { return {.memory = reason}; }

constexpr bool is_x87(Class kind) { return kind == Class::x87 || kind == Class::x87_up; }

/// Step 4 of the psABI's classification of aggregates.
void merge(Classes& classes, std::uint32_t index, Class added) {
    Class& kind = classes.eightbytes[index];
    if (kind == added || added == Class::none) return;
    if (kind == Class::none) {
        kind = added;
    } else if (kind == Class::integer || added == Class::integer) {
        kind = Class::integer;
    } else if (is_x87(kind) || is_x87(added)) {
        classes.memory = Rule::sysv_x87_mixed;
    } else {
        kind = Class::sse;
    }
}

void merge(Classes& classes, const Classes& added) {
    if (added.in_memory()) classes.memory = added.memory;
    for (std::uint32_t index = 0; index < added.eightbytes.size(); ++index) {
        merge(classes, index, added.eightbytes[index]);
    }
}

/// The eightbytes that some bytes touch.
struct Span {
    std::uint32_t first;
    std::uint32_t end;

    Span(std::uint32_t offset, std::uint32_t size) : first(offset / 8), end((offset + size + 7) / 8) {}
};

Classes fill(Span span, Class first, Class rest) {
    Classes classes;
    for (std::uint32_t index = span.first; index < span.end; ++index) {
        classes.eightbytes[index] = index == span.first ? first : rest;
    }
    return classes;
}

/// Whether GCC takes a bit-field for the narrowest integer that holds it, which may then be misaligned.
/// It does in a union, even without bits, and where the bits are a whole integer's in an unpacked struct.
bool is_integer_for_gcc(const Field& field, const Type& record) {
    if (record.kind == Kind::union_type) return true;
    const bool is_unpacked = field.is_padding || (field.align > 1 && record.align > 1);
    return is_unpacked && field.bit_width >= 16 && std::has_single_bit(field.bit_width) &&
           field.bit_offset % field.bit_width == 0;
}

/// Classifies parts at their offsets in the whole value, which has at most 64 bytes.
class Classifier {
public:
    explicit Classifier(const Target& target)
        : target_(target), is_gcc_(target.compiler == Compiler::gcc), is_apple_(target.system == System::apple) {}

    [[nodiscard]] Classes classify(const Type& type, std::uint32_t offset) const {
        if (type.is_record()) return cleaned(record(type, offset), type, offset);
        if (type.kind == Kind::array) return is_gcc_ ? cleaned(array(type, offset), type, offset) : array(type, offset);

        const Type& part = type.kind == Kind::complex ? *type.element : type;
        if ((offset & (part.size - 1)) != 0) return memory(Rule::sysv_unaligned);
        const Span span(offset, type.size);
        if (type.kind == Kind::vector) return vector(type, span);
        if (type.kind == Kind::complex && type.size > 16) return memory(Rule::sysv_large);
        switch (part.format) {
        case FloatFormat::none: return fill(span, Class::integer, Class::integer);
        case FloatFormat::x87: return fill(span, Class::x87, Class::x87_up);
        case FloatFormat::binary128: return fill(span, Class::sse, Class::sse_up);
        default: return fill(span, Class::sse, Class::sse);
        }
    }

private:
    [[nodiscard]] Classes vector(const Type& type, Span span) const {
        const Type& element = *type.element;
        const bool of_floats = element.kind == Kind::floating;
        if (is_lone_float(type) && (is_gcc_ || type.size == 8)) return memory(Rule::sysv_odd_vector);
        if (element.size == 16 && type.count > 1 && (is_gcc_ || (!of_floats && !is_apple_))) {
            return memory(Rule::sysv_odd_vector);
        }
        const bool as_integer =
            type.size < 8 ? !(is_gcc_ && of_floats) : is_apple_ && type.size == 8 && type.count == 1;
        return as_integer ? fill(span, Class::integer, Class::integer) : fill(span, Class::sse, Class::sse_up);
    }

    [[nodiscard]] Classes array(const Type& type, std::uint32_t offset) const {
        const Type& element = *type.element;
        Classes classes;
        if (type.size == 0) return is_gcc_ && !type.is_flexible ? empty_array(element, offset) : classes;
        if (is_gcc_) {
            // GCC looks at the first element alone, and repeats its classes.
            classes = classify(element, offset);
            const Span period(offset, element.size);
            for (std::uint32_t index = period.end; index < Span(offset, type.size).end; ++index) {
                classes.eightbytes[index] = classes.eightbytes[index - (period.end - period.first)];
            }
            return classes;
        }
        // Clang overlooks a long array. That shows in a union whose other member is a wide vector.
        if (type.size > 16 && type.count > 1) return classes;
        for (std::uint32_t index = 0; index < type.count; ++index) {
            merge(classes, classify(element, offset + index * element.size));
        }
        return classes;
    }

    /// In the middle of an eightbyte, GCC counts an array of no elements as if it had one.
    [[nodiscard]] Classes empty_array(const Type& element, std::uint32_t offset) const {
        if (offset % 8 == 0) return {};
        if (offset % 8 + element.size > 16) return memory(Rule::sysv_large);
        const Classes first = classify(element, offset % 16);
        const Class kind = first.eightbytes[offset % 16 / 8];
        return first.in_memory() ? first : fill(Span(offset, 0), kind, kind);
    }

    [[nodiscard]] Classes record(const Type& type, std::uint32_t offset) const {
        if (!is_trivial_for_calls(type, target_)) return memory(Rule::sysv_nontrivial_part);
        const bool is_wide_struct = type.kind == Kind::struct_type && type.size > 16;
        Classes classes;
        for (const Field& field : type.fields) {
            const std::uint32_t start = offset + field.offset();
            if (field.is_bit_field && is_gcc_ && is_integer_for_gcc(field, type)) {
                const std::uint32_t size = std::bit_ceil((field.bit_width + 7U) / 8);
                if (type.size > 0 || offset % 8 != 0)
                    merge(classes, classify(scalar_type(Kind::unsigned_integer, size, size), start));
            } else if (field.is_bit_field) {
                if (field.bit_width == 0 || (field.is_padding && !is_gcc_)) continue;
                const auto bytes = static_cast<std::uint32_t>(field.bit_offset % 8 + field.bit_width + 7) / 8;
                merge(classes, fill(Span(start, bytes), Class::integer, Class::integer));
            } else if (field.type->is_flexible && (!is_gcc_ || type.traits.is_cxx)) {
                return memory(Rule::sysv_flexible);
            } else if (!is_gcc_ && field.type->size > 0 && without_arrays(*field.type).traits.null_pointer) {
                return memory(Rule::clang_null_pointer);
            } else if (!is_gcc_ && !field.is_base && start % field.type->align != 0) {
                return memory(Rule::sysv_unaligned);
            } else if (!is_gcc_ && !field.is_base && is_wide_struct && field.type->size != type.size) {
                return memory(Rule::sysv_large);
            } else {
                merge(classes, classify(*field.type, start));
            }
            if (classes.in_memory()) break;
        }
        return classes;
    }

    /// Step 5, the post merger cleanup.
    [[nodiscard]] Classes cleaned(Classes classes, const Type& type, std::uint32_t offset) const {
        if (classes.in_memory()) return classes;
        const Span span(offset, type.size);
        for (std::uint32_t index = span.first; index < span.end; ++index) {
            Class& kind = classes.eightbytes[index];
            const Class before = index == span.first ? Class::none : classes.eightbytes[index - 1];
            if (span.end - span.first > 2 && kind != (index == span.first ? Class::sse : Class::sse_up)) {
                return memory(Rule::sysv_large);
            }
            if (kind == Class::sse_up && before != Class::sse && before != Class::sse_up) kind = Class::sse;
            if (kind == Class::x87_up && before != Class::x87) {
                // Apple's ABI predates this clause.
                if (!is_apple_) return memory(Rule::sysv_x87_mixed);
                kind = Class::sse;
            }
        }
        return classes;
    }

    const Target& target_;
    bool is_gcc_;
    bool is_apple_;
};

}  // namespace

Classes classify(const Type& type, const Target& target) {
    if (type.size > 64) return memory(type.kind == Kind::vector ? Rule::sysv_odd_vector : Rule::sysv_large);
    if (type.kind == Kind::complex && type.element->format == FloatFormat::x87) {
        return {{Class::x87, Class::x87_up, Class::x87, Class::x87_up}};
    }
    return Classifier(target).classify(type, 0);
}

}  // namespace convoke::x86_64
