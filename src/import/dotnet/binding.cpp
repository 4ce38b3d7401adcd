#include "import/dotnet/binding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "common/input_error.hpp"
#include "common/suggest.hpp"
#include "import/dotnet/fixes.hpp"
#include "import/dotnet/imports.hpp"
#include "symbols/name.hpp"

namespace convoke::dotnet {
namespace {

/// Gives a fault in an assembly its file's name.
auto reading_assembly(const std::string& path, auto read) {
    try {
        return read();
    } catch (const Malformed& fault) {
        throw InputError(fmt::format("{} is truncated or corrupt: {}. Build or copy it again.", path, fault.what()));
    }
}

const Method& method_of(const Import& import) { return *static_cast<const Method*>(import.syntax.get()); }

Dialect dialect_of(const Import& import) { return {import.call.function.target, method_of(import).has_clong}; }

class AssemblyBinding : public Binding {
public:
    AssemblyBinding(std::string path, std::unique_ptr<Module> module, std::vector<std::filesystem::path> places,
                    std::span<const std::string> functions)
        : path_(std::move(path)),
          module_(std::move(module)),
          references_(std::move(places)),
          wanted_(functions.begin(), functions.end()) {}

    [[nodiscard]] Lookup lookup() const override {
        return {true, false, "the first call throws EntryPointNotFoundException"};
    }

    [[nodiscard]] std::string obstacle(const Target& target) const override {
        return target.system == System::bare_metal ? fmt::format(".NET does not run on {}", target.name) : "";
    }

    std::vector<Import> read(const Target& target) override {
        std::vector<Method> methods =
            reading_assembly(path_, [&] { return read_imports(*module_, references_, target); });
        if (methods.empty())
            throw InputError(
                fmt::format("{} has no DllImport or LibraryImport. Give the assembly that has the bindings.", path_));
        std::vector<std::string> known;
        std::vector<Import> imports;
        for (Method& method : methods) {
            const std::string qualified = method.owner + "." + method.syntax.name;
            const std::string entry_point = method.syntax.entry_point;
            const auto picks = [&](const std::string& name) {
                return name == entry_point || ("." + qualified).ends_with("." + name);
            };
            known.push_back(method.syntax.name);
            std::ranges::copy_if(wanted_, std::back_inserter(known), picks);
            if (!wanted_.empty() && std::ranges::none_of(wanted_, picks)) continue;
            method.function.file = path_;
            const std::optional<SymbolName> cxx = demangle(entry_point);
            imports.push_back({*this, plan_call(std::move(method.function)), qualified, method.syntax.library,
                               entry_point, cxx ? cxx->name : entry_point, method.probes});
            imports.back().syntax = std::make_shared<Method>(std::move(method));
        }
        for (const std::string& name : wanted_) {
            if (std::ranges::count(known, name) == 0)
                throw InputError(fmt::format("{} imports no function '{}'.{}", path_, name, did_you_mean(name, known)));
        }
        return imports;
    }

    /// The runtime's rules do not depend on who built the library, but for the float ABI of the whole process.
    [[nodiscard]] std::optional<Declaration> as_built_for(const Import& import, const Target& other) const override {
        Declaration function = import.call.function;
        return std::exchange(function.target, other).float_abi != other.float_abi ? std::optional(function)
                                                                                  : std::nullopt;
    }

    [[nodiscard]] Fix fix_function(const Import& import, const Declaration& wrong, const Call& right,
                                   std::span<const std::size_t> wrong_pointers) const override {
        const bool is_import =
            wrong.name == import.call.function.name && wrong.declaration == import.call.function.declaration;
        const std::string text = write_fixed(is_import ? method_of(import).syntax : callback_syntax(wrong, {}), wrong,
                                             right, wrong_pointers, dialect_of(import));
        if (!text.empty() && text != wrong.declaration) return {text};
        return {.advice = fmt::format(".NET cannot make this {}call. Call a C wrapper instead.",
                                      right.function.signature.is_variadic ? "variadic " : "")};
    }

    [[nodiscard]] std::string fix_record(const Import& import, std::string_view name,
                                         const Type& right) const override {
        return write_struct(name, right, dialect_of(import));
    }

    [[nodiscard]] Fix fix_symbol(const Import& import, const std::string& symbol) const override {
        Syntax syntax = method_of(import).syntax;
        syntax.entry_point = symbol;
        const bool meant_c = demangle(symbol) && !demangle(import.symbol);
        return {write_declaration(syntax),
                meant_c ? "Or declare it extern \"C\" in the library, which gives it one name everywhere." : ""};
    }

private:
    std::string path_;
    std::unique_ptr<Module> module_;
    References references_;
    std::vector<std::string> wanted_;
};

}  // namespace

std::unique_ptr<Binding> open_binding(const std::string& path, std::span<const std::string> references,
                                      std::span<const std::string> functions) {
    std::unique_ptr<Module> module = reading_assembly(path, [&] { return open_module(path); });
    if (module == nullptr) return nullptr;
    std::vector<std::filesystem::path> places{std::filesystem::path(path).parent_path()};
    for (const std::string& place : references) {
        if (!std::filesystem::exists(place))
            throw InputError(
                fmt::format("{}: there is no such file or folder.", setting_name(Setting::reference, place)));
        places.emplace_back(place);
    }
    return std::make_unique<AssemblyBinding>(path, std::move(module), std::move(places), functions);
}

}  // namespace convoke::dotnet
