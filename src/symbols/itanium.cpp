#include <llvm/ADT/DenseMap.h>
#include <llvm/Demangle/ItaniumDemangle.h>
#include <llvm/Support/Allocator.h>

#include "symbols/name.hpp"

namespace convoke::itanium_names {
namespace {

using namespace llvm::itanium_demangle;

/// Holds the parser's nodes, and counts how many each one prints.
class Arena {
public:
    void reset() { memory_.Reset(); }
    void* allocateNodeArray(std::size_t count) { return memory_.Allocate(count * sizeof(Node*), alignof(Node*)); }

    template <typename T, typename... Arguments>
    T* makeNode(Arguments&&... arguments) {
        const std::uint64_t weight = (std::uint64_t{1} + ... + weight_of(arguments));
        T* node = new (memory_.Allocate<T>()) T(std::forward<Arguments>(arguments)...);
        weights_[node] = std::min(weight, max_symbol_parts);
        return node;
    }

    template <typename Part>
    [[nodiscard]] std::uint64_t weight_of(const Part& part) const {
        std::uint64_t weight = 0;
        if constexpr (std::is_convertible_v<Part, const Node*>) {
            weight = weights_.lookup(part);
        } else if constexpr (std::is_same_v<Part, NodeArray>) {
            for (const Node* node : part) weight += weights_.lookup(node);
        }
        return weight;
    }

private:
    llvm::BumpPtrAllocator memory_;
    llvm::DenseMap<const Node*, std::uint64_t> weights_;
};

/// Prints nodes. Inside a pack expansion it knows which element is meant.
class Printer {
public:
    Printer() = default;
    Printer(const Printer&) = delete;
    Printer& operator=(const Printer&) = delete;
    ~Printer() { std::free(buffer.getBuffer()); }

    std::string print(const Node& node) {
        buffer.setCurrentPosition(0);
        node.print(buffer);
        return std::string(std::string_view(buffer));
    }

