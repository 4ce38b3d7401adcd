// Signatures and conventions, of imports, delegates and function pointers alike.

#include <fmt/format.h>

#include "import/dotnet/marshaller.hpp"

namespace convoke::dotnet {
namespace {

constexpr std::uint32_t out_flag = 2;

bool contains_float(const Type& type) {
    if (type.element != nullptr) return contains_float(*type.element);
    return type.kind == Kind::floating ||
           std::ranges::any_of(type.fields, [](const Field& field) { return contains_float(*field.type); });
}

/// Whether bytes that no field covers could decide between integer and float registers.
bool has_telling_gap(const Type& type) {
    constexpr std::uint32_t largest_in_registers = 64;
    if (!type.is_record() || type.size > largest_in_registers) return false;
    return type.fields.empty() ||
           (contains_float(type) && std::ranges::any_of(type.fields, [](const Field& field) {
                return (field.name != nullptr && field.type->origin->spelling.starts_with("byte[") &&
                        std::string_view(field.name) == "padding") ||
                       has_telling_gap(*field.type);
            }));
}

Token invoke_method(Definition delegate) {
    const Tables& tables = delegate.module->tables();
    for (const Token method : tables.list(delegate.type, column::type_def::methods)) {
        if (tables.string(method, column::method_def::name) == "Invoke") return method;
    }
    throw Unknown("a delegate has no Invoke method");
}

}  // namespace

void apply_modifiers(CallStyle& style, std::span<const std::string> names) {
    constexpr std::string_view prefix = "System.Runtime.CompilerServices.CallConv";
    for (std::string_view name : names) {
        if (!name.starts_with(prefix)) continue;
        // An attribute gives the class's assembly after a comma.
        name = name.substr(0, name.find(',')).substr(prefix.size());
        const auto* found = std::ranges::find(numbered_conventions, name, modifier_of);
        if (found != numbered_conventions.end()) {
            style.convention = *found;
        } else if (name == "MemberFunction") {
            style.is_member = true;
        } else if (name != "SuppressGCTransition") {
            throw Unknown(fmt::format("Convoke does not model the convention '{}'", name));
        }
    }
}

std::vector<Slot> slots_of(const Module& module, Token method) {
    const Tables& tables = module.tables();
    std::vector<Slot> slots;
    for (ManagedType& type : method_type(module, method).parts) {
        std::string text = spell(type);
        slots.push_back({.type = std::move(type), .text = std::move(text)});
    }
    for (const Token row : tables.list(method, column::method_def::params)) {
        const std::uint32_t place = tables.number(row, column::param::sequence);
        if (place >= slots.size()) throw Malformed("a method has more parameters than its signature");
        Slot& slot = slots[place];
        slot.marshal = marshal_as(module, row);
        slot.name = tables.string(row, column::param::name);
        slot.text = spell(slot.type);
        const std::uint32_t direction = tables.number(row, column::param::flags) & 3;
        if (direction == out_flag && slot.type.element == Element::by_reference) {
            slot.text.replace(0, 3, "out");
        } else if (direction >= out_flag) {
            slot.text.insert(0, direction == out_flag ? "[Out] " : "[In, Out] ");
        }
        slot.text.insert(0, spell(slot.marshal));
    }
    return slots;
}

void Marshaller::set_convention(Signature& signature, const NativeCall& call) const {
    using enum Convention;
    const Convention stated = call.style.convention;
    const bool is_windows = target_.system == System::windows;
    if (stated == x86_fastcall) throw Unknown("most .NET runtimes refuse CallingConvention.FastCall");
    if (stated == x86_thiscall || call.style.is_member) {
        if (signature.params.empty()) throw Unknown("a member function lacks its object");
        if (is_windows && call.rules.is_for_framework && signature.result->is_record()) {
            throw Unknown(".NET Framework and later runtimes differ on how a ThisCall returns a struct");
        }
        signature.kind = FunctionKind::method;
    }
    if (target_.architecture != Architecture::x86_32) return;
    if (stated == x86_thiscall && !is_windows)
        throw Unknown("runtimes differ on ThisCall on 32-bit x86 outside Windows");
    signature.convention = stated != unspecified ? stated : is_windows ? x86_stdcall : x86_cdecl;
}

void Marshaller::declare(Declaration& function, const NativeCall& call, std::span<const Slot> written) {
    const std::span<const Slot> shown = written.empty() ? call.slots : written;
    function.target = target_;
    // .NET has no narrower integer on its evaluation stack.
    function.widens_integers = true;
    function.result_type = shown[0].text;
    for (const Slot& slot : shown.subspan(1)) function.params.push_back({slot.name, slot.text});

    std::vector<const Type*>& types = storage_.parameters.emplace_back();
    std::uint64_t bytes = 0;
    for (std::size_t index = 0; index < call.slots.size(); ++index) {
        const Slot& slot = call.slots[index];
        const Type* type = convert(slot.type, slot.marshal, call.rules, Use::argument);
        if (index != 0 && type->size == 0) throw Malformed("a parameter has the type void");
        if (has_telling_gap(*type)) {
            throw Unknown(
                fmt::format("runtimes differ on how they pass '{}', which has bytes without a field", slot.text));
        }
        bytes += type->size;
        types.push_back(written.empty() ? type : as_written(type, written[index]));
    }
    if (bytes > limits::bytes)
        throw Unknown(fmt::format("the arguments are past the limit of {} bytes", limits::bytes));
    Signature signature{.result = types[0], .params = std::span(types).subspan(1)};
    signature.named_count = static_cast<std::uint32_t>(signature.params.size());
    signature.is_variadic = call.style.is_variadic;
    set_convention(signature, call);
    function.signature = signature;
}

/// Generated code passes bare pointers and integers. What the user wrote says what they stand for.
const Type* Marshaller::as_written(const Type* native, const Slot& written) {
    using enum Element;
    const ManagedType& type = written.type;
    if (type.element == boolean && native->is_integer() && native->size != 2) {
        return primitive(type, native->size == 1 ? NativeType::u1 : NativeType::boolean, {});
    }
    if (type.element == class_type && native->size == target_.pointer_size() && classify(type) == ClassKind::delegate) {
        return delegate(type);
    }
    const bool is_span = type.element == value_type && type.full_name().ends_with("Span`1");
    const Referent referent = type.element == string              ? Referent::text
                              : type.element == by_reference      ? Referent::one
                              : type.element == vector || is_span ? Referent::array
                                                                  : Referent::unstated;
    if (native->kind != Kind::pointer || referent == Referent::unstated) return native;
    // This runs after the bare pointer's own turn.
    return this->pointer(spell(type), referent,
                         [native](TypeOrigin& origin) { origin.pointee = native->origin->pointee; });
}

const Declaration* Marshaller::callback(const ManagedType& type, const NativeCall& call) {
    Declaration& function = storage_.callbacks.emplace_back(Declaration{.name = spell(type)});
    declare(function, call);
    function.declaration = write_declaration(callback_syntax(function, call.style));
    return &function;
}

const Type* Marshaller::delegate(const ManagedType& type) {
    auto& known = known_["delegate " + identity_of(type)];
    if (std::get<const Type*>(known) != nullptr) return std::get<const Type*>(known);
    known = pointer(spell(type), {}, [this, type](TypeOrigin& origin) {
        const Definition definition = references_.resolve(*type.module, type.token);
        if (!definition || !type.parts.empty()) return;
        const Module& module = *definition.module;
        NativeCall call{slots_of(module, invoke_method(definition)), rules_of(module, CharSet::unstated)};
        if (auto attribute = module.attribute(definition.type, "UnmanagedFunctionPointerAttribute")) {
            call.style.convention = convention_numbered(attribute->u32());
            call.rules.is_wide = is_wide(static_cast<CharSet>(named_arguments(*attribute)["CharSet"].number));
        }
        origin.callback = callback(type, call);
    });
    return std::get<const Type*>(known);
}

const Type* Marshaller::function_pointer(const ManagedType& type, Rules rules) {
    return pointer(spell(type), {}, [=, this](TypeOrigin& origin) {
        if (type.call_kind == CallKind::managed || type.call_kind == CallKind::vararg) return;
        NativeCall call{.rules = {rules.is_raw}};
        if (type.call_kind <= CallKind::fastcall)
            call.style.convention = numbered_conventions.at(static_cast<std::size_t>(type.call_kind));
        apply_modifiers(call.style, type.parts[0].modifiers);
        for (const ManagedType& part : type.parts) call.slots.push_back({.type = part, .text = spell(part)});
        origin.callback = callback(type, call);
    });
}

}  // namespace convoke::dotnet
