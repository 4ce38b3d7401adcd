#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "import/dotnet/tables.hpp"

namespace convoke::dotnet {

/// One file's metadata, with the look-ups that run against the direction of its indexes.
class Module {
public:
    /// `metadata` lies in what `owner` keeps alive. Throws Malformed.
    Module(std::string_view metadata, std::shared_ptr<const void> owner);

    [[nodiscard]] const Tables& tables() const { return tables_; }

    /// Of a TypeDef or a TypeRef: `System.Guid`, or `Outer.Inner` after the namespace.
    [[nodiscard]] std::string full_name(Token type) const;
    /// The TypeDef or ExportedType of that name.
    [[nodiscard]] Token find_type(const std::string& full_name) const;
    /// The row of a table of details, such as ClassLayout, that is about `parent`.
    [[nodiscard]] Token detail(Table table, Token parent) const;
    /// The arguments of an attribute, after the prolog. `name` is its class without namespace.
    [[nodiscard]] std::optional<Cursor> attribute(Token parent, std::string_view name) const;

    [[nodiscard]] bool has_assembly_attribute(std::string_view name) const {
        return attribute({Table::assembly, 1}, name).has_value();
    }
    [[nodiscard]] bool references(std::string_view assembly) const;
    /// For .NET Framework or Mono.
    [[nodiscard]] bool is_for_framework() const { return references("mscorlib"); }
    /// Those two may run it, though later runtimes may too.
    [[nodiscard]] bool runs_on_framework() const { return is_for_framework() || references("netstandard"); }

private:
    std::shared_ptr<const void> owner_;
    Tables tables_;
    std::map<std::pair<Table, Token>, Token> details_;
    std::map<std::pair<Token, std::string_view>, Token> attributes_;
    mutable std::map<std::string, Token> types_;
};

/// A type's definition. Without a module, it is in an assembly that was not found.
struct Definition {
    const Module* module = nullptr;
    Token type{};

    explicit operator bool() const { return module != nullptr; }
};

/// Loads the assemblies that others refer to, each once.
class References {
public:
    /// Each place is a folder or an assembly.
    explicit References(std::vector<std::filesystem::path> places) : places_(std::move(places)) {}

    /// Follows a TypeRef, and type forwarders after it.
    Definition resolve(const Module& module, Token type);

private:
    const Module* load(std::string_view assembly);

    std::vector<std::filesystem::path> places_;
    std::map<std::string, std::unique_ptr<Module>, std::less<>> modules_;
};

/// The metadata inside a PE file, or nothing when the file is no PE file or has no CLI header. Throws Malformed.
std::optional<std::string_view> find_metadata(std::string_view file);

/// Null when the file cannot be read or is no assembly. Throws Malformed.
std::unique_ptr<Module> open_module(const std::filesystem::path& path);

}  // namespace convoke::dotnet
