#include "import/dotnet/signatures.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "import/dotnet/csharp.hpp"
#include "model/limits.hpp"

namespace convoke::dotnet {
namespace {

constexpr std::uint8_t field_marker = 0x06;
constexpr std::uint8_t generic_flag = 0x10;
constexpr std::uint8_t call_kind_mask = 0x0f;
constexpr std::uint32_t max_depth = 64;

class Decoder {
public:
    Decoder(const Module& module, std::string_view blob, std::span<const ManagedType> arguments)
        : module_(module), blob_(blob), arguments_(arguments) {}

    ManagedType field() {
        if (blob_.u8() != field_marker) throw Malformed("a field's signature is of another kind");
        return type(0);
    }

    ManagedType method(std::uint32_t depth) {
        const std::uint8_t first = blob_.u8();
        if ((first & generic_flag) != 0) blob_.compressed();
        ManagedType method{.element = Element::function_pointer,
                           .call_kind = static_cast<CallKind>(first & call_kind_mask)};
        const std::uint32_t count = blob_.compressed();
        if (count >= limits::parameters) {
            throw Unknown(fmt::format("{} parameters are past the limit of {}", count, limits::parameters));
        }
        add_parts(method, count + 1, depth);
        return method;
    }

private:
    /// Generic arguments can double a type at each level, so every node counts against one budget.
    void spend(std::uint32_t depth) {
        if (depth > max_depth || ++nodes_ > 4 * limits::parameters) throw Unknown("a type is nested too deeply");
    }

    void spend(const ManagedType& copied, std::uint32_t depth) {
        spend(depth);
        for (const ManagedType& part : copied.parts) spend(part, depth + 1);
    }

    void add_parts(ManagedType& whole, std::uint32_t count, std::uint32_t depth) {
        for (; count > 0; --count) whole.parts.push_back(type(depth + 1));
    }

    void skip_array_shape() {
        blob_.compressed();
        for (int list = 0; list < 2; ++list) {
            for (std::uint32_t count = blob_.compressed(); count > 0; --count) blob_.compressed();
        }
    }

    ManagedType type(std::uint32_t depth) {
        using enum Element;
        spend(depth);
        ManagedType result{.element = static_cast<Element>(blob_.u8())};
        switch (result.element) {
        case required_modifier:
        case optional_modifier: {
            const Token modifier = type_token(blob_.compressed());
            result = type(depth + 1);
            if (modifier.table != Table::type_spec) result.modifiers.push_back(module_.full_name(modifier));
            break;
        }
        case value_type:
        case class_type:
            result.module = &module_;
            result.token = type_token(blob_.compressed());
            break;
        case generic_instance:
            result = type(depth + 1);
            if (result.module == nullptr) throw Malformed("a generic instance is of no class");
            add_parts(result, blob_.compressed(), depth);
            break;
        case pointer:
        case by_reference:
        case vector:
        case array:
            add_parts(result, 1, depth);
            if (result.element == array) skip_array_shape();
            break;
        case function_pointer: return method(depth);
        case type_parameter:
        case method_parameter:
            if (const std::uint32_t index = blob_.compressed(); index < arguments_.size()) {
                spend(arguments_[index], depth);
                return arguments_[index];
            }
            break;
        case typed_reference:
        case native_int:
        case native_uint:
        case object: break;
        default:
            if (result.element < void_type || result.element > string) throw Malformed("a signature has a bad type");
        }
        return result;
    }

    const Module& module_;
    Cursor blob_;
    std::span<const ManagedType> arguments_;
    std::uint32_t nodes_ = 0;
};

std::string spell_all(std::span<const ManagedType> types) {
    std::vector<std::string> names;
    for (const ManagedType& type : types) names.push_back(spell(type));
    return fmt::format("{}", fmt::join(names, ", "));
}

std::string spell_function_pointer(const ManagedType& type) {
    const auto kind = static_cast<std::size_t>(type.call_kind);
    std::string keywords = kind == 0 ? "" : " unmanaged";
    if (kind != 0 && kind < numbered_conventions.size())
        keywords += "[" + modifier_of(numbered_conventions[kind]) + "]";
    const std::string parameters = spell_all(std::span(type.parts).subspan(1));
    return fmt::format("delegate*{}<{}{}{}>", keywords, parameters, parameters.empty() ? "" : ", ",
                       spell(type.parts[0]));
}

}  // namespace

ManagedType field_type(const Module& module, Token field, std::span<const ManagedType> arguments) {
    return Decoder(module, module.tables().blob(field, column::field::signature), arguments).field();
}

ManagedType method_type(const Module& module, Token method) {
    return Decoder(module, module.tables().blob(method, column::method_def::signature), {}).method(0);
}

std::string spell(const ManagedType& type) {
    using enum Element;
    constexpr auto keywords =
        std::to_array<std::string_view>({"", "void", "bool", "char", "sbyte", "byte", "short", "ushort", "int", "uint",
                                         "long", "ulong", "float", "double", "string"});
    switch (type.element) {
    case pointer: return spell(type.parts[0]) + "*";
    case by_reference: return "ref " + spell(type.parts[0]);
    case vector: return spell(type.parts[0]) + "[]";
    case array: return spell(type.parts[0]) + "[,]";
    case function_pointer: return spell_function_pointer(type);
    case native_int: return "IntPtr";
    case native_uint: return "UIntPtr";
    case object: return "object";
    case typed_reference: return "TypedReference";
    case type_parameter:
    case method_parameter: return "T";
    case value_type:
    case class_type: {
        const std::string full = type.full_name();
        const std::string name = full.substr(full.rfind('.') + 1);
        return type.parts.empty() ? name : fmt::format("{}<{}>", name.substr(0, name.find('`')), spell_all(type.parts));
    }
    default: return std::string(keywords.at(static_cast<std::size_t>(type.element)));
    }
}

}  // namespace convoke::dotnet
