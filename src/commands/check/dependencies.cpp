#include "commands/check/dependencies.hpp"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

#include <filesystem>
#include <set>

#include "commands/check/witness.hpp"

namespace convoke::check {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> folders_for(const Binary& binary) {
    std::vector<fs::path> folders{fs::path(binary.path()).parent_path()};
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator("/usr/lib", ignored)) {
        if (entry.path().filename().string().find("-linux-") != std::string::npos) folders.push_back(entry.path());
    }
    folders.insert(folders.end(), {"/usr/lib64", "/usr/lib"});
    return folders;
}

bool open_first(const fs::path& name, std::span<const fs::path> folders, const Target& target, Dependencies& out) {
    for (const fs::path& folder : folders) {
        if (!Binary::is_binary(folder / name)) continue;
        for (Binary& slice : Binary::open(folder / name)) {
            if (!serves(slice, target)) continue;
            out.found.push_back(std::move(slice));
            return true;
        }
    }
    return false;
}

}  // namespace

Dependencies find_dependencies(const Binary& binary, const Target& target, bool is_loaded_by_name) {
    static const llvm::Regex runtime(R"(^(ld-|lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+|c\+\+|System)\.))");
    Dependencies out;
    if (binary.format() == FileFormat::coff || binary.kind() != FileKind::shared_library) return out;
    const std::vector<fs::path> folders = folders_for(binary);
    if (!is_loaded_by_name) {
        const std::string& name = binary.library_name();
        open_first(name.substr(0, name.find('.')) + "_nonshared.a", folders, target, out);
        return out;
    }
    std::set<fs::path> seen;
    for (std::size_t next = 0; next <= out.found.size(); ++next) {
        for (const std::string& needed : (next == 0 ? binary : out.found[next - 1]).needed()) {
            const fs::path name = fs::path(needed).filename();
            const bool is_settled = !seen.insert(name).second || open_first(name, folders, target, out);
            if (!is_settled && !runtime.match(name.string())) out.absent.push_back(name);
        }
    }
    return out;
}

}  // namespace convoke::check
