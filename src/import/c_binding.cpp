#include "import/c_binding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "common/input_error.hpp"
#include "declaration/prototype.hpp"
#include "symbols/name.hpp"

namespace convoke {
namespace {

std::string write_c_record(const Type& record, std::string_view name) {
    std::string text =
        fmt::format("{}{}{} {{", record.kind == Kind::union_type ? "union" : "struct", name.empty() ? "" : " ", name);
    bool is_packed = false;
    for (const Field& field : record.fields) {
        std::string label = field.is_base ? "base" : field.name != nullptr ? field.name : "";
        const Type* element = field.type;
        for (; element->kind == Kind::array; element = element->element)
            label += element->is_flexible ? "[]" : fmt::format("[{}]", element->count);
        const std::string spelling = spelling_of(*element);
        const bool is_anonymous = element->is_record() && (spelling.ends_with(')') || spelling.ends_with('}'));
        text += fmt::format(
            " {}{};",
            is_anonymous ? fmt::format("{} {}", write_c_record(*element, ""), label) : declarator(spelling, label),
            field.is_bit_field ? fmt::format(" : {}", field.bit_width) : "");
        is_packed = is_packed || field.align < field.type->align;
    }
    text += " }";
    return is_packed ? fmt::format("_Pragma(\"pack(push, {})\") {}; _Pragma(\"pack(pop)\")", record.align, text) : text;
}

/// How a header that a source includes stands to it.
enum class Kinship : std::uint8_t {
    /// The system's, or another installed library's.
    stranger,
    /// Installed beside it, in a folder that all libraries share.
    neighbour,
    /// In its folder or its project. It is the library's own if the library has most of it.
    relative,
    /// Named after it, as `kit_pack.h` and `kit/pack.h` are after `kit.h`.
    part,
};

Kinship kinship_of(const Declaration& function, const std::string& source) {
    if (source.empty() || function.file.empty()) return function.is_system ? Kinship::stranger : Kinship::relative;
    std::error_code ignored;
    const std::filesystem::path own = std::filesystem::weakly_canonical(std::filesystem::absolute(source), ignored);
    const std::filesystem::path header =
        std::filesystem::weakly_canonical(std::filesystem::absolute(function.file), ignored);
    const std::string below = header.lexically_relative(own.parent_path());
    if (below.starts_with("..")) return function.is_system ? Kinship::stranger : Kinship::relative;
    for (const char separator : {'_', '-', '/'}) {
        if (below.starts_with(own.stem().string() + separator)) return Kinship::part;
    }
    return function.is_system && own.parent_path().filename() == "include" ? Kinship::neighbour : Kinship::relative;
}

class CBinding : public Binding {
public:
    CBinding(Source source, Selection selection) : source_(std::move(source)), selection_(std::move(selection)) {}

    [[nodiscard]] Lookup lookup() const override { return {false, true, "a call of it does not link"}; }

    std::vector<Import> read(const Target& target) override {
        std::vector<Declaration> functions = functions_for(target);
        const bool is_picked = !selection_.all && !selection_.names.empty();
        // A source that declares nothing itself stands for all the headers that it includes.
        const bool takes_all = selection_.all || is_picked || std::ranges::none_of(functions, &Declaration::is_own);
        std::map<std::string, Kinship> headers;
        std::vector<Import> imports;
        for (Declaration& function : functions) {
            const auto [header, is_new] = headers.try_emplace(function.file);
            if (is_new) header->second = kinship_of(function, source_.path);
            if (!takes_all && !function.is_own && header->second == Kinship::stranger) continue;
            function.is_system = header->second < Kinship::relative;
            const bool is_expected =
                is_picked || ((function.is_own || header->second == Kinship::part) && function.is_public);
            Import& import = imports.emplace_back(Import{*this, plan_call(std::move(function))});
            import.qualified_name = import.source_name = import.call.function.name;
            import.symbol = import.call.symbol;
            import.names = {import.call.function.link_name.text};
            import.is_expected = is_expected;
        }
        return imports;
    }

