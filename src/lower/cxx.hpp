#pragma once

#include <optional>

#include "lower/rules.hpp"
#include "model/target.hpp"

/// What the two C++ ABIs decide before a target's C rules get their turn.
namespace convoke {

constexpr bool has_trivial_abi(const Type& type, const Target& target) {
    // Clang drops the attribute from a class that can be neither copied nor moved.
    return type.traits.trivial_abi && target.compiler != Compiler::gcc && !(type.traits.no_copy && type.traits.no_move);
}

/// Whether a value may travel as its bytes. True of everything that is not a C++ class.
constexpr bool is_trivial_for_calls(const Type& type, const Target& target) {
    const ClassTraits traits = type.traits;
    if (!traits.is_cxx) return true;
    const bool is_waived = has_trivial_abi(type, target);
    if (target.cxx_abi == CxxAbi::microsoft && target.pointer_size() == 8) {
        // Moves play no part, and a destructor only counts in a class that is too large for registers.
        const std::uint32_t small = target.architecture == Architecture::arm64 ? 16 : 8;
        if (is_waived) return !traits.no_copy;
        return traits.has_trivial_copy && (!traits.nontrivial_destructor || type.size <= small);
    }
    if (traits.no_copy && traits.no_move) return false;
    return is_waived || (!traits.nontrivial_copy && !traits.nontrivial_move && !traits.nontrivial_destructor);
}

/// Who runs the destructor of an argument that has one.
constexpr Side destroyer(const Type& type, const Target& target) {
    return target.cxx_abi == CxxAbi::microsoft || is_trivial_for_calls(type, target) ? Side::callee : Side::caller;
}

struct ClassPassing {
    Mode mode;
    Rule rule;
};

/// How an argument is passed when the C++ ABI overrules the C rules: `indirect_object` or `in_place`.
constexpr std::optional<ClassPassing> class_argument(const Type& type, const Target& target) {
    if (is_trivial_for_calls(type, target)) return std::nullopt;
    if (target.cxx_abi == CxxAbi::itanium)
        return ClassPassing{Mode::indirect_object, Rule::itanium_nontrivial_argument};
    // The 32-bit stack is not trusted with a class that states its alignment.
    if (target.architecture == Architecture::x86_32 && !type.traits.declares_align) {
        return ClassPassing{Mode::in_place, Rule::microsoft_in_place};
    }
    return ClassPassing{Mode::indirect_object, Rule::microsoft_nontrivial_argument};
}

/// Whether Microsoft's ABI lets a plain function return the class as it would a C struct.
constexpr bool is_plain_for_microsoft(const Type& type, const Target& target) {
    const ClassTraits traits = type.traits;
    // Unlike Clang, MSVC does not mind that the class cannot be copied (llvm-project issue 63360).
    const bool is_pinned = target.compiler == Compiler::msvc && traits.no_copy && !traits.nontrivial_move;
    return (is_pinned || is_trivial_for_calls(type, target)) && !traits.non_public_fields && !traits.has_bases &&
           !traits.polymorphic && !traits.user_constructor && !traits.nontrivial_assignment &&
           !traits.nontrivial_destructor;
}

/// To MSVC `__m128` and its kin are unions, which only `vectorcall` singles out, and then not `__m64`.
constexpr bool returns_vector_as_struct(const Signature& signature, const Target& target) {
    const Type& type = *signature.result;
    return target.compiler == Compiler::msvc && target.architecture != Architecture::arm64 &&
           signature.kind == FunctionKind::method && type.kind == Kind::vector &&
           signature.convention != Convention::sysv64 &&
           (signature.convention != Convention::x86_vectorcall || type.size <= 8);
}

/// How the result comes back when the C++ ABI demands a hidden pointer that the C rules might not.
constexpr std::optional<ClassPassing> class_result(const Signature& signature, const Target& target) {
    const Type& type = *signature.result;
    if (returns_vector_as_struct(signature, target))
        return ClassPassing{Mode::indirect_copy, Rule::microsoft_method_vector};
    if (!type.is_record() || type.traits.member_pointer) return std::nullopt;
    if (target.cxx_abi == CxxAbi::itanium) {
        if (is_trivial_for_calls(type, target)) return std::nullopt;
        return ClassPassing{Mode::indirect_object, Rule::itanium_nontrivial_result};
    }
    if (!is_plain_for_microsoft(type, target)) return ClassPassing{Mode::indirect_object, Rule::microsoft_class_result};
    if (signature.kind == FunctionKind::plain) return std::nullopt;
    const Mode mode = is_trivial_for_calls(type, target) ? Mode::indirect_copy : Mode::indirect_object;
    return ClassPassing{mode, Rule::microsoft_method_result};
}

/// Whether a result of like floats or vectors may come back in `vectorcall`'s registers. For Clang it must be a plain
/// struct. MSVC allows constructors, bases and private fields (llvm-project issue 63417).
constexpr bool may_return_in_vectors(const Signature& signature, const Target& target) {
    const Type& type = *signature.result;
    if (!is_trivial_for_calls(type, target)) return false;
    return !class_result(signature, target) ||
           (target.compiler == Compiler::msvc && signature.kind == FunctionKind::plain &&
            !type.traits.nontrivial_destructor);
}

/// Whether a hidden result pointer comes second, after `this`, rather than first.
constexpr bool result_pointer_follows_this(const Signature& signature, const Target& target) {
    return target.cxx_abi == CxxAbi::microsoft && signature.kind != FunctionKind::plain &&
           class_result(signature, target);
}

/// Whether a constructor or destructor hands `this` back as a pointer result.
constexpr bool returns_this(const Signature& signature, const Target& target) {
    if (signature.kind != FunctionKind::constructor && signature.kind != FunctionKind::destructor) return false;
    if (target.cxx_abi == CxxAbi::microsoft) return signature.kind == FunctionKind::constructor;
    return target.architecture == Architecture::arm32 ||
           (target.architecture == Architecture::arm64 && target.system == System::apple);
}

}  // namespace convoke
