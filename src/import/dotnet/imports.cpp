#include "import/dotnet/imports.hpp"

#include <fmt/format.h>

#include <utility>

#include "import/dotnet/marshaller.hpp"

namespace convoke::dotnet {
namespace {

// II.23.1.8 and II.23.1.11.
constexpr std::uint32_t exact_spelling = 0x01;
constexpr std::uint32_t sets_last_error = 0x40;
constexpr std::uint32_t preserves_signature = 0x80;

CharSet charset_of(std::uint32_t flags) {
    constexpr std::array sets{CharSet::unstated, CharSet::ansi, CharSet::unicode, CharSet::automatic};
    return sets.at(flags >> 1 & 3);
}

/// The import that LibraryImport's generator nests in a method `f` is called `<f>g____PInvoke|0_0`.
std::string_view generated_for(std::string_view name) {
    const std::size_t end = name.find(">g____PInvoke|");
    return name.starts_with('<') && end != name.npos ? name.substr(1, end - 1) : "";
}

/// The generator calls a parameter `x` either `x` or `__x_native`.
bool is_generated_from(std::span<const Slot> generated, std::span<const Slot> written) {
    return std::ranges::equal(generated.subspan(1), written.subspan(1), [](const Slot& inner, const Slot& outer) {
        return inner.name == outer.name || inner.name == fmt::format("__{}_native", outer.name);
    });
}

class ImportReader {
public:
    ImportReader(const Module& module, References& references, const Target& target)
        : module_(module), tables_(module.tables()), marshaller_(std::make_shared<Marshaller>(references, target)) {
        for (Token method{Table::method_def, 1}; method.row <= tables_.rows(method.table); ++method.row) {
            if (module.attribute(method, "LibraryImportAttribute") && !module.detail(Table::impl_map, method)) {
                wrappers_.emplace(std::pair(owner_of(method), tables_.string(method, column::method_def::name)),
                                  method);
            }
        }
    }

    std::vector<Method> run() {
        std::vector<Method> imports;
        for (Token row{Table::impl_map, 1}; row.row <= tables_.rows(row.table); ++row.row) {
            const Token method = tables_.link(row, column::impl_map::member);
            if (method.table != Table::method_def) continue;
            const Token scope = tables_.link(row, column::impl_map::scope);
            // C++/CLI calls its own native code through imports without a library.
            if (!scope || tables_.string(scope, column::module_ref::name).empty()) continue;
            Method& import = imports.emplace_back();
            import.syntax.library = tables_.string(scope, column::module_ref::name);
            import.syntax.entry_point = tables_.string(row, column::impl_map::name);
            read(import, method, tables_.number(row, column::impl_map::flags));
        }
        marshaller_->finish();
        return imports;
    }

private:
    [[nodiscard]] Token owner_of(Token method) const {
        return tables_.owner(method, Table::type_def, column::type_def::methods);
    }

    void read(Method& import, Token method, std::uint32_t flags) {
        Declaration& function = import.function;
        Syntax& syntax = import.syntax;
        const std::string_view name = tables_.string(method, column::method_def::name);
        function.name = syntax.name = generated_for(name).empty() ? name : generated_for(name);
        if (syntax.entry_point.empty()) syntax.entry_point = name;
        function.link_name.text = syntax.entry_point;
        function.target = marshaller_->target();
        function.storage = marshaller_;
        import.owner = module_.full_name(owner_of(method));

        const bool is_wide = marshaller_->is_wide(charset_of(flags));
        import.probes = {syntax.entry_point};
        // Mono looks for `A` and `W` on every system. .NET stopped that with version 5.
        if ((flags & exact_spelling) == 0 &&
            (function.target.system == System::windows || module_.runs_on_framework())) {
            import.probes.insert(is_wide ? import.probes.begin() : import.probes.end(),
                                 syntax.entry_point + (is_wide ? "W" : "A"));
        }
        try {
            declare(import, method, flags);
        } catch (const Unknown& reason) {
            function.error = reason.what();
            function.params.clear();
        }
    }

    void declare(Method& import, Token method, std::uint32_t flags) {
        Syntax& syntax = import.syntax;
        NativeCall call{slots_of(module_, method), marshaller_->rules_of(module_, charset_of(flags)),
                        style_of(method, flags)};
        syntax.style = call.style;

        const Token wrapper = take_wrapper(method, call.slots);
        const std::vector<Slot> written = wrapper ? slots_of(module_, wrapper) : std::vector<Slot>();
        if (const auto attribute = module_.attribute(wrapper ? wrapper : method, "LibraryImportAttribute")) {
            describe_library_import(syntax, *attribute);
        } else {
            describe_dll_import(syntax, flags);
        }
        show(syntax, wrapper ? written : call.slots);
        Syntax shown = syntax;
        if (!wrapper && add_hidden_slots(call.slots, method)) shown.options.emplace_back("PreserveSig = false");
        import.function.declaration = write_declaration(shown);
        if (!wrapper) show(syntax, call.slots);
        marshaller_->declare(import.function, call, written);
    }