    [[nodiscard]] std::optional<Declaration> as_built_for(const Import& import, const Target& other) const override {
        const auto [entry, is_new] = rebuilt_.try_emplace(other.name);
        try {
            for (Declaration& function : is_new ? functions_for(other) : std::vector<Declaration>())
                entry->second.emplace(function.declaration, std::move(function));
        } catch (const InputError&) {
            // It does not compile there, so the types stay as they are here.
            entry->second.clear();
        }
        const auto found = entry->second.find(import.call.function.declaration);
        Declaration function = found != entry->second.end() ? found->second : import.call.function;
        function.target = other;
        return function;
    }

    [[nodiscard]] Fix fix_function(const Import& /*import*/, const Declaration& wrong, const Call& right,
                                   std::span<const std::size_t> /*wrong_pointers*/) const override {
        // Only the keyword's own name gives a program the other float ABI's registers.
        Declaration function = right.function;
        if (function.target.float_abi != wrong.target.float_abi) {
            function.signature.convention = right.plan.convention;
            function.declaration = write_prototype(function);
        }
        if (function.declaration != wrong.declaration) return {function.declaration + ";"};
        if (wrong.target == function.target)
            return {.advice =
                        "The prototypes read alike, so their types differ. Take those from the library's header."};
        return {.advice = fmt::format(
                    "Build both sides with one toolchain: the library follows {} on {}. Or pass the value by pointer.",
                    name_of(function.target.compiler), function.target.name)};
    }

    [[nodiscard]] std::string fix_record(const Import& /*import*/, std::string_view name,
                                         const Type& right) const override {
        const std::string text = write_c_record(right, name);
        return text.ends_with('}') ? text + ";" : text;
    }

    [[nodiscard]] Fix fix_symbol(const Import& import, const std::string& symbol) const override {
        Declaration function = import.call.function;
        const std::optional<SymbolName> has = demangle(symbol);
        const std::optional<SymbolName> wants = demangle(import.names.back());
        if (!has && wants)
            return {fmt::format("extern \"C\" {};", function.declaration), "The library's function has C linkage."};
        if (!has && !symbol.starts_with(function.name)) return {.advice = "Link to the name that the library has."};
        if (has && !wants)
            return {.advice =
                        "The library's function has C++ linkage. Declare it extern \"C\" there, or call it from C++."};
        if (!has) {
            function.name = symbol;
        } else if (symbol.starts_with('?') != import.symbol.starts_with('?')) {
            return {.advice =
                        "MinGW and MSVC name C++ functions differently. Build both sides with one of them, or use "
                        "extern \"C\"."};
        } else if (differ_in_convention_alone(*has, *wants)) {
            function.signature.convention = has->convention;
        } else {
            return {has->result ? has->declaration + ";" : declarator(function.result_type, has->declaration) + ";"};
        }
        return {write_prototype(function) + ";"};
    }

private:
    [[nodiscard]] std::vector<Declaration> functions_for(const Target& target) const {
        Selection selection = selection_;
        selection.all = selection.all || selection.names.empty();
        return import_named(source_, selection, target);
    }

    Source source_;
    Selection selection_;
    /// By target, and then by prototype.
    mutable std::map<std::string_view, std::map<std::string, Declaration>> rebuilt_;
};

}  // namespace

std::unique_ptr<Binding> c_binding(Source source, Selection selection) {
    return std::make_unique<CBinding>(std::move(source), std::move(selection));
}

std::vector<Declaration> import_named(const Source& source, const Selection& selection, const Target& target) {
    try {
        return import_source(source, selection, target);
    } catch (const InputError& error) {
        throw InputError(fmt::format("cannot read {} as C or C++ for {}: {}",
                                     source.path.empty() ? "the text" : source.path, target.name, error.what()));
    }
}

}  // namespace convoke
