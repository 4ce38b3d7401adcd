// How the runtime converts each kind of value. The rules are those of CoreCLR's mlinfo.cpp.

#include <fmt/format.h>

#include "import/dotnet/marshaller.hpp"

namespace convoke::dotnet {
namespace {

using fmt::format;

[[noreturn]] void refuse(const ManagedType& type, const MarshalAs& marshal) {
    throw Unknown(format("runtimes differ on how they marshal '{}{}' here, or refuse it", spell(marshal), spell(type)));
}

/// The bytes of a number that `MarshalAs` names, or 0.
std::uint32_t size_of(NativeType native, const Target& target) {
    using enum NativeType;
    if (native >= i1 && native <= u8) return 1U << (static_cast<int>(native) - static_cast<int>(i1)) / 2;
    if (native == native_int || native == native_uint) return target.pointer_size();
    return native == r8 ? 8 : native == r4 || native == error ? 4 : 0;
}

bool is_handle(std::string_view name) {
    return name.starts_with("Microsoft.Win32.SafeHandles.") || name == "System.Runtime.InteropServices.SafeHandle" ||
           name == "System.Runtime.InteropServices.SafeBuffer" ||
           name == "System.Runtime.InteropServices.CriticalHandle";
}

}  // namespace

const Type* Marshaller::keep(Type type, TypeOrigin origin) {
    if (!measure(type)) throw Unknown(format("'{}' is past the limits of nesting or of members", origin.spelling));
    type.origin = &storage_.origins.emplace_back(std::move(origin));
    return &storage_.types.emplace_back(type);
}

const Type* Marshaller::number(Kind kind, std::uint32_t size, std::string spelling, std::vector<Enumerator> values) {
    const bool aligns_to_four = target_.architecture == Architecture::x86_32 && target_.system != System::windows;
    const FloatFormat width = size == 4 ? FloatFormat::binary32 : FloatFormat::binary64;
    return keep(scalar_type(kind, size, aligns_to_four ? std::min(size, 4U) : size,
                            kind == Kind::floating ? width : FloatFormat::none),
                {.spelling = std::move(spelling), .enumerators = std::move(values)});
}

const Type* Marshaller::array_of(const Type* element, std::uint64_t count) {
    const std::string spelling = format("{}[{}]", element->origin->spelling, count);
    if (count * element->size > limits::bytes) {
        throw Unknown(format("'{}' is past the limit of {} bytes", spelling, limits::bytes));
    }
    Type array = scalar_type(Kind::array, static_cast<std::uint32_t>(count * element->size), element->align);
    array.count = static_cast<std::uint32_t>(count);
    array.element = element;
    return keep(array, {.spelling = spelling});
}

const Type* Marshaller::pointer(std::string spelling, Referent referent, std::function<void(TypeOrigin&)> follow) {
    const Type* type = number(Kind::pointer, target_.pointer_size(), std::move(spelling));
    TypeOrigin& origin = storage_.origins.back();
    origin.referent = referent;
    if (follow) pending_.emplace_back([&origin, follow = std::move(follow)] { follow(origin); });
    return type;
}

void Marshaller::finish() {
    for (; !pending_.empty(); pending_.pop_front()) {
        try {
            pending_.front()();
        } catch (const Unknown&) {
            // The pointer travels all the same, and leads to nothing that is known.
            continue;
        }
    }
}

const Type* Marshaller::convert(const ManagedType& type, MarshalAs marshal, Rules rules, Use use) {
    using enum Element;
    if (std::ranges::count(type.modifiers, "System.Runtime.CompilerServices.IsCopyConstructed") != 0) {
        throw Unknown("C++/CLI passes an object with a copy constructor");
    }
    if (rules.is_raw) marshal = {};
    switch (type.element) {
    case void_type:
        if (use != Use::argument) throw Unknown("a value has the type void");
        return keep({}, {.spelling = "void"});
    case pointer:
        return this->pointer(spell(type), {}, [this, type](TypeOrigin& origin) {
            origin.pointee = convert(type.parts[0], {}, {.is_raw = true}, Use::element);
        });
    case function_pointer: return this->function_pointer(type, rules);
    case value_type:
        if (marshal.type == NativeType::lpstruct && type.full_name() == "System.Guid" && use == Use::argument) {
            return this->pointer("Guid", Referent::one, [=, this](TypeOrigin& origin) {
                origin.pointee = this->value_type(type, rules, use);
            });
        }
        if (const Type* value = this->value_type(type, rules, use);
            marshal.type == NativeType::unstated || marshal.type == NativeType::structure ||
            (value->is_integer() && size_of(marshal.type, target_) == value->size)) {
            return value;
        }
        refuse(type, marshal);
    case type_parameter:
    case method_parameter:
    case typed_reference: refuse(type, marshal);
    default: break;
    }
    if (type.element < string || type.element == native_int || type.element == native_uint) {
        return primitive(type, marshal.type, rules);
    }
    if (rules.is_raw) throw Unknown(format("'{}' needs the runtime's marshalling, which is off here", spell(type)));
    if (type.element == by_reference) {
        if (use != Use::argument) refuse(type, marshal);
        // Visual Basic's `ByVal s As String` is a reference in the metadata alone.
        if (marshal.type == NativeType::vb_string) return text(type.parts[0], {}, rules, use);
        return this->pointer(spell(type), Referent::one, [=, this](TypeOrigin& origin) {
            const Type* value = convert(type.parts[0], marshal, rules, use);
            origin.pointee = value->size != 0 ? value : nullptr;
        });
    }
    if (marshal.type == NativeType::custom && use == Use::argument) return this->pointer(spell(type));
    if (type.element == vector || type.element == array) return this->array(type, marshal, rules, use);
    const bool is_text =
        type.element == string || (type.element == class_type && type.full_name() == "System.Text.StringBuilder");
    return is_text ? text(type, marshal, rules, use) : this->object(type, marshal, rules, use);
}

const Type* Marshaller::primitive(const ManagedType& type, NativeType native, Rules rules) {
    using enum Element;
    const std::uint32_t asked = size_of(native, target_);
    if (type.element == boolean) {
        if (rules.is_raw || asked == 1) return number(Kind::boolean, 1, "bool");
        if (native == NativeType::variant_bool && target_.system == System::windows) {
            return number(Kind::signed_integer, 2, "bool", {{"false", 0}, {"true", -1}});
        }
        // By default it is Win32's BOOL, on every platform.
        if (native != NativeType::unstated && native != NativeType::boolean) refuse(type, {native});
        return number(Kind::signed_integer, 4, "bool", {{"false", 0}, {"true", 1}});
    }
    if (type.element == character) {
        if (native != NativeType::unstated && asked != 1 && asked != 2) refuse(type, {native});
        return number(Kind::unsigned_integer, asked != 0 ? asked : rules.is_raw || rules.is_wide ? 2 : 1, "char");
    }

    const int rank = static_cast<int>(type.element) - static_cast<int>(i1);
    const bool is_float = type.element == r4 || type.element == r8;
    const bool is_native = type.element == native_int || type.element == native_uint;
    const std::uint32_t size = is_native ? target_.pointer_size() : is_float ? 4U << rank % 2 : 1U << rank / 2;
    if (native != NativeType::unstated && asked != size) refuse(type, {native});
    if (is_native) return this->pointer(spell(type));
    // Each signed type has an even number, and its unsigned twin the next.
    const Kind kind = is_float ? Kind::floating : rank % 2 == 0 ? Kind::signed_integer : Kind::unsigned_integer;
    return number(kind, size, spell(type));
}

const Type* Marshaller::text(const ManagedType& type, MarshalAs marshal, Rules rules, Use use) {
    using enum NativeType;
    const auto unit = [this](bool is_wide) { return number(Kind::unsigned_integer, is_wide ? 2 : 1, "char"); };
    const auto leading_to = [&](bool is_wide) {
        return pointer(spell(type), Referent::text, [=](TypeOrigin& origin) { origin.pointee = unit(is_wide); });
    };
    switch (marshal.type) {
    case unstated: return leading_to(rules.is_wide);
    case lpstr:
    case ansi_bstr:
    case utf8_string: return leading_to(false);
    case lpwstr:
    case bstr: return leading_to(true);
    // Off Windows, Mono takes these for narrow text and CoreCLR for wide.
    case lptstr:
    case tbstr: return target_.system == System::windows ? leading_to(true) : pointer(spell(type));
    case fixed_string:
        if (use == Use::field) return array_of(unit(rules.is_wide), marshal.count);
        [[fallthrough]];
    default: refuse(type, marshal);
    }
}

const Type* Marshaller::array(const ManagedType& type, MarshalAs marshal, Rules rules, Use use) {
    const auto element = [=, this] {
        const Type* stated = convert(type.parts[0], {marshal.element}, rules, Use::element);
        // Mono lays the array out without regard to ArraySubType.
        if (may_be_mono(rules) && convert(type.parts[0], {}, rules, Use::element)->size != stated->size)
            refuse(type, marshal);
        return stated;
    };
    if (marshal.type == NativeType::fixed_array && use == Use::field) return array_of(element(), marshal.count);
    if (marshal.type == NativeType::safe_array || (marshal.type == NativeType::unstated && use == Use::field)) {
        return pointer(spell(type));
    }
    if (use != Use::argument || (marshal.type != NativeType::unstated && marshal.type != NativeType::lparray)) {
        refuse(type, marshal);
    }
    return pointer(spell(type), Referent::array, [=](TypeOrigin& origin) { origin.pointee = element(); });
}

Marshaller::ClassKind Marshaller::classify(const ManagedType& type) {
    Definition current{type.module, type.token};
    bool has_layout = true;
    for (std::uint32_t depth = 0; depth < limits::nesting && current.type.table != Table::type_spec; ++depth) {
        const std::string name = current.module->full_name(current.type);
        if (is_handle(name)) return ClassKind::handle;
        if (name == "System.MulticastDelegate" || name == "System.Delegate") {
            return depth == 0 ? ClassKind::opaque : ClassKind::delegate;
        }
        if (name == "System.Object") return has_layout ? ClassKind::layout : ClassKind::opaque;
        current = references_.resolve(*current.module, current.type);
        if (!current) return name == "System.Action" ? ClassKind::opaque : ClassKind::unknown;
        const Tables& tables = current.module->tables();
        has_layout = has_layout && layout_kind(tables.number(current.type, column::type_def::flags)) != 0;
        current.type = tables.link(current.type, column::type_def::extends);
        if (!current.type) return ClassKind::opaque;
    }
    return ClassKind::unknown;
}

const Type* Marshaller::object(const ManagedType& type, MarshalAs marshal, Rules rules, Use use) {
    using enum NativeType;
    if (marshal.type == iunknown || marshal.type == idispatch || marshal.type == interface || marshal.type == as_any) {
        return pointer(spell(type));
    }
    if (type.element == Element::object) {
        if (marshal.type == unstated && use == Use::field) return pointer("object");
        throw Unknown("'object' travels as a COM VARIANT");
    }
    switch (classify(type)) {
    case ClassKind::delegate: return delegate(type);
    case ClassKind::layout:
        if (use == Use::field) return defined_type(type, rules.is_raw);
        if (use == Use::element) refuse(type, marshal);
        return pointer(spell(type), Referent::one,
                       [this, type](TypeOrigin& origin) { origin.pointee = defined_type(type, false); });
    case ClassKind::unknown:
        // As an argument every class is a pointer. As a field, one with a layout lies inline.
        if (use != Use::argument && marshal.type != function_pointer) return defined_type(type, rules.is_raw);
        return pointer(spell(type), Referent::one);
    default: return pointer(spell(type));
    }
}

/// Knows the types that the runtime treats specially, and those that bindings often take from the framework.
const Type* Marshaller::value_type(const ManagedType& type, Rules rules, Use use) {
    using enum Kind;
    const std::string full = type.full_name();
    if (!full.starts_with("System.")) return defined_type(type, rules.is_raw);
    const std::string name = spell(type);
    const auto is = [&](auto... names) { return ((full == names) || ...); };
    const auto is_interop = [&](auto... names) {
        return full == "System.Runtime.InteropServices." + name && ((name == names) || ...);
    };
    const auto repeated = [&](Kind kind, std::size_t count) {
        return plain_record(name, std::vector(count, number(kind, 4, kind == floating ? "float" : "int")));
    };

    const std::uint32_t word = target_.pointer_size();
    if (is_interop("CLong", "CULong")) {
        return number(name == "CLong" ? signed_integer : unsigned_integer, target_.system == System::windows ? 4 : word,
                      name);
    }
    if (is_interop("NFloat")) return number(floating, word, name);
    if (is_interop("GCHandle")) return plain_record(name, std::array{this->pointer("IntPtr")});
    if (is_interop("HandleRef", "ArrayWithOffset") && use == Use::argument && !rules.is_raw) return this->pointer(name);
    if (is("System.DateTime") && !rules.is_raw) return number(floating, 8, name);
    if (is("System.Guid")) {
        const Type* half = number(unsigned_integer, 2, "ushort");
        return plain_record(name, std::array{number(unsigned_integer, 4, "uint"), half, half,
                                             array_of(number(unsigned_integer, 1, "byte"), 8)});
    }
    if (is("System.Runtime.InteropServices.ComTypes.FILETIME", "System.Drawing.Point", "System.Drawing.Size")) {
        return repeated(signed_integer, 2);
    }
    if (is("System.Drawing.Rectangle")) return repeated(signed_integer, 4);
    if (is("System.Drawing.PointF", "System.Drawing.SizeF", "System.Numerics.Vector2")) return repeated(floating, 2);
    if (is("System.Numerics.Vector3")) return repeated(floating, 3);
    if (is("System.Drawing.RectangleF", "System.Numerics.Vector4", "System.Numerics.Quaternion")) {
        return repeated(floating, 4);
    }
    // Their fields do not tell how they travel.
    if (is("System.Decimal", "System.DateTime", "System.Half", "System.Int128", "System.UInt128", "System.ArgIterator",
           "System.Drawing.Color", "System.Numerics.Vector`1") ||
        full.starts_with("System.Runtime.Intrinsics.") || is_interop("HandleRef", "ArrayWithOffset")) {
        throw Unknown(format("Convoke has no rule for marshalling '{}' here", full));
    }
    return defined_type(type, rules.is_raw);
}

}  // namespace convoke::dotnet
