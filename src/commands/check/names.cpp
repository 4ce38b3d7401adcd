#include "commands/check/names.hpp"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

#include "common/suggest.hpp"
#include "compare/layout.hpp"
#include "declaration/prototype.hpp"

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

/// Whether the names differ by case, or by one letter inside a word that is lacking or has changed places with the
/// next. `get` for `set`, and a plural, are no slips: they name other functions.
bool is_slip(llvm::StringRef one, llvm::StringRef other) {
    if (one.equals_insensitive(other)) return true;
    if (one.size() < other.size()) std::swap(one, other);
    const auto at = static_cast<std::size_t>(std::ranges::mismatch(one, other).in1 - one.begin());
    if (at == 0 || at + 1 >= one.size() || !llvm::isAlpha(one[at - 1]) || !llvm::isLower(one[at]) ||
        !llvm::isLower(one[at + 1]))
        return false;
    std::string swapped = one.str();
    std::swap(swapped[at], swapped[at + 1]);
    return swapped == other || one.str().erase(at, 1) == other;
}

}  // namespace

NearName nearest(const Import& declared, std::span<const std::string> known) {
    const std::string& wanted = *std::ranges::min_element(declared.names, {}, &std::string::size);
    std::set<std::uint32_t> widths;
    for (const Type* type : declared.call.function.signature.params) {
        const Type* unit = pointee_of(*type);
        if (unit != nullptr &&
            (type->origin->referent == Referent::text || spelling_of(*unit).find("char") != std::string::npos))
            widths.insert(unit->size);
    }
    for (const std::uint32_t width : {widths.contains(2) ? 2U : 1U, widths.contains(2) ? 1U : 2U}) {
        const std::string name = wanted + (width == 2 ? 'W' : 'A');
        if (std::ranges::count(known, name) != 0) return {name, widths == std::set{width}, true};
    }
    const std::string found = nearest_name(wanted, known);
    return {found, false, is_slip(wanted, found)};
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
