#include "import/dotnet/binding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "common/input_error.hpp"
#include "common/suggest.hpp"
#include "compare/layout.hpp"
#include "declaration/keywords.hpp"
#include "import/dotnet/imports.hpp"
#include "lower/conventions.hpp"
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

/// Nothing when .NET lacks the convention.
std::optional<CallStyle> style_for(const Call& native, CallStyle style) {
    const Declaration& function = native.function;
    const bool is_method = function.signature.kind != FunctionKind::plain;
    if (function.target.architecture == Architecture::x86_32) {
        if (keywords_of(native.plan.convention).dotnet.empty()) return std::nullopt;
        style.convention = native.plan.convention;
    } else if (native.plan.convention != conventions_of(function.target).front()) {
        return std::nullopt;
    }
    style.is_member = is_method && function.signature.result->is_record() &&
                      function.target.cxx_abi == CxxAbi::microsoft && style.convention != Convention::x86_thiscall;
    return style;
}

/// Whether a binding that has the one may keep it where the library has the other.
bool travel_alike(const Type& bound, const Type& native) {
    if (bound.is_record() && native.is_record()) return true;
    return bound.size == native.size && match_layouts(bound, native).agrees();
}

/// Whether the library takes a hidden result pointer that .NET would not pass for a struct.
bool needs_explicit_pointer(const Call& native, const Target& target) {
    if (!native.plan.result.is_indirect()) return false;
    Type plain = *native.function.signature.result;
    plain.traits = {};
    Declaration function = native.function;
    function.target = target;
    function.signature.result = &plain;
    const Call call = plan_call(std::move(function));
    return !call.is_lowered() || !call.plan.result.is_indirect();
}

/// `syntax`, which declares `bound`, changed to agree with `native`. Empty when C# cannot say that.
std::string write_fixed(Syntax syntax, const Declaration& bound, const Call& native,
                        std::span<const std::size_t> wrong_pointers, const Dialect& dialect) {
    constexpr std::size_t result_index = Binding::result_index;
    const Declaration& right = native.function;
    const std::optional<CallStyle> style = style_for(native, syntax.style);
    if (!style) return {};
    syntax.style = *style;
    const auto choose = [&](std::size_t index, const Type* has, const std::string& text, const Value& wanted,
                            std::string_view written) -> std::string {
        if (wanted.mode == Mode::indirect_object) return "IntPtr";
        const bool is_right = has != nullptr && travel_alike(*has, *wanted.type);
        if (is_right && std::ranges::count(wrong_pointers, index) == 0) return text;
        // A binding that passes the struct itself meant its address.
        if (!is_right && has != nullptr && has->is_record() && wanted.type->kind == Kind::pointer &&
            index != result_index)
            return "ref " + text;
        return write_type(*wanted.type, written, text, dialect);
    };

    syntax.params.clear();
    for (std::size_t index = 0; index < right.params.size(); ++index) {
        // With parameters missing or to spare, only a name says which is which.
        std::size_t place = index;
        if (bound.params.size() != right.params.size() && !right.params[index].name.empty()) {
            const auto named = std::ranges::find(bound.params, right.params[index].name, &Parameter::name);
            const bool is_taken = index < bound.params.size() &&
                                  std::ranges::count(right.params, bound.params[index].name, &Parameter::name) != 0;
            if (named != bound.params.end() || is_taken) place = static_cast<std::size_t>(named - bound.params.begin());
        }
        const bool is_new = place >= bound.params.size();
        const Parameter has = is_new ? Parameter{right.params[index].name} : bound.params[place];
        syntax.params.push_back({has.name, choose(place, is_new ? nullptr : bound.signature.params[place], has.type,
                                                  native.plan.params[index], right.params[index].type)});
    }
    if (needs_explicit_pointer(native, bound.target)) {
        const std::string type = write_type(*right.signature.result, right.result_type, "", dialect);
        syntax.params.insert(syntax.params.begin(), {"result", "out " + type});
        syntax.result = "IntPtr";
    } else {
        Value result = native.plan.result;
        result.mode = Mode::direct;
        syntax.result = choose(result_index, bound.signature.result, bound.result_type, result, right.result_type);
    }
    const bool is_whole =
        !syntax.result.empty() && std::ranges::none_of(syntax.params, &std::string::empty, &Parameter::type);
    return is_whole ? write_declaration(syntax) : "";
}

const Syntax& syntax_of(const Import& import) { return *static_cast<const Syntax*>(import.syntax.get()); }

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
            imports.back().syntax = std::make_shared<Syntax>(std::move(method.syntax));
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
        const std::string text = write_fixed(is_import ? syntax_of(import) : callback_syntax(wrong, {}), wrong, right,
                                             wrong_pointers, dialect_of(import));
        if (!text.empty() && text != wrong.declaration) return {text};
        return {.advice = fmt::format(".NET cannot make this {}call. Call a C wrapper instead.",
                                      right.function.signature.is_variadic ? "variadic " : "")};
    }

    [[nodiscard]] std::string fix_record(const Import& import, std::string_view name,
                                         const Type& right) const override {
        return write_struct(name, right, dialect_of(import));
    }

    [[nodiscard]] Fix fix_symbol(const Import& import, const std::string& symbol) const override {
        Syntax syntax = syntax_of(import);
        syntax.entry_point = symbol;
        const bool meant_c = demangle(symbol) && !demangle(import.symbol);
        return {write_declaration(syntax),
                meant_c ? "Or declare it extern \"C\" in the library, which gives it one name everywhere." : ""};
    }

private:
    [[nodiscard]] Dialect dialect_of(const Import& import) const {
        return {import.call.function.target, !module_->runs_on_framework()};
    }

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
