#include "commands/check/names.hpp"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

#include "common/suggest.hpp"

namespace convoke::check {
namespace {

/// `/usr/lib/libglib-2.0.so.0` has the stem `glib-2.0`, and so has `libglib-2.0-0.dll` without its version.
struct LibraryName {
    std::string stem;
    std::string unversioned;
    std::optional<System> system;

    explicit LibraryName(llvm::StringRef path) {
        static const llvm::Regex extension(R"(\.(so(\.[0-9]+)*|dylib|dll(\.a)?|exe|drv|lib|a|o|obj)$)");
        static const llvm::Regex version(R"(([-.][0-9]+)+$)");
        const std::string file = path.substr(path.find_last_of("/\\") + 1).lower();
        llvm::StringRef name = file;
        llvm::SmallVector<llvm::StringRef> groups;
        if (extension.match(name, &groups)) {
            name = name.drop_back(groups[0].size());
            if (groups[1].starts_with("so")) system = System::gnu_linux;
            if (groups[1] == "dylib") system = System::apple;
            if (groups[1] == "dll") system = System::windows;
        }
        if (name.size() > 3) name.consume_front("lib");
        stem = name;
        unversioned = version.sub("", stem);
    }
};

}  // namespace

std::vector<std::string> lookup_names(const Caller& declared) {
    return declared.import ? declared.import->probes : std::vector{declared.call.function.link_name.text};
}

std::string source_name(const Caller& declared) {
    if (!declared.import) return declared.call.function.name;
    const std::string& entry_point = declared.import->syntax.entry_point;
    const std::optional<SymbolName> cxx = demangle(entry_point);
    return cxx ? cxx->name : entry_point;
}

std::string nearest(const Caller& declared, std::span<const std::string> known, unsigned max_edits) {
    const std::string wanted = lookup_names(declared).back().size() < lookup_names(declared).front().size()
                                   ? lookup_names(declared).back()
                                   : lookup_names(declared).front();
    const bool is_wide = std::ranges::any_of(declared.call.function.signature.params, [](const Type* type) {
        return type->origin != nullptr && type->origin->referent == Referent::text &&
               type->origin->pointee != nullptr && type->origin->pointee->size == 2;
    });
    for (const char suffix : {is_wide ? 'W' : 'A', is_wide ? 'A' : 'W'}) {
        if (std::ranges::count(known, wanted + suffix) != 0) return wanted + suffix;
    }
    const std::string found = nearest_name(wanted, known);
    return llvm::StringRef(found).edit_distance_insensitive(wanted) <= max_edits ? found : "";
}

std::string_view failure_of(const Caller& declared) {
    return declared.import ? "the first call throws EntryPointNotFoundException" : "a call of it does not link";
}

std::set<std::string> libraries_of(const Binary& binary, const Shares& shares, const Target& target) {
    const LibraryName file(binary.path());
    const LibraryName own(binary.library_name().empty() ? binary.path() : binary.library_name());
    std::set<std::string> best;
    int best_rank = 1;
    for (const auto& [library, share] : shares) {
        if (is_for_other_system(library, shares, target)) continue;
        const LibraryName name(library);
        const auto shares_part = [&](std::string LibraryName::* part) {
            return name.*part == file.*part || name.*part == own.*part;
        };
        const int rank = shares_part(&LibraryName::stem)          ? 3
                         : shares_part(&LibraryName::unversioned) ? 2
                         : share.is_most()                        ? 1
                                                                  : 0;
        if (rank > best_rank) best.clear();
        best_rank = std::max(rank, best_rank);
        if (rank == best_rank) best.insert(library);
    }
    return best;
}

bool is_for_other_system(const std::string& library, const Shares& shares, const Target& target) {
    const LibraryName name(library);
    if (target.system == System::windows && (library == "libc" || library == "libdl" || library == "libm")) return true;
    if (name.system.value_or(target.system) == target.system) return false;
    // Mono maps `.dll` names to any system's libraries.
    return name.system != System::windows || std::ranges::any_of(shares, [&](const auto& entry) {
               const LibraryName other(entry.first);
               return other.unversioned == name.unversioned && other.system == target.system;
           });
}

}  // namespace convoke::check
