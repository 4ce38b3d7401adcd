#pragma once

#include <convoke/convoke.h>

#include <cstddef>
#include <utility>
#include <vector>

namespace convoke {

/// A C or C++ type, as a cheap value. One that could not be made remembers why, and so does all that is
/// made from it: check once, at the plan.
class DataType {
public:
    struct Member;

    DataType(convoke_kind kind = CONVOKE_VOID)
        : type_(convoke_type_share(convoke_scalar(kind))), status_(type_ != nullptr ? CONVOKE_OK : CONVOKE_BAD_TYPE) {}
    explicit DataType(convoke_status failure) : status_(failure) {}
    DataType(const DataType& other) : type_(convoke_type_share(other.type_)), status_(other.status_) {}
    DataType& operator=(DataType other) noexcept {
        std::swap(type_, other.type_);
        status_ = other.status_;
        return *this;
    }
    ~DataType() { convoke_type_free(type_); }

    static DataType struct_of(const std::vector<DataType>& fields) { return record(convoke_struct_new, fields); }
    static DataType packed_struct_of(const std::vector<DataType>& fields) {
        return record(convoke_packed_struct_new, fields);
    }
    static DataType union_of(const std::vector<DataType>& fields) { return record(convoke_union_new, fields); }
    static DataType array_of(const DataType& element, std::size_t count) {
        return make(element.status_, convoke_array_new, element.type_, count);
    }
    static DataType vector_of(const DataType& element, std::size_t count) {
        return make(element.status_, convoke_vector_new, element.type_, count);
    }
    static DataType complex_of(const DataType& element) {
        return make(element.status_, convoke_complex_new, element.type_);
    }
    /// Any other layout: bit-fields, `#pragma pack`, `alignas`.
    static DataType laid_out(const std::vector<Member>& members, std::size_t size, std::size_t align);
    /// A C++ class; see convoke_class_new. `type_of` deduces all of this from a class that the program has.
    static DataType class_of(const DataType& members, unsigned traits, const convoke_lifetime& lifetime = {}) {
        return make(members.status_, convoke_class_new, members.type_, traits, &lifetime);
    }

    [[nodiscard]] convoke_status status() const noexcept { return status_; }
    [[nodiscard]] std::size_t size() const noexcept { return convoke_type_size(type_); }
    [[nodiscard]] std::size_t align() const noexcept { return convoke_type_align(type_); }
    [[nodiscard]] std::size_t offset_of(std::size_t field) const noexcept { return convoke_field_offset(type_, field); }
    /// For the C API.
    [[nodiscard]] const convoke_type* get() const noexcept { return type_; }

    /// Appends each type's handle to `handles`, and returns the first failure among them.
    static convoke_status collect(const std::vector<DataType>& types, std::vector<const convoke_type*>& handles) {
        handles.reserve(types.size());
        for (const DataType& type : types) {
            if (type.status_ != CONVOKE_OK) return type.status_;
            handles.push_back(type.type_);
        }
        return CONVOKE_OK;
    }

private:
    template <typename Builder, typename... Arguments>
    static DataType make(convoke_status so_far, Builder builder, Arguments... arguments) {
        DataType made(so_far);
        if (so_far == CONVOKE_OK) made.status_ = builder(arguments..., &made.type_);
        return made;
    }

    static DataType record(decltype(convoke_struct_new)* builder, const std::vector<DataType>& fields) {
        std::vector<const convoke_type*> handles;
        const convoke_status status = collect(fields, handles);
        return make(status, builder, handles.data(), handles.size());
    }

    convoke_type* type_ = nullptr;
    convoke_status status_;
};

struct DataType::Member {
    DataType type;
    std::size_t offset = 0;
    convoke_field_kind kind = CONVOKE_FIELD_PLAIN;
    unsigned bit_offset = 0;
    unsigned bit_width = 0;
    /// An `alignas` on the member, which Arm tells from one on its struct; or 0.
    std::size_t align = 0;
};

inline DataType DataType::laid_out(const std::vector<Member>& members, std::size_t size, std::size_t align) {
    std::vector<convoke_field> fields;
    std::vector<std::size_t> aligns;
    bool has_alignas = false;
    for (const Member& member : members) {
        if (member.type.status_ != CONVOKE_OK) return member.type;
        fields.push_back({member.type.type_, member.offset, member.kind, member.bit_offset, member.bit_width});
        aligns.push_back(member.align != 0 ? member.align : member.type.align());
        has_alignas = has_alignas || member.align != 0;
    }
    const convoke_layout layout{fields.data(), fields.size(), size, align, 0};
    const convoke_alignments alignments{aligns.data(), align};
    return make(CONVOKE_OK, convoke_layout_with, &layout, has_alignas ? &alignments : nullptr);
}

}  // namespace convoke
