#include <llvm/ADT/StringRef.h>
#include <llvm/Demangle/MicrosoftDemangle.h>
#include <llvm/Support/Regex.h>

#include <span>

#include "symbols/name.hpp"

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
static_assert(primitives[static_cast<std::size_t>(PrimitiveKind::Nullptr)] == "void *");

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

/// Pointers to data carry a mark in 64-bit code, also in a template's arguments. Pointers to functions never do.
bool has_wide_pointer(const Node* node) {
    if (node == nullptr) return false;
    switch (node->kind()) {
    case NodeKind::NodeArray: return std::ranges::any_of(nodes_of(&as<NodeArrayNode>(node)), has_wide_pointer);
    case NodeKind::QualifiedName:
        return std::ranges::any_of(nodes_of(as<QualifiedNameNode>(node).Components), [](const Node* part) {
            return has_wide_pointer(as<IdentifierNode>(part).TemplateParams);
        });
    case NodeKind::FunctionSymbol: return has_wide_pointer(as<FunctionSymbolNode>(node).Signature);
    case NodeKind::VariableSymbol: return has_wide_pointer(as<VariableSymbolNode>(node).Type);
    case NodeKind::TagType: return has_wide_pointer(as<TagTypeNode>(node).QualifiedName);
    case NodeKind::PointerType:
        return (as<TypeNode>(node).Quals & Q_Pointer64) != 0 || has_wide_pointer(as<PointerTypeNode>(node).Pointee);
    case NodeKind::FunctionSignature:
        return (as<TypeNode>(node).Quals & Q_Pointer64) != 0 ||
               has_wide_pointer(as<FunctionSignatureNode>(node).ReturnType) ||
               has_wide_pointer(as<FunctionSignatureNode>(node).Params);
    default: return false;
    }
}

void read_pointer_size(const TypeNode& pointer, SymbolName& out) {
    const std::uint32_t size = (pointer.Quals & Q_Pointer64) != 0 ? 8 : 4;
    if (out.pointer_size == 0) out.pointer_size = size;
    if (out.pointer_size != size)
        out.obstacle = "it has a __ptr32 or __ptr64 pointer of another size than its target's";
}

MangledType read_type(const Node* type, SymbolName& out) {
    MangledType result{type->toString()};
    if (type->kind() == NodeKind::PrimitiveType) {
        const auto index = static_cast<std::size_t>(as<PrimitiveTypeNode>(type).PrimKind);
        if (index < primitives.size()) result.builtin = primitives[index];
    } else if (type->kind() == NodeKind::PointerType) {
        const auto& pointer = as<PointerTypeNode>(type);
        if (pointer.Pointee->kind() != NodeKind::FunctionSignature) read_pointer_size(pointer, out);
        // The size of a pointer to member depends on how its class inherits.
        if (pointer.ClassParent == nullptr) result.builtin = "void *";
    } else if (type->kind() == NodeKind::TagType && as<TagTypeNode>(type).Tag == TagKind::Enum) {
        const std::string assumption = "'" + result.text + "' is an int; the name is the same for any underlying type.";
        result.builtin = "int";
        if (std::ranges::count(out.assumptions, assumption) == 0) out.assumptions.push_back(assumption);
    } else if (type->kind() == NodeKind::TagType) {
        // Vectors and Clang's own scalars are written as classes, such as `__m128` and `__clang::_Float16`.
        result.is_class = !as<TagTypeNode>(type).QualifiedName->toString().starts_with("__");
    }
    return result;
}

void read_convention(CallingConv convention, SymbolName& out) {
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

void read_function(const FunctionSymbolNode& function, SymbolName& out) {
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
        read_pointer_size(signature, out);
    }
    const bool is_structor =
        names.back()->kind() == NodeKind::StructorIdentifier && out.function_kind == FunctionKind::method;
    if (is_structor && out.pointer_size == 4 && out.convention != Convention::x86_thiscall && !signature.IsVariadic) {
        out.obstacle = "a constructor or destructor that is not thiscall is managed, C++/CX's or 32-bit Arm's";
    } else if (is_structor) {
        const bool is_destructor = as<StructorIdentifierNode>(names.back()).IsDestructor;
        out.function_kind = is_destructor ? FunctionKind::destructor : FunctionKind::constructor;
        if (!is_destructor) out.assumptions.emplace_back("The class has no virtual base, which would add a parameter.");
    } else if (signature.ReturnType == nullptr) {
        out.obstacle = "its result is declared auto, and the name omits what that is";
    }
    out.result = signature.ReturnType != nullptr ? read_type(signature.ReturnType, out) : MangledType{"void", "void"};
    for (const Node* type : nodes_of(signature.Params)) out.params.push_back(read_type(type, out));
    out.is_variadic = signature.IsVariadic;
}

/// LLVM rejects most of these, and misreads some.
void refuse_managed(llvm::StringRef symbol) {
    // `$A` to `$C` after a pointer's letters make it `^`, `%` or pinned. `$$F` and `$$H` mark a managed entry.
    static const llvm::Regex managed(R"(@.*[A-Z]\$[A-C][A-D]|@\$\$[FH][A-Z])");
    if (symbol.contains('$') && managed.match(symbol))
        throw InputError("it is a name of C++/CX or C++/CLI, whose handles and managed calls are not modelled");
}

std::optional<SymbolName> read_name(std::string_view symbol) {
    refuse_managed(symbol);
    Demangler demangler;
    const SymbolNode* root = demangler.parse(symbol);
    if (demangler.Error || root == nullptr) return std::nullopt;
    // LLVM stops early in the list of bases that a vftable is for.
    if (!symbol.empty() && root->kind() != NodeKind::SpecialTableSymbol) return std::nullopt;
    std::uint64_t budget = max_symbol_parts;
    spend(root, budget);
    SymbolName out{.scheme = Scheme::microsoft, .kind = SymbolKind::data, .declaration = root->toString()};
    out.name = root->Name != nullptr ? root->Name->toString() : out.declaration;
    if (root->kind() == NodeKind::FunctionSymbol) read_function(as<FunctionSymbolNode>(root), out);
    if (out.pointer_size == 0 && (has_wide_pointer(root) || has_wide_pointer(root->Name))) out.pointer_size = 8;
    if (root->kind() == NodeKind::Md5Symbol) {
        out.kind = SymbolKind::unknown;
        out.obstacle = "the compiler replaced a very long name with its hash";
    }
    return out;
}

}  // namespace
}  // namespace convoke::microsoft_names

std::optional<convoke::SymbolName> convoke::demangle_microsoft(std::string_view symbol) {
    return microsoft_names::read_name(symbol);
}