    static void show(Syntax& syntax, std::span<const Slot> slots) {
        syntax.result = slots[0].text;
        syntax.params.clear();
        for (const Slot& slot : slots.subspan(1)) syntax.params.push_back({slot.name, slot.text});
    }

    [[nodiscard]] CallStyle style_of(Token method, std::uint32_t flags) const {
        const ManagedType signature = method_type(module_, method);
        CallStyle style{convention_numbered(flags >> 8 & 7)};
        style.is_variadic = signature.call_kind == CallKind::vararg;
        if (style.convention != Convention::unspecified) return style;
        if (style.is_variadic) style.convention = Convention::x86_cdecl;
        apply_modifiers(style, signature.parts[0].modifiers);
        if (const auto attribute = module_.attribute(method, "UnmanagedCallConvAttribute")) {
            const std::vector<std::string_view> names = named_arguments(*attribute)["CallConvs"].texts;
            apply_modifiers(style, std::vector<std::string>(names.begin(), names.end()));
        }
        return style;
    }

    /// Overloads and the imports made for them come in the same order.
    Token take_wrapper(Token method, std::span<const Slot> slots) {
        auto [first, last] =
            wrappers_.equal_range({owner_of(method), generated_for(tables_.string(method, column::method_def::name))});
        if (first == last || !is_generated_from(slots, slots_of(module_, first->second))) return {};
        return wrappers_.extract(first).mapped();
    }

    /// Returns whether the runtime turns an HRESULT into an exception.
    bool add_hidden_slots(std::vector<Slot>& slots, Token method) const {
        const Slot integer{.type = {Element::i4}, .name = "lcid", .text = "int"};
        if (auto lcid = module_.attribute(method, "LCIDConversionAttribute")) {
            const std::uint32_t place = lcid->u32();
            if (place >= slots.size()) throw Unknown("LCIDConversion names no place among the parameters");
            slots.insert(slots.begin() + place + 1, integer);
        }
        if ((tables_.number(method, column::method_def::impl_flags) & preserves_signature) != 0) return false;
        const Slot result = std::exchange(slots[0], integer);
        if (result.type.element != Element::void_type) {
            slots.push_back({{.element = Element::by_reference, .parts = {result.type}},
                             result.marshal,
                             "result",
                             fmt::format("{}out {}", spell(result.marshal), spell(result.type))});
        }
        return true;
    }

    static void describe_dll_import(Syntax& syntax, std::uint32_t flags) {
        if (charset_of(flags) == CharSet::unicode) syntax.options.emplace_back("CharSet = CharSet.Unicode");
        if (charset_of(flags) == CharSet::automatic) syntax.options.emplace_back("CharSet = CharSet.Auto");
        if ((flags & exact_spelling) != 0) syntax.options.emplace_back("ExactSpelling = true");
        if ((flags & sets_last_error) != 0) syntax.options.emplace_back("SetLastError = true");
    }

    static void describe_library_import(Syntax& syntax, Cursor attribute) {
        syntax.form = Syntax::Form::library_import;
        attribute.counted();
        auto named = named_arguments(attribute);
        if (const std::uint32_t text = named["StringMarshalling"].number; text != 0) {
            syntax.options.push_back(fmt::format("StringMarshalling = StringMarshalling.Utf{}", text == 1 ? 8 : 16));
        }
        if (named["SetLastError"].number != 0) syntax.options.emplace_back("SetLastError = true");
    }

    const Module& module_;
    const Tables& tables_;
    std::shared_ptr<Marshaller> marshaller_;
    /// Methods whose bodies the LibraryImport generator wrote, by class and name.
    std::multimap<std::pair<Token, std::string_view>, Token> wrappers_;
};

}  // namespace

std::vector<Method> read_imports(const Module& module, References& references, const Target& target) {
    const bool is_mingw = target.system == System::windows && target.cxx_abi != CxxAbi::microsoft;
    const std::string_view name = target.pointer_size() == 4 ? "i686-windows-msvc" : "x86_64-windows-msvc";
    return ImportReader(module, references, *find_target(is_mingw ? name : target.name)).run();
}

}  // namespace convoke::dotnet
