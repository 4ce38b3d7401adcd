#include "cli/check_inputs.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "common/input_error.hpp"
#include "common/progress.hpp"
#include "common/suggest.hpp"

namespace convoke::cli {
namespace {

namespace fs = std::filesystem;
using fmt::format;

/// Gives a fault in an assembly its file's name.
template <typename Read>
auto reading_assembly(const std::string& path, Read read) {
    try {
        return read();
    } catch (const dotnet::Malformed& fault) {
        throw InputError(format("{} is truncated or corrupt: {}. Build or copy it again.", path, fault.what()));
    }
}

std::unique_ptr<dotnet::Module> open_assembly(const std::string& path) {
    return reading_assembly(path, [&] { return dotnet::open_module(path); });
}

std::vector<Declaration> import_for(const Source& source, const Selection& selection, const Target& target) {
    try {
        return import_source(source, selection, target);
    } catch (const InputError& error) {
        throw InputError(format("cannot read {} as C or C++ for {}: {}", source.path.empty() ? "the text" : source.path,
                                target.name, error.what()));
    }
}

/// The caller's side: an assembly, or C or C++.
class Declarations {
public:
    explicit Declarations(const CheckInputs& inputs) : inputs_(inputs), assembly_(open_assembly(inputs.declarations)) {
        const fs::path path = inputs.declarations;
        if (assembly_ != nullptr) {
            std::vector<fs::path> places{path.parent_path()};
            for (const std::string& place : inputs.references) {
                if (!fs::exists(place))
                    throw InputError(format("--reference {}: there is no such file or folder.", place));
                places.emplace_back(place);
            }
            references_.emplace(std::move(places));
        } else if (Binary::is_binary(path)) {
            throw InputError(
                format("{} is a native binary, not a .NET assembly. Give it after --against, and its header or "
                       "a binding first.",
                       path.string()));
        } else if (path.extension() == ".cs" || path.extension() == ".csproj") {
            throw InputError(format("{} is C# source. Build it, and give the assembly.", path.string()));
        } else {
            source_ = inputs.source_options.read(inputs.declarations);
        }
    }

    [[nodiscard]] bool is_managed() const { return assembly_ != nullptr; }

    [[nodiscard]] const Source& source() const { return source_; }

    std::vector<Caller> read(const Target& target) {
        return is_managed() ? read_assembly(target) : read_source(target);
    }

    /// A source that declares nothing itself stands for the headers that it includes.
    [[nodiscard]] std::vector<Declaration> functions(const Target& target) const {
        Selection selection = inputs_.selection;
        const bool takes_own = !selection.all && selection.names.empty();
        selection.all = selection.all || takes_own;
        std::vector<Declaration> functions = import_for(source_, selection, target);
        if (takes_own && std::ranges::any_of(functions, &Declaration::is_own))
            std::erase_if(functions, std::not_fn(&Declaration::is_own));
        return functions;
    }

    /// What to say when no declaration met its callee.
    [[nodiscard]] std::string why_nothing() const {
        if (!is_managed())
            return "none of the declared functions is in the files after --against. Check that they belong together.";
        return format(
            "none of the imports of {} is from the files after --against. It imports from {}; --library NAME "
            "says which one the files stand for.",
            inputs_.declarations, fmt::join(libraries_, ", "));
    }

private:
    [[nodiscard]] std::vector<Caller> read_source(const Target& target) const {
        std::vector<Caller> declarations;
        for (Declaration& function : functions(target)) {
            // A private method may well be missing, since nobody else can call it.
            const bool is_expected =
                (function.is_own && function.is_public) || (!inputs_.selection.all && !inputs_.selection.names.empty());
            declarations.push_back({plan_call(std::move(function)), std::nullopt, is_expected});
        }
        return declarations;
    }

    std::vector<Caller> read_assembly(const Target& target) {
        const std::string& path = inputs_.declarations;
        std::vector<dotnet::Import> imports =
            reading_assembly(path, [&] { return read_imports(*assembly_, *references_, target); });
        if (imports.empty())
            throw InputError(
                format("{} has no DllImport or LibraryImport. Give the assembly that has the bindings.", path));

        const std::vector<std::string>& wanted = inputs_.selection.names;
        std::vector<std::string> names;
        std::vector<Caller> declarations;
        for (dotnet::Import& import : imports) {
            libraries_.insert(import.syntax.library);
            const std::string qualified = format(".{}.{}", import.owner, import.syntax.name);
            const auto picks = [&](const std::string& name) {
                return name == import.syntax.entry_point || qualified.ends_with("." + name);
            };
            names.push_back(import.syntax.name);
            std::ranges::copy_if(wanted, std::back_inserter(names), picks);
            if (!wanted.empty() && std::ranges::none_of(wanted, picks)) continue;
            import.function.file = path;
            Call call = plan_call(std::move(import.function));
            declarations.push_back({std::move(call), std::move(import)});
        }
        require_all(wanted, names, "function");
        require_all(inputs_.libraries, {libraries_.begin(), libraries_.end()}, "library");
        return declarations;
    }

