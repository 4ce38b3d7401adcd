#include "commands/check/check.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>
#include <map>
#include <set>

#include "commands/check/baseline.hpp"
#include "commands/check/show.hpp"
#include "commands/check/witness.hpp"
#include "common/input_error.hpp"
#include "common/suggest.hpp"
#include "common/text_file.hpp"
#include "common/write_file.hpp"
#include "import/c_binding.hpp"
#include "import/dotnet/binding.hpp"
#include "import/target_flags.hpp"
#include "import/target_names.hpp"

namespace convoke {
namespace {

using fmt::format;

std::unique_ptr<Binding> open_declarations(const CheckRequest& request) {
    const auto& [path, source] = request.declarations;
    if (path.ends_with(".cs") || path.ends_with(".csproj"))
        throw InputError(format("{} is C# source. Build it, and give the assembly.", path));
    if (source) return c_binding(*source, request.selection);
    if (auto assembly = dotnet::open_binding(path, request.references, request.selection.names)) return assembly;
    throw InputError(
        format("{} is a native binary, not a .NET assembly. Give it after {}, and its header or a binding first.", path,
               setting_name(Setting::against)));
}

std::vector<Binary> open_binaries(std::span<const CheckInput> files) {
    std::vector<Binary> binaries;
    for (const auto& [path, source] : files) {
        if (source) continue;
        for (Binary& binary : Binary::open(path)) binaries.push_back(std::move(binary));
        if (binaries.back().symbols().empty() && dotnet::open_binding(path) != nullptr) {
            throw InputError(
                format("{} is a .NET assembly. Give it first, and the native library or its header after {}.", path,
                       setting_name(Setting::against)));
        }
        const std::span<const Member> members = binaries.back().members();
        const auto other = std::ranges::find_if(members, [](const Member& one) { return !one.other_system.empty(); });
        if (!binaries.back().target() || other != members.end()) {
            throw InputError(format(
                "{} is for {}, in an ABI that Convoke has no target for. `convoke targets` lists those that it has.",
                path, (other != members.end() ? *other : members.front()).platform()));
        }
    }
    return binaries;
}

/// One caller for each platform, built as the first file is that shows how it was.
std::vector<Target> platforms_of(std::span<const Binary> binaries, const CheckRequest& request) {
    std::map<std::pair<Architecture, System>, const Binary*> models;
    for (const Binary& binary : binaries) {
        const Binary*& model = models[{binary.target()->architecture, binary.target()->system}];
        if (model == nullptr || (!model->knows_compiler() && binary.knows_compiler())) model = &binary;
    }
    std::vector<Target> found;
    found.reserve(models.size());
    for (const auto& [platform, model] : models)
        found.push_back(built_by(request.compiler,
                                 target_under_flags(request.first_source(), *find_target(model->target()->name))));
    return found;
}

std::vector<Target> choose_targets(const CheckRequest& request, const Binding& binding,
                                   std::span<const Binary> binaries) {
    const bool has_header =
        std::ranges::any_of(request.against, [](const CheckInput& file) { return file.source.has_value(); });
    std::vector<Target> chosen;
    for (const Target& target :
         request.are_targets_named || binaries.empty() ? request.targets : platforms_of(binaries, request)) {
        std::string obstacle = binding.obstacle(target);
        if (obstacle.empty() && !has_header &&
            std::ranges::none_of(binaries, [&](const Binary& binary) { return check::serves(binary, target); })) {
            obstacle = format("{} is for {}, so code for {} cannot call it", binaries[0].path(),
                              binaries[0].target()->name, target.name);
        }
        if (!obstacle.empty() && !request.takes_any_target)
            throw InputError(
                format("{}. Choose another {}, or leave it out.", obstacle, setting_name(Setting::target)));
        if (obstacle.empty() && std::ranges::count(chosen, target) == 0) chosen.push_back(target);
    }
    return chosen;
}

void require_libraries(const CheckRequest& request, const std::set<std::string>& imported) {
    const std::vector<std::string> known(imported.begin(), imported.end());
    for (const std::string& name : request.libraries) {
        if (known.empty() || imported.contains(name)) continue;
        throw InputError(format("{} imports no library '{}'.{} Its libraries are {}.", request.declarations.path, name,
                                did_you_mean(name, known), fmt::join(known, ", ")));
    }
}

CheckReport run_check(const CheckRequest& request) {
    const std::unique_ptr<Binding> binding = open_declarations(request);
    const std::vector<Binary> binaries = open_binaries(request.against);
    std::set<std::string> libraries;
    CheckReport report;
    for (const Target& target : choose_targets(request, *binding, binaries)) {
        const auto is_served = [&](const Binary& binary) { return check::serves(binary, target); };
        const check::Question question{
            binding->read(target), target, request.libraries,
            !request.are_targets_named && !request.compiler && binding->lookup().is_by_compiler,
            std::ranges::any_of(binaries, is_served)};
        for (const Import& import : question.imports) {
            if (!import.library.empty()) libraries.insert(import.library);
        }
        require_libraries(request, libraries);
        const Target built_for = built_by(request.against_compiler, request.against_target.value_or(target));
        std::vector<std::unique_ptr<check::Witness>> headers;
        std::vector<std::unique_ptr<check::Witness>> libraries_at_hand;
        for (const auto& [path, header] : request.against) {
            if (!header) continue;
            headers.push_back(check::header_witness(header->path.empty() ? "the header" : header->path,
                                                    import_named(*header, {.all = true}, built_for), question));
        }
        for (const Binary& binary : binaries) {
            if (is_served(binary)) libraries_at_hand.push_back(check::binary_witness(binary, question));
        }
        check::examine_imports(question, headers, libraries_at_hand, report);
    }
    if (report.checked() != 0 || !report.undecided.empty()) return report;
    const std::string files = format("the files after {}", setting_name(Setting::against));
    if (libraries.empty())
        throw InputError(format("none of the declared functions is in {}. Check that they belong together.", files));
    throw InputError(
        format("none of the imports of {} is from {}. It imports from {}; {} says which one the files stand for.",
               request.declarations.path, files, fmt::join(libraries, ", "), setting_usage(Setting::library)));
}

}  // namespace

Source CheckRequest::first_source() const {
    const auto header = std::ranges::find_if(against, [](const CheckInput& file) { return file.source.has_value(); });
    return (declarations.source || header == against.end() ? declarations : *header).source.value_or(Source{});
}

bool is_source(const std::string& path) { return dotnet::open_binding(path) == nullptr && !Binary::is_binary(path); }

Answer answer_check(const CheckRequest& request, const OutputForm& form) {
    const bool writes_baseline = !request.new_baseline.empty();
    std::string accepted = request.baseline.empty() || writes_baseline ? "" : read_text_file(request.baseline);
    CheckReport report = run_check(request);
    if (writes_baseline && report.checked() != 0) write_file(request.new_baseline, accepted = write_baseline(report));
    accept_baseline(report, accepted, request.baseline);
    Answer answer{form.format == "text"   ? check_text(report, request.is_verbose, form.use_colour)
                  : form.format == "json" ? check_json(report)
                                          : check_sarif(report, request.version),
                  status_of(report.findings.size() == report.accepted())};
    if (report.checked() == 0) {
        const Note& first = report.undecided.front();
        answer.fail(format("nothing could be checked. {} is undecided: {}.", first.site.qualified, first.text));
    }
    return answer;
}

}  // namespace convoke
