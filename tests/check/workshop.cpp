#include "check/workshop.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/Support/JSON.h>

namespace convoke::testing {
namespace {

constexpr std::string_view usings =
    "using System; using System.Runtime.CompilerServices; using System.Runtime.InteropServices; using System.Text;\n";

std::string dotnet_root() {
    const std::filesystem::path root = source_folder() / "build/toolchains/dotnet/lib/dotnet";
    if (!exists(root))
        throw std::runtime_error("the .NET SDK is missing: run scripts/fetch-conda dotnet dotnet-sdk=10.0");
    return root;
}

/// No telemetry, no debugger's socket and no need for ICU.
std::string dotnet_command() {
    return fmt::format(
        "DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_EnableDiagnostics=0 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 "
        "DOTNET_TieredPGO=0 '{}/dotnet'",
        dotnet_root());
}

std::string text_at(const llvm::json::Value& object, llvm::StringRef key) {
    return object.getAsObject()->getString(key).value().str();
}

}  // namespace

std::string Checked::verdict(const std::string& function, const std::string& target) const {
    std::set<std::string> kinds;
    for (const Reported& finding : findings) {
        if (finding.function == function && (target.empty() || std::ranges::count(finding.targets, target) != 0)) {
            kinds.insert(finding.kind);
        }
    }
    const bool is_open = open.contains(target.empty() ? function : function + " " + target);
    return kinds.empty() && is_open ? "undecided" : fmt::format("{}", fmt::join(kinds, "+"));
}

std::string Checked::text(const std::string& function) const {
    std::string text = open.contains(function) ? open.at(function) + "\n" : "";
    for (const Reported& finding : findings) {
        if (finding.function == function)
            text += fmt::format("{}\n{}\n{}\n", finding.message, finding.fix, finding.advice);
    }
    return text;
}

std::set<std::string> Checked::functions(std::string_view kind, bool is_of_kind) const {
    std::set<std::string> names;
    for (const Reported& finding : findings) {
        if ((finding.kind == kind) == is_of_kind) names.insert(finding.function);
    }
    return names;
}

std::string Workshop::shell(const std::string& command) const {
    const Outcome outcome = run({"sh", "-ec", command}, {.folder = path()});
    if (outcome.status != 0) throw std::runtime_error(fmt::format("{}\n{}{}", command, outcome.out, outcome.err));
    return outcome.out;
}

void Workshop::mono(const std::string& name, const std::string& source, const std::string& options) const {
    write(name + ".cs", std::string(usings) + source);
    shell(fmt::format("mcs -unsafe -warn:0 -target:{0} -out:{1} {2} {1}.cs", name.ends_with(".exe") ? "exe" : "library",
                      name, options));
}

void Workshop::dotnet(const std::string& name, const std::string& source, const std::string& options) const {
    write(name + ".cs", std::string(usings) + source);
    const bool needs_generator = source.find("LibraryImport") != std::string::npos;
    shell(fmt::format(R"(pack=$(echo '{0}'/packs/Microsoft.NETCore.App.Ref/*); set --
        for part in Runtime Runtime.InteropServices Console Memory; do set -- "$@" -r:"$pack"/ref/net10.0/System.$part.dll; done
        for part in {5}; do set -- "$@" -analyzer:"$pack"/analyzers/dotnet/cs/Microsoft.Interop.$part.dll; done
        {1} '{0}'/sdk/*/Roslyn/bincore/csc.dll -nologo -unsafe -warn:0 -skipanalyzers -target:{2} -out:{3} {4} "$@" {3}.cs)",
                      dotnet_root(), dotnet_command(), name.ends_with(".exe") ? "exe" : "library", name, options,
                      needs_generator ? "LibraryImportGenerator SourceGeneration" : ""));
}

std::string Workshop::run_dotnet(const std::string& name) const {
    write(std::filesystem::path(name).stem().string() + ".runtimeconfig.json",
          R"({"runtimeOptions": {"framework": {"name": "Microsoft.NETCore.App", "version": "10.0.0"}}})");
    return shell(fmt::format("{} {}", dotnet_command(), name));
}

Outcome Workshop::run_check(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), "check");
    return run_convoke(std::move(arguments), {.folder = path()});
}

Checked Workshop::check(std::vector<std::string> arguments) const {
    arguments.insert(arguments.end(), {"--format", "json"});
    const Outcome outcome = run_check(std::move(arguments));
    llvm::Expected<llvm::json::Value> json = llvm::json::parse(outcome.out);
    if (!json)
        throw std::runtime_error(fmt::format("exit {}: {}{}", outcome.status, outcome.err, toString(json.takeError())));

    const llvm::json::Object& top = *json->getAsObject();
    Checked result{outcome.status, top.getInteger("checked").value(), top.getInteger("undecided").value()};
    for (const llvm::json::Value& finding : *top.getArray("findings")) {
        Reported& reported =
            result.findings.emplace_back(Reported{text_at(finding, "function"),
                                                  text_at(finding, "kind"),
                                                  text_at(finding, "message"),
                                                  finding.getAsObject()->getString("fix").value_or("").str(),
                                                  finding.getAsObject()->getString("advice").value_or("").str(),
                                                  {}});
        for (const llvm::json::Value& target : *finding.getAsObject()->getArray("targets")) {
            reported.targets.push_back(target.getAsString()->str());
        }
    }
    for (const llvm::json::Value& open : *top.getArray("undecided_functions")) {
        const std::string function = text_at(open, "function");
        result.open[function] = result.open[function + " " + text_at(open, "target")] = text_at(open, "message");
    }
    return result;
}

}  // namespace convoke::testing
