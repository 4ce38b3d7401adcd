#include <algorithm>

#include "lower/records.hpp"

namespace convoke {
namespace {

/// A count that rules the type out. Adding it up over all members cannot overflow.
constexpr std::uint64_t unfit = 5;

/// Microsoft's Arm 64 ABI takes no class that a C struct could not stand for.
bool is_simple_for_microsoft(const Type& type) {
    const ClassTraits traits = type.traits;
    if (traits.user_assignment || traits.nontrivial_destructor || traits.nontrivial_default_constructor) {
        return false;
    }
    return std::ranges::none_of(type.fields, [](const Field& field) {
        return field.is_base && (is_empty_for_clang(field) || !is_simple_for_microsoft(*field.type));
    });
}

class MemberCounter {
public:
    explicit MemberCounter(const Target& target)
        : target_(target),
          is_gcc_(target.compiler == Compiler::gcc),
          is_arm_(target.architecture == Architecture::arm32 || target.architecture == Architecture::arm64) {}

    [[nodiscard]] const Type* member() const { return member_; }

    std::uint64_t count(const Type& type) {
        if (type.is_record()) return count_record(type);
        if (type.kind == Kind::array || type.kind == Kind::complex) {
            return type.count == 0 ? unfit : std::min(unfit, count(*type.element) * type.count);
        }
        if (!may_be_member(type)) return unfit;
        if (member_ == nullptr) member_ = &type;
        return member_->kind == type.kind && member_->size == type.size ? 1 : unfit;
    }

private:
    [[nodiscard]] bool may_be_member(const Type& type) const {
        if (type.kind == Kind::vector) {
            return is_arm_ ? type.size == 8 || type.size == 16 : type.size >= 16 && type.size <= 64;
        }
        if (type.kind != Kind::floating || type.format == FloatFormat::x87) return false;
        return type.size > 2 || is_gcc_ || target_.architecture != Architecture::arm32;
    }

    [[nodiscard]] bool is_skipped(const Field& field, const Type& record) const {
        if (field.is_bit_field) {
            return field.bit_width == 0 && (is_arm_ || record.traits.is_cxx) &&
                   !(is_gcc_ && record.kind == Kind::union_type);
        }
        if (is_gcc_) return (field.is_base || field.no_unique_address) && is_empty_for_clang(field);
        const Type* type = field.type;
        while (type->kind == Kind::array && type->count > 0) type = type->element;
        return is_empty_for_clang(*type);
    }

    std::uint64_t count_record(const Type& type) {
        if (is_arm_ && target_.cxx_abi == CxxAbi::microsoft && !is_simple_for_microsoft(type)) return unfit;
        std::uint64_t total = 0;
        for (const Field& field : type.fields) {
            if (is_skipped(field, type)) continue;
            // G++ passes over an array of no elements, if they would fit in. GCC, for C, never does.
            const Type& part = *field.type;
            const bool is_none =
                is_gcc_ && type.traits.is_cxx && part.kind == Kind::array && part.count == 0 && !part.is_flexible;
            const std::uint64_t members = is_none && count(*part.element) < unfit ? 0 : count(part);
            total = type.kind == Kind::union_type ? std::max(total, members) : total + members;
            if (total >= unfit) return unfit;
        }
        return type.size == (total == 0 ? 0 : total * member_->size) ? total : unfit;
    }

    const Target& target_;
    bool is_gcc_;
    bool is_arm_;
    const Type* member_ = nullptr;
};

}  // namespace

std::optional<Homogeneous> homogeneous_aggregate(const Type& type, const Target& target) {
    MemberCounter counter(target);
    const std::uint64_t count = counter.count(type);
    if (count == 0 || count >= unfit) return std::nullopt;
    return Homogeneous{counter.member(), static_cast<std::uint32_t>(count)};
}

}  // namespace convoke
