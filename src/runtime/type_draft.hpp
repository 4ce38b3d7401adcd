#pragma once

#include <new>
#include <utility>

#include "os/memory.hpp"
#include "runtime/type.hpp"

namespace convoke {

inline const convoke_type* owner_of(const Type* type) { return reinterpret_cast<const convoke_type*>(type); }

inline const Type* share(const convoke_type* part) {
    if (part->owners.load(std::memory_order_relaxed) != 0) part->owners.fetch_add(1, std::memory_order_relaxed);
    return &part->type;
}

inline convoke_status check_part(const convoke_type* part) {
    if (part == nullptr) return CONVOKE_NULL_ARGUMENT;
    return part->type.kind == Kind::void_type ? CONVOKE_BAD_TYPE : CONVOKE_OK;
}

/// A type under construction, which is freed unless `finish` hands it over.
class TypeDraft {
public:
    TypeDraft(Kind kind, std::size_t field_count, convoke_type** out) : out_(out) {
        if (out == nullptr) return;
        *out = nullptr;
        status_ = field_count > limits::members ? CONVOKE_LIMIT_EXCEEDED : CONVOKE_OUT_OF_MEMORY;
        if (field_count > limits::members) return;
        if (void* memory = os::allocate(sizeof(convoke_type) + field_count * sizeof(Field))) {
            made_ = new (memory) convoke_type{{.kind = kind}, 1};
            status_ = CONVOKE_OK;
        }
    }
    ~TypeDraft() { convoke_type_free(made_); }
    TypeDraft(const TypeDraft&) = delete;
    TypeDraft& operator=(const TypeDraft&) = delete;

    [[nodiscard]] convoke_status status() const { return status_; }
    [[nodiscard]] Type& type() const { return made_->type; }

    Field& add_field(const convoke_type* part, std::uint64_t bit_offset, std::uint32_t align) const {
        auto* fields = reinterpret_cast<Field*>(made_ + 1);
        const std::size_t index = type().fields.size();
        type().fields = {fields, index + 1};
        type().natural_align = std::max(type().natural_align, align);
        inherit(part->type);
        return *new (fields + index) Field{.type = share(part), .bit_offset = bit_offset, .align = align};
    }

    /// What holds an aligned type is aligned too. What holds a C++ class is one too, and as hard to copy.
    void inherit(const Type& part) const {
        type().required_align = std::max(type().required_align, part.required_align);
        if (!part.traits.is_cxx) return;
        ClassTraits& traits = type().traits;
        traits.has_trivial_copy = (!traits.is_cxx || traits.has_trivial_copy) && part.traits.has_trivial_copy;
        traits.is_cxx = true;
        traits.nontrivial_copy |= part.traits.nontrivial_copy;
        traits.nontrivial_move |= part.traits.nontrivial_move;
        traits.nontrivial_destructor |= part.traits.nontrivial_destructor;
        traits.nontrivial_assignment |= part.traits.nontrivial_assignment;
        traits.no_copy |= part.traits.no_copy;
        traits.no_move |= part.traits.no_copy && part.traits.no_move;
    }

    void set_lifetime(const convoke_lifetime& lifetime) const { made_->lifetime = lifetime; }

    convoke_status finish(std::uint64_t size, std::size_t align) {
        if (size > limits::bytes || align > limits::bytes || !measure(type())) return CONVOKE_LIMIT_EXCEEDED;
        type().size = static_cast<std::uint32_t>(size);
        type().align = static_cast<std::uint32_t>(align);
        *out_ = std::exchange(made_, nullptr);
        return CONVOKE_OK;
    }

private:
    convoke_type** out_;
    convoke_type* made_ = nullptr;
    convoke_status status_ = CONVOKE_NULL_ARGUMENT;
};

}  // namespace convoke
