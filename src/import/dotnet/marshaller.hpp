#pragma once

#include <deque>
#include <functional>
#include <variant>

#include "declaration/declaration.hpp"
#include "import/dotnet/attributes.hpp"
#include "import/dotnet/csharp.hpp"
#include "import/dotnet/signatures.hpp"

namespace convoke::dotnet {

/// What holds for all the values of one signature, or all the fields of one struct.
struct Rules {
    /// Bytes stay as they lie in managed memory: behind a pointer, and under DisableRuntimeMarshalling.
    bool is_raw = false;
    /// Text is UTF-16.
    bool is_wide = false;
    /// The assembly is for .NET Framework or Mono.
    bool is_for_framework = false;
};

/// .NET's `CharSet`.
enum class CharSet : std::uint8_t { unstated, none, ansi, unicode, automatic };

/// A result or a parameter, as the method's signature and its Param row give it.
struct Slot {
    ManagedType type;
    MarshalAs marshal{};
    std::string name{};
    /// As C# writes it, with `out` and `MarshalAs`.
    std::string text{};
};

/// The result, then the parameters.
std::vector<Slot> slots_of(const Module& module, Token method);

/// A native call as .NET declares it.
struct NativeCall {
    std::vector<Slot> slots{};
    Rules rules{};
    CallStyle style{};
};

/// Turns managed types into what the runtime hands to native code on one target.
/// It owns all that it returns. What it cannot be sure of, it throws Unknown for.
class Marshaller {
public:
    Marshaller(References& references, const Target& target) : references_(references), target_(target) {}

    [[nodiscard]] const Target& target() const { return target_; }
    /// For the calls that a module declares.
    [[nodiscard]] Rules rules_of(const Module& module, CharSet set) const {
        return {module.has_assembly_attribute("DisableRuntimeMarshallingAttribute"), is_wide(set),
                module.is_for_framework()};
    }
    [[nodiscard]] bool is_wide(CharSet set) const {
        return set == CharSet::unicode || (set == CharSet::automatic && target_.system == System::windows);
    }

    /// Fills in the signature and the texts of its values. `written` is the method that the user wrote,
    /// where a source generator made `call` from it.
    void declare(Declaration& function, const NativeCall& call, std::span<const Slot> written = {});
    /// Fills in what pointers lead to. That comes last, because a struct may point to itself.
    void finish();

private:
    enum class Use : std::uint8_t { argument, field, element };
    enum class ClassKind : std::uint8_t { unknown, handle, delegate, layout, opaque };

    /// Mono lays some fields out in its own way.
    [[nodiscard]] bool may_be_mono(Rules rules) const {
        return rules.is_for_framework && target_.system != System::windows;
    }

    // values.cpp
    const Type* convert(const ManagedType& type, MarshalAs marshal, Rules rules, Use use);
    const Type* primitive(const ManagedType& type, NativeType native, Rules rules);
    const Type* text(const ManagedType& type, MarshalAs marshal, Rules rules, Use use);
    const Type* array(const ManagedType& type, MarshalAs marshal, Rules rules, Use use);
    const Type* object(const ManagedType& type, MarshalAs marshal, Rules rules, Use use);
    const Type* value_type(const ManagedType& type, Rules rules, Use use);
    ClassKind classify(const ManagedType& type);

    const Type* keep(Type type, TypeOrigin origin);
    const Type* number(Kind kind, std::uint32_t size, std::string spelling, std::vector<Enumerator> values = {});
    const Type* array_of(const Type* element, std::uint64_t count);
    /// `follow` runs in `finish`, and may throw Unknown.
    const Type* pointer(std::string spelling, Referent referent = {}, std::function<void(TypeOrigin&)> follow = {});

    // records.cpp
    const Type* defined_type(const ManagedType& type, bool is_raw);
    const Type* enumeration(const ManagedType& type, Definition definition);
    const Type* record(const ManagedType& type, Definition definition, bool is_raw);
    const Type* plain_record(std::string spelling, std::span<const Type* const> members);
    const Type* seal(std::vector<Field> fields, std::uint32_t size, bool is_placed_by_hand, std::string spelling);

    // calls.cpp
    const Type* delegate(const ManagedType& type);
    const Type* function_pointer(const ManagedType& type, Rules rules);
    const Declaration* callback(const ManagedType& type, const NativeCall& call);
    const Type* as_written(const Type* native, const Slot& written);
    void set_convention(Signature& signature, const NativeCall& call) const;

    References& references_;
    Target target_;
    TypeStorage storage_;
    /// Each struct, enum and delegate, or why it is unknown.
    std::map<std::string, std::variant<const Type*, std::string>> known_;
    std::deque<std::function<void()>> pending_;
    std::uint32_t depth_ = 0;
    std::uint32_t instances_ = 0;
};

/// Tells types apart as the runtime does.
std::string identity_of(const ManagedType& type);

/// Of a TypeDef's flags: 0 for `LayoutKind.Auto`, 1 for `Sequential`, 2 for `Explicit`.
constexpr std::uint32_t layout_kind(std::uint32_t flags) { return flags >> 3 & 3; }

/// Takes the convention from the names of `CallConv` classes.
void apply_modifiers(CallStyle& style, std::span<const std::string> names);

}  // namespace convoke::dotnet