    void require_all(const std::vector<std::string>& wanted, const std::vector<std::string>& known,
                     std::string_view what) const {
        for (const std::string& name : wanted) {
            if (std::ranges::count(known, name) != 0) continue;
            throw InputError(format("{} imports no {} '{}'.{} Its libraries are {}.", inputs_.declarations, what, name,
                                    did_you_mean(name, known), fmt::join(libraries_, ", ")));
        }
    }

    const CheckInputs& inputs_;
    std::unique_ptr<dotnet::Module> assembly_;
    std::optional<dotnet::References> references_;
    std::set<std::string> libraries_;
    Source source_;
};

/// The callee's side.
struct Files {
    std::vector<Binary> binaries;
    std::vector<Source> headers;

    explicit Files(const CheckInputs& inputs) {
        SourceOptions options = inputs.source_options;
        if (!inputs.against_language.empty()) options.language = inputs.against_language;
        options.default_convention.clear();
        for (const std::string& path : inputs.against) {
            const std::unique_ptr<dotnet::Module> assembly = open_assembly(path);
            if (!Binary::is_binary(path)) {
                headers.push_back(options.read(path));
                continue;
            }
            for (Binary& binary : Binary::open(path)) binaries.push_back(std::move(binary));
            if (assembly != nullptr && binaries.back().symbols().empty()) {
                throw InputError(format(
                    "{} is a .NET assembly. Give it first, and the native library or its header after --against.",
                    path));
            }
            const std::span<const Member> members = binaries.back().members();
            const auto other =
                std::ranges::find_if(members, [](const Member& one) { return !one.other_system.empty(); });
            if (!binaries.back().target() || other != members.end()) {
                throw InputError(
                    format("{} is for {}, in an ABI that Convoke has no target for. `convoke targets` lists those that "
                           "it has.",
                           path, (other != members.end() ? *other : members.front()).platform()));
            }
        }
    }
};

std::vector<Target> choose_targets(const CheckInputs& inputs, const Files& files, const Declarations& caller) {
    const bool is_managed = caller.is_managed();
    const Source& built = is_managed && !files.headers.empty() ? files.headers.front() : caller.source();
    std::vector<std::string> names = inputs.targets;
    if (names.empty()) {
        // One caller for each platform, built as the first file is that shows how it was.
        std::map<std::pair<Architecture, System>, const Binary*> models;
        for (const Binary& binary : files.binaries) {
            const Binary*& model = models[{binary.target()->architecture, binary.target()->system}];
            if (model == nullptr || (!model->knows_compiler() && binary.knows_compiler())) model = &binary;
        }
        for (const auto& [platform, model] : models) names.emplace_back(model->target()->name);
    }
    const bool is_all = std::ranges::count(names, "all") != 0;
    std::vector<Target> chosen;
    for (const Target& target : resolve_targets(names, inputs.compiler, built)) {
        const auto is_served = [&](const Binary& binary) { return serves(binary, target); };
        const bool has_callee = !files.headers.empty() || std::ranges::any_of(files.binaries, is_served);
        const bool has_caller = !is_managed || target.system != System::bare_metal;
        if (!is_all && !has_caller)
            throw InputError(format(".NET does not run on {}. Choose another --target.", target.name));
        if (!is_all && !has_callee) {
            throw InputError(
                format("{} is for {}, so code for {} cannot call it. Leave --target out, or add that target's build "
                       "with --against.",
                       files.binaries[0].path(), files.binaries[0].target()->name, target.name));
        }
        if (has_caller && has_callee && std::ranges::count(chosen, target) == 0) chosen.push_back(target);
    }
    return chosen;
}

}  // namespace

CheckReport run_check(const CheckInputs& inputs) {
    Declarations caller(inputs);
    const Files files(inputs);
    CheckReport report;
    Progress progress;
    for (const Target& target : choose_targets(inputs, files, caller)) {
        const std::vector<Caller> declarations = caller.read(target);
        Against against{.libraries = inputs.libraries,
                        .is_compiler_open = inputs.targets.empty() && inputs.compiler.empty()};
        const bool is_built_alike = inputs.against_target.empty() && inputs.against_compiler.empty();
        const Target built_for =
            is_built_alike
                ? target
                : resolve_target(inputs.against_target.empty() ? std::string(target.name) : inputs.against_target,
                                 inputs.against_compiler);
        for (const Source& header : files.headers) {
            against.headers.push_back(
                {header.path.empty() ? "the header" : header.path, import_for(header, {.all = true}, built_for)});
        }
        for (const Binary& binary : files.binaries) {
            if (serves(binary, target)) against.binaries.push_back(&binary);
        }
        against.redeclare = [&](const Target& other) {
            try {
                return caller.functions(other);
            } catch (const InputError&) {
                return std::vector<Declaration>();
            }
        };
        against.progress = [&](std::size_t done) { progress.show(target.name, done, declarations.size()); };
        check_declarations(declarations, target, against, report);
    }
    if (report.checked() == 0 && report.undecided.empty()) throw InputError(caller.why_nothing());
    return report;
}

}  // namespace convoke::cli
