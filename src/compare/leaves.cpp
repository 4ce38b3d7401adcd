#include "compare/leaves.hpp"

#include <llvm/ADT/StringRef.h>

#include <algorithm>

namespace convoke {

void Leaves::push(const Type& type, std::uint64_t bit, std::uint32_t count) {
    constexpr std::uint64_t x87_bits = 80;
    if (type.size == 0 || (type.is_record() && type.fields.empty())) return;
    // A union of unnamed bit-fields is all padding, and GCC neither sets nor copies it.
    const auto has_data = [](const Field& field) { return !field.is_padding && holds_data(*field.type); };
    if (type.kind == Kind::union_type && std::ranges::none_of(type.fields, has_data)) return;
    const bool is_bytes = type.kind == Kind::array && type.count > 1 && type.element->size == 1 &&
                          type.element->is_integer() && type.element->kind != Kind::boolean;
    if (type.element != nullptr && !is_bytes) return push(*type.element, bit, count * type.count);
    rest_.push_back({bit, type.format == FloatFormat::x87 ? x87_bits : type.size * 8ULL, &type,
                     is_bytes || type.kind == Kind::union_type, count});
}

void Leaves::drop(std::uint32_t count) {
    Leaf& leaf = rest_.back();
    leaf.first_bit += 8ULL * count * leaf.type->size;
    leaf.count -= count;
    if (leaf.count == 0) rest_.pop_back();
}

bool Leaves::open() {
    if (empty() || front().is_opaque || front().type->kind != Kind::struct_type) return false;
    const Leaf record = front();
    drop();
    const auto older = static_cast<std::ptrdiff_t>(rest_.size());
    for (const Field& field : record.type->fields) {
        const std::uint64_t bit = record.first_bit + field.bit_offset;
        if (field.is_padding || bits_of(field) == 0) continue;
        if (const bool is_opaque = is_filler(field); is_opaque || field.is_bit_field) {
            rest_.push_back({bit, bits_of(field), field.type, is_opaque});
        } else {
            push(*field.type, bit);
        }
    }
    std::ranges::sort(rest_.begin() + older, rest_.end(), std::greater(), &Leaf::first_bit);
    return true;
}

bool Leaves::seek(std::uint64_t bit) {
    while (!empty()) {
        if (front().end_bit() <= bit) {
            const std::uint64_t passed = 1 + (bit - front().end_bit()) / (8ULL * front().type->size);
            drop(static_cast<std::uint32_t>(std::min<std::uint64_t>(passed, front().count)));
        } else if (!open()) {
            return true;
        }
    }
    return false;
}

Leaf leaf_from(const Type& type, std::uint32_t offset) {
    Leaves leaves(type);
    return leaves.seek(offset * 8ULL) ? leaves.front() : Leaf{};
}

bool holds_data(const Type& type, std::uint32_t offset, std::uint32_t size) {
    const Leaf leaf = leaf_from(type, offset);
    return leaf.type != nullptr && leaf.offset() < offset + size;
}

std::string plain_name(const Field& field) {
    std::string name = llvm::StringRef(field.name).lower();
    std::erase(name, '_');
    return name;
}

bool is_filler(const Field& field) {
    llvm::StringRef name = llvm::StringRef(field.name).ltrim('_');
    name = name.substr(0, name.find_first_of("_0123456789"));
    return std::ranges::any_of(std::array{"pad", "padding", "filler", "gap", "reserved", "unused"},
                               [&](llvm::StringRef word) { return name.equals_insensitive(word); });
}

const Field* field_at(const Type& record, std::uint32_t offset) {
    const auto found = std::ranges::find_if(record.fields, [&](const Field& field) {
        return !field.is_padding && field.offset() <= offset && field.bit_offset + bits_of(field) > offset * 8ULL;
    });
    return found == record.fields.end() ? nullptr : &*found;
}

}  // namespace convoke
