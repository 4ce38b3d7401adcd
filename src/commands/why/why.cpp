#include "commands/why/why.hpp"

#include <fmt/format.h>

#include <functional>
#include <set>

#include "commands/why/words.hpp"

namespace convoke {
namespace {

using enum Distance;

/// For a DLL's export that has no decoration: what its `ret N` says against the name that is wanted.
Distance compare_with_code(const SymbolName& wanted, const Definition& found) {
    if (!found.callee_pops) return none;
    const std::uint32_t pops = *found.callee_pops;
    if (!wanted.argument_bytes) return pops != 0 && wanted.scheme == Scheme::c ? convention : none;
    const std::uint32_t bytes = *wanted.argument_bytes;
    // Some arguments of a name that starts with `@` travel in registers, and a hidden result pointer is popped but not
    // counted.
    if (wanted.symbol.starts_with('@')) return pops > bytes + 4 ? parameters : none;
    if (found.reads_registers || (pops == 0 && bytes != 0)) return convention;
    return pops == bytes || pops == bytes + 4 ? none : parameters;
}

Distance compare_names(const SymbolName& wanted, const Definition& found) {
    const SymbolName& parts = found.parts;
    if (wanted.scheme != parts.scheme)
        return wanted.scheme == Scheme::c || parts.scheme == Scheme::c ? language : compiler;
    if (wanted.shape != parts.shape)
        return without_library_marks(wanted.shape) == without_library_marks(parts.shape) ? library : parameters;
    const bool is_bare_export = parts.convention == Convention::unspecified &&
                                found.platform.family == Platform::Family::windows &&
                                found.kind == FileKind::shared_library && found.visibility == Visibility::exported;
    if (is_bare_export) return compare_with_code(wanted, found);
    if (wanted.scheme == Scheme::microsoft || wanted.argument_bytes || parts.argument_bytes) {
        if (wanted.convention != parts.convention) return convention;
    }
    if (wanted.argument_bytes != parts.argument_bytes) return parameters;
    // Microsoft's names hold a few things that no declaration shows, such as `class` against `struct` for a result.
    const bool both_are_decorated =
        wanted.scheme == Scheme::microsoft && !wanted.symbol.empty() && !parts.symbol.empty();
    return both_are_decorated && wanted.symbol != parts.symbol ? parameters : none;
}

bool have_one_name(const SymbolName& a, const SymbolName& b) {
    if (without_library_marks(a.name) == without_library_marks(b.name)) return true;
    // `extern "C"` drops the namespace.
    const auto is_within = [](const SymbolName& c, const SymbolName& cxx) {
        return c.scheme == Scheme::c && cxx.scheme != Scheme::c && cxx.is_free && cxx.name.ends_with("::" + c.name);
    };
    return is_within(a, b) || is_within(b, a);
}

Distance distance_between(const WantedName& wanted, const Definition& found) {
    if (!have_one_name(wanted.parts, found.parts)) return scope;
    const bool is_linked = found.kind == FileKind::shared_library || found.kind == FileKind::executable || !found.kind;
    const bool is_exported = found.visibility == Visibility::exported;
    if (found.is_refused || wanted.platform.contradicts(found.platform)) return is_exported ? architecture : scope;
    const Distance distance = compare_names(wanted.parts, found);
    if (!is_exported) return distance != none ? scope : is_linked ? hidden_in_library : is_static;
    if (distance != none || is_linked) return distance;
    if (wanted.parts.is_import && !found.parts.is_import) return wants_import;
    return found.parts.is_import && !wanted.parts.is_import ? needs_import : none;
}

std::vector<Match> matches_of(const Wanted& wanted) {
    std::vector<Match> matches;
    for (const Definition& definition : wanted.definitions) {
        Match best{.distance = scope, .name = &wanted.names.front(), .definition = &definition};
        for (const WantedName& name : wanted.names) {
            const Distance distance = distance_between(name, definition);
            if (distance < best.distance) best = {distance, &name, &definition};
        }
        matches.push_back(best);
    }
    // A linked library also lists what it exports among its own symbols, and another library's private copy does not
    // matter.
    const bool is_offered = std::ranges::any_of(matches, [](const Match& match) {
        return match.distance != hidden_in_library && match.distance <= language &&
               (match.definition->kind != FileKind::object || match.distance > needs_import);
    });
    for (Match& match : matches) {
        if (is_offered && match.distance == hidden_in_library) match.distance = is_static;
    }
    // An import library is what a Windows link takes, and a file says more than a hint.
    const auto rank = [](const Match& match) {
        return std::tuple(match.distance, !match.definition->kind, match.definition->kind != FileKind::import_library,
                          match.definition->parts.is_import != match.name->parts.is_import);
    };
    std::ranges::stable_sort(matches, {}, rank);
    return matches;
}

void note_others(std::span<const Match> matches, LinkError& error) {
    constexpr std::size_t most = 3;
    std::set<std::string> seen{matches.front().distance == scope ? "" : matches.front().definition->parts.symbol};
    for (const Match& match : matches) {
        const Definition& other = *match.definition;
        const bool is_alternative =
            match.distance == parameters || (match.distance == scope && matches.front().distance == scope);
        if (!is_alternative || other.visibility != Visibility::exported || seen.size() > most ||
            !seen.insert(other.parts.symbol).second)
            continue;
        error.notes.push_back(fmt::format("{} has {}.", other.place.empty() ? "The linker" : other.place,
                                          other.parts.declaration.empty() ? other.symbol : other.parts.declaration));
    }
}

LinkError explain_wanted(Wanted& wanted, const WhyReport& report) {
    const LinkMessage& message = *wanted.message;
    if (const std::optional<Platform>& referrer = wanted.referrer) {
        const auto fits = [&](const WantedName& name) { return !name.platform.contradicts(*referrer); };
        if (std::ranges::any_of(wanted.names, fits)) std::erase_if(wanted.names, std::not_fn(fits));
        for (WantedName& name : wanted.names) name.platform.complete(*referrer);
    }
    std::vector<Match> matches = matches_of(wanted);
    if (message.kind == LinkMessage::Kind::fixed_up)
        std::ranges::stable_partition(
            matches, [&](const Match& match) { return match.definition->symbol == message.hints.front().symbol; });
    const bool is_found = !matches.empty() && matches.front().distance != scope;
    const WantedName& name = is_found ? *matches.front().name : wanted.names.front();

    const bool shows_import = message.is_import && !is_declaration(message.symbol);
    LinkError error = is_found ? explain_match(matches.front(), message) : explain_absence(name.parts, report);
    error.symbol = (shows_import ? "__imp_" : "") + message.symbol;
    error.declaration = name.parts.declaration;
    error.asks_for = describe_name(name.parts);
    error.file = message.file;
    error.line = message.line;
    if (is_found) {
        const Definition& found = *matches.front().definition;
        error.found = found.symbol;
        error.found_declaration = found.parts.declaration;
        error.found_in = found.place;
    }
    if (!matches.empty() && matches.front().distance >= parameters) note_others(matches, error);
    if (message.may_run_on && !is_found)
        error.notes.emplace_back("The Korean message runs this name into that of its caller.");
    return error;
}

std::string base_name(std::string_view path) {
    path = path.substr(0, path.ends_with(')') ? std::min(path.rfind('('), path.rfind('[')) : path.npos);
    return std::string(path.substr(path.find_last_of("/\\") + 1));
}

/// A skipped file matters only if the link then failed, and no fault in a file is told twice.
bool is_worth_telling(const LinkMessage& message, std::span<const LinkMessage> all, const std::set<std::string>& blamed,
                      bool has_unexplained) {
    using enum LinkMessage::Kind;
    const auto is_skipped_library = [](const LinkMessage& file, const LinkMessage& library) {
        return file.kind == skipped_file && library.kind == missing_library &&
               base_name(file.file).starts_with("lib" + library.file + ".");
    };
    if (message.kind == missing_library)
        return std::ranges::none_of(all, [&](const LinkMessage& other) { return is_skipped_library(other, message); });
    if (message.kind == float_abi) return true;
    if (blamed.contains(base_name(message.file))) return false;
    return message.kind != skipped_file || has_unexplained ||
           std::ranges::any_of(all, std::bind_front(is_skipped_library, message));
}

}  // namespace

WhyReport explain_link_log(std::string_view log, const WhyRequest& request) {
    std::vector<LinkMessage> messages = read_link_log(log);
    std::vector<Wanted> wanted;
    std::vector<LinkMessage> file_faults;
    for (LinkMessage& message : messages) {
        if (request.target) message.platform.complete(platform_of(*request.target));
        message.symbol.empty() ? file_faults.push_back(message) : wanted.push_back(wanted_by(message));
    }
    WhyReport report;
    search_files(wanted, request, report);

    // What the linker calls incompatible is so, whatever the log tells of the platform.
    std::set<std::string> refused;
    for (const LinkMessage& fault : file_faults) {
        if (fault.kind == LinkMessage::Kind::wrong_architecture || fault.kind == LinkMessage::Kind::skipped_file)
            refused.insert(base_name(fault.file));
    }
    std::set<std::string> blamed;
    bool has_unexplained = false;
    for (Wanted& entry : wanted) {
        // What a refused file needs is no fault of its own.
        if (!entry.message->file.empty() && refused.contains(base_name(entry.message->file))) continue;
        for (Definition& definition : entry.definitions) {
            definition.is_refused =
                entry.message->platform.processor.empty() && refused.contains(base_name(definition.path));
        }
        const LinkError& error = report.errors.emplace_back(explain_wanted(entry, report));
        if (error.cause == Cause::architecture) blamed.insert(base_name(error.found_in));
        has_unexplained |= error.found.empty();
    }
    constexpr std::size_t most_faults = 1000;
    file_faults.resize(std::min(file_faults.size(), most_faults));
    for (const LinkMessage& fault : file_faults) {
        if (is_worth_telling(fault, file_faults, blamed, has_unexplained))
            report.errors.push_back(explain_file_fault(fault));
    }
    std::ranges::stable_sort(report.errors, {}, &LinkError::line);
    return report;
}

}  // namespace convoke
