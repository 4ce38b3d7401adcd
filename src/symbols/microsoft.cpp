#include <llvm/Demangle/MicrosoftDemangle.h>

#include <span>

#include "symbols/decorated.hpp"

namespace convoke::microsoft_names {
namespace {

using namespace llvm::ms_demangle;

template <typename T>
const T& as(const Node* node) {
    return *static_cast<const T*>(node);
}

std::span<Node* const> nodes_of(const NodeArrayNode* array) {
    return array == nullptr ? std::span<Node* const>() : std::span<Node* const>(array->Nodes, array->Count);
}

/// In the order of `PrimitiveKind`.
constexpr auto primitives = std::to_array<std::string_view>(
    {"void",     "bool",          "char",      "signed char",        "unsigned char", "unsigned char",
     "char16_t", "char32_t",      "short",     "unsigned short",     "int",           "unsigned int",
     "long",     "unsigned long", "long long", "unsigned long long", "wchar_t",       "float",
     "double",   "long double",   "void *"});
static_assert(primitives.size() == static_cast<std::size_t>(PrimitiveKind::Nullptr) + 1);

/// Counts the types that printing would visit, until there are too many.
void spend(const Node* node, std::uint64_t& budget) {
    if (node == nullptr) return;
    if (--budget == 0) refuse_expansion();
    if (node->kind() == NodeKind::FunctionSymbol) spend(as<FunctionSymbolNode>(node).Signature, budget);
    if (node->kind() == NodeKind::VariableSymbol) spend(as<VariableSymbolNode>(node).Type, budget);
    if (node->kind() == NodeKind::PointerType) spend(as<PointerTypeNode>(node).Pointee, budget);
    if (node->kind() == NodeKind::ArrayType) spend(as<ArrayTypeNode>(node).ElementType, budget);
    if (node->kind() != NodeKind::FunctionSignature && node->kind() != NodeKind::ThunkSignature) return;
    spend(as<FunctionSignatureNode>(node).ReturnType, budget);
    for (const Node* parameter : nodes_of(as<FunctionSignatureNode>(node).Params)) spend(parameter, budget);
}

/// Pointers to data carry a mark in 64-bit code. Pointers to functions never do.
void read_pointer_size(const Node* type, Demangled& out) {
    if (type == nullptr || type->kind() != NodeKind::PointerType) return;
    const auto& pointer = as<PointerTypeNode>(type);
    if (pointer.Pointee->kind() != NodeKind::FunctionSignature) {
        out.pointer_size = (pointer.Quals & Q_Pointer64) != 0 ? 8 : 4;
        return;
    }
    for (const Node* parameter : nodes_of(as<FunctionSignatureNode>(pointer.Pointee).Params)) {
        read_pointer_size(parameter, out);
    }
}

MangledType read_type(const Node* type, Demangled& out) {
    MangledType result{type->toString()};
    read_pointer_size(type, out);
    if (type->kind() == NodeKind::PrimitiveType) {
        result.builtin = primitives.at(static_cast<std::size_t>(as<PrimitiveTypeNode>(type).PrimKind));
    } else if (type->kind() == NodeKind::PointerType) {
        // The size of a pointer to member depends on how its class inherits.
        if (as<PointerTypeNode>(type).ClassParent == nullptr) result.builtin = "void *";
    } else if (type->kind() == NodeKind::TagType) {
        result.is_class = as<TagTypeNode>(type).Tag != TagKind::Enum;
        const std::string assumption = "'" + result.text + "' is an int; the name is the same for any underlying type.";
        if (!result.is_class) result.builtin = "int";
        if (!result.is_class && std::ranges::count(out.assumptions, assumption) == 0)
            out.assumptions.push_back(assumption);
    }
    return result;
}

void read_convention(CallingConv convention, Demangled& out) {
    switch (convention) {
    case CallingConv::Cdecl: out.convention = Convention::x86_cdecl; return;
    case CallingConv::Vectorcall: out.convention = Convention::x86_vectorcall; return;
    case CallingConv::Clrcall: out.convention = Convention::clrcall; return;
    case CallingConv::Pascal: out.convention = Convention::x86_pascal; break;
    case CallingConv::Thiscall: out.convention = Convention::x86_thiscall; break;
    case CallingConv::Stdcall: out.convention = Convention::x86_stdcall; break;
    case CallingConv::Fastcall: out.convention = Convention::x86_fastcall; break;
    default: out.obstacle = "Convoke has no model of its convention"; return;
    }
    out.pointer_size = 4;
}

void read_function(const FunctionSymbolNode& function, Demangled& out) {
    const FunctionSignatureNode& signature = *function.Signature;
    const std::span<Node* const> names = nodes_of(function.Name->Components);
    out.kind = SymbolKind::function;
    read_convention(signature.CallConvention, out);
    if ((signature.FunctionClass & FC_NoParameterList) != 0 || names.back()->kind() == NodeKind::VcallThunkIdentifier) {
        out.obstacle = "the name has no list of parameters";
        return;
    }
    if ((signature.FunctionClass & (FC_Global | FC_Static)) == 0) {
        out.function_kind = FunctionKind::method;
        out.scope = names.size() > 1 ? names[names.size() - 2]->toString() : "void";
        out.pointer_size = (signature.Quals & Q_Pointer64) != 0 ? 8 : 4;
    }
    if (names.back()->kind() == NodeKind::StructorIdentifier && out.function_kind == FunctionKind::method) {
        const bool is_destructor = as<StructorIdentifierNode>(names.back()).IsDestructor;
        out.function_kind = is_destructor ? FunctionKind::destructor : FunctionKind::constructor;
        if (!is_destructor) out.assumptions.emplace_back("The class has no virtual base, which would add a parameter.");
    }
    out.result = signature.ReturnType != nullptr ? read_type(signature.ReturnType, out) : MangledType{"void", "void"};
    for (const Node* type : nodes_of(signature.Params)) out.params.push_back(read_type(type, out));
    out.is_variadic = signature.IsVariadic;
}

std::optional<Demangled> demangle(std::string_view symbol) {
    Demangler demangler;
    const SymbolNode* root = demangler.parse(symbol);
    if (demangler.Error || root == nullptr) return std::nullopt;
    // LLVM stops early in the list of bases that a vftable is for.
    if (!symbol.empty() && root->kind() != NodeKind::SpecialTableSymbol) return std::nullopt;
    std::uint64_t budget = max_symbol_parts;
    spend(root, budget);
    Demangled out{.declaration = root->toString()};
    out.name = root->Name != nullptr ? root->Name->toString() : out.declaration;
    if (root->kind() == NodeKind::FunctionSymbol) read_function(as<FunctionSymbolNode>(root), out);
    if (root->kind() == NodeKind::VariableSymbol) {
        read_pointer_size(as<VariableSymbolNode>(root).Type, out);
        // An array is written as a pointer without the mark, in 64-bit code too.
        if (out.pointer_size == 4) out.pointer_size.reset();
    }
    if (root->kind() == NodeKind::Md5Symbol) {
        out.kind = SymbolKind::unknown;
        out.obstacle = "the compiler replaced a very long name with its hash";
    }
    return out;
}

}  // namespace
}  // namespace convoke::microsoft_names

std::optional<convoke::Demangled> convoke::demangle_microsoft(std::string_view symbol) {
    return microsoft_names::demangle(symbol);
}
