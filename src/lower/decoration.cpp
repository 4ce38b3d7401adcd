#include "lower/decoration.hpp"

#include "lower/rules.hpp"

namespace convoke {
namespace {

/// The N of `@N` counts the declared parameters, wherever they travel, and no hidden pointer.
std::uint32_t declared_bytes(const Signature& signature, const Target& target) {
    std::uint32_t bytes = 0;
    for (const Type* type : signature.params.first(signature.has_prototype ? signature.named_count : 0)) {
        bytes += align_up(type->size, target.pointer_size());
    }
    return bytes;
}

/// Outside Windows it is LLVM that counts for vectorcall, and it sees only what is really passed.
std::uint32_t passed_bytes(const Plan& plan) {
    std::uint32_t bytes = 0;
    for (const Value& value : plan.params) {
        if (value.rule == Rule::x86_clang_short_union) {
            bytes += value.pieces().back().offset + value.pieces().back().size;
        } else if (value.is_indirect() && value.rule != Rule::x86_clang_integer_vector_by_address) {
            bytes += 4;
        } else if (value.mode != Mode::ignored) {
            bytes += align_up(value.type->size, 4);
        }
        if (value.rule == Rule::x86_clang_wastes_register) bytes += 4;
    }
    return bytes;
}

}  // namespace

Decoration decoration_of(const Signature& signature, const Target& target, const Plan& plan) {
    const Decoration plain{.prefix = target.is_win32() || target.system == System::apple ? "_" : ""};
    switch (plan.convention) {
    case Convention::x86_stdcall:
        return target.is_win32() ? Decoration{"_", "@", declared_bytes(signature, target)} : plain;
    case Convention::x86_fastcall:
        return target.is_win32() ? Decoration{"@", "@", declared_bytes(signature, target)} : plain;
    case Convention::x86_vectorcall:
        return {"", "@@", target.system == System::windows ? declared_bytes(signature, target) : passed_bytes(plan)};
    case Convention::x86_pascal: return {.upper_case = true};
    case Convention::x86_register: return {};
    case Convention::clrcall: return {.has_symbol = false};
    default: return plain;
    }
}

bool has_known_microsoft_name(Convention convention) {
    return convention != Convention::clrcall && convention != Convention::x86_register;
}

}  // namespace convoke