    OutputBuffer buffer;
};

std::string text_of(const Node& node) { return Printer().print(node); }

template <typename T>
const T& as(const Node* node) {
    return *static_cast<const T*>(node);
}

std::string builtin_of(const Node* type, Printer& printer) {
    type = type->getSyntaxNode(printer.buffer);
    switch (type->getKind()) {
    case Node::KPointerType:
    case Node::KReferenceType: return "void *";
    case Node::KQualType: return builtin_of(as<QualType>(type).getChild(), printer);
    case Node::KPointerToMemberType: {
        bool is_method = false;
        as<PointerToMemberType>(type).match(
            [&](const Node*, const Node* member) { is_method = member->hasFunction(printer.buffer); });
        return is_method ? "method_pointer" : "member_pointer";
    }
    case Node::KPostfixQualifiedType: {
        const std::string text = printer.print(*type);
        return text.ends_with(" complex") ? "_Complex " + text.substr(0, text.rfind(' ')) : "";
    }
    case Node::KNameType: {
        const std::string_view name = as<NameType>(type).getName();
        if (name == "std::nullptr_t") return "void *";
        if (name == "char8_t") return "unsigned char";
        // The compiler's own types have keywords for names. Any other such name is a class or an enum.
        const bool is_keyword =
            name.starts_with("char") || name == "wchar_t" || !(name.ends_with("_t") || name.ends_with("_pointer"));
        return is_keyword ? std::string(name) : "";
    }
    default: return {};
    }
}

MangledType type_of(const Node* type, Printer& printer) { return {printer.print(*type), builtin_of(type, printer)}; }

void add_parameter(const Node* type, SymbolName& out) {
    Printer printer;
    if (type->getKind() != Node::KParameterPackExpansion) {
        MangledType parameter = type_of(type, printer);
        out.is_variadic = parameter.text == "...";
        if (!out.is_variadic) out.params.push_back(std::move(parameter));
        return;
    }
    const Node* pattern = as<ParameterPackExpansion>(type).getChild();
    const std::string first = printer.print(*pattern);
    if (printer.buffer.CurrentPackMax == std::numeric_limits<unsigned>::max())
        return out.params.push_back({first + "..."});
    for (unsigned index = 0; index < printer.buffer.CurrentPackMax; ++index) {
        printer.buffer.CurrentPackIndex = index;
        out.params.push_back(type_of(pattern, printer));
    }
}

/// A function's own name, and the class or namespace around it.
struct ScopedName {
    const Node* scope = nullptr;
    const Node* name;
};

ScopedName split(const Node* name, const Node* scope = nullptr) {
    switch (name->getKind()) {
    case Node::KNameWithTemplateArgs: return split(as<NameWithTemplateArgs>(name).Name, scope);
    case Node::KAbiTagAttr: return split(as<AbiTagAttr>(name).Base, scope);
    case Node::KModuleEntity: return split(as<ModuleEntity>(name).Name, scope);
    case Node::KLocalName: return split(as<LocalName>(name).Entity, scope);
    case Node::KNestedName: return split(as<NestedName>(name).Name, as<NestedName>(name).Qual);
    default: return {scope, name};
    }
}

void read_kind(const FunctionEncoding& function, SymbolName& out) {
    const auto [scope, name] = split(function.getName());
    if (scope == nullptr) return;
    out.scope = text_of(*scope);
    if (name->getKind() == Node::KCtorDtorName) {
        as<CtorDtorName>(name).match([&](const Node*, bool is_destructor, int variant) {
            out.function_kind = is_destructor ? FunctionKind::destructor : FunctionKind::constructor;
            if (variant == 2)
                out.assumptions.emplace_back("The class has no virtual base, which would add a parameter.");
            if (variant > 2) out.obstacle = "the compiler made this variant for its own use";
            // The deleting destructor returns nothing, where the others may return `this`.
            if (variant == 0) out.function_kind = FunctionKind::method;
        });
        out.result = {"void", "void"};
        return;
    }
    const std::string own = text_of(*name);
    const bool allocates = own.starts_with("operator new") || own.starts_with("operator delete");
    if (out.scope == "std" || out.scope == "std::__1" || out.scope == "std::__cxx11" ||
        out.scope.ends_with("(anonymous namespace)") || allocates) {
        return;
    }
    out.function_kind = FunctionKind::method;
    out.is_kind_known = function.getCVQuals() != QualNone || function.getRefQual() != FrefQualNone ||
                        name->getKind() == Node::KConversionOperatorType || own == "operator=" || own == "operator->";
    if (name->getKind() == Node::KConversionOperatorType) {
        Printer printer;
        as<ConversionOperatorType>(name).match([&](const Node* type) { out.result = type_of(type, printer); });
    }
}

void read_function(const FunctionEncoding& function, SymbolName& out) {
    out.kind = SymbolKind::function;
    out.name = text_of(*function.getName());
    read_kind(function, out);
    Printer printer;
    if (function.getReturnType() != nullptr) out.result = type_of(function.getReturnType(), printer);
    if (out.result && (out.result->text == "auto" || out.result->text.starts_with("decltype"))) out.result.reset();
    for (const Node* type : function.getParams()) add_parameter(type, out);
}

void read_node(const Node* node, SymbolName& out) {
    if (node->getKind() == Node::KFunctionEncoding) return read_function(as<FunctionEncoding>(node), out);
    if (node->getKind() == Node::KDotSuffix) {
        as<DotSuffix>(node).match([&](const Node* original, std::string_view) { read_node(original, out); });
        out.obstacle = "the compiler made this clone for its own use, and may have changed its parameters";
    } else if (node->getKind() == Node::KSpecialName) {
        as<SpecialName>(node).match([&](std::string_view what, const Node* subject) {
            if (what.find("thunk") != std::string_view::npos) {
                read_node(subject, out);
                out.is_kind_known = true;
            } else if (what.find("routine") != std::string_view::npos || what.starts_with("invocation") ||
                       what.starts_with("initializer")) {
                out.kind = SymbolKind::function;
                out.obstacle = "the compiler made this function for its own use";
            }
        });
    }
}

std::optional<SymbolName> read_name(std::string_view symbol) {
    if (scheme_of(symbol) != Scheme::itanium) return std::nullopt;
    symbol.remove_prefix(symbol.find("_Z"));
    symbol = symbol.substr(0, symbol.find('@'));
    // LLVM 19 does not know the clones that GCC makes for transactional memory.
    if (symbol.starts_with("_ZGTt")) {
        std::optional<SymbolName> clone =
            symbol.substr(5).starts_with("GT") ? std::nullopt : read_name("_Z" + std::string(symbol.substr(5)));
        if (clone) clone->declaration.insert(0, "transaction clone for ");
        if (clone) clone->obstacle = "the compiler made this clone for its own use";
        return clone;
    }
    ManglingParser<Arena> parser(symbol.begin(), symbol.end());
    const Node* root = parser.parse();
    if (root == nullptr) return std::nullopt;
    if (parser.ASTAllocator.weight_of(root) >= max_symbol_parts) refuse_expansion();
    SymbolName out{.scheme = Scheme::itanium, .kind = SymbolKind::data, .declaration = text_of(*root)};
    out.name = out.declaration;
    read_node(root, out);
    return out;
}

}  // namespace
}  // namespace convoke::itanium_names

std::optional<convoke::SymbolName> convoke::demangle_itanium(std::string_view symbol) {
    return itanium_names::read_name(symbol);
}
