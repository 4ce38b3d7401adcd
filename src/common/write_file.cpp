#include "common/write_file.hpp"

#include <fmt/format.h>
#include <llvm/Support/FileSystem.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <mutex>
#include <set>
#include <tuple>

#include "common/input_error.hpp"

namespace convoke {
namespace {

namespace fs = std::filesystem;

std::mutex files_read_mutex;
std::set<llvm::sys::fs::UniqueID> files_read;

bool was_file_read(const std::string& path) {
    const std::scoped_lock lock(files_read_mutex);
    llvm::sys::fs::UniqueID id;
    return !llvm::sys::fs::getUniqueID(path, id) && files_read.contains(id);
}

/// Where a path's symbolic links end, even at no file. Empty for an open descriptor, such as /dev/stdout.
fs::path link_target(fs::path path) {
    constexpr int max_links = 40;
    std::error_code ignored;
    for (int links = 0; links < max_links; ++links) {
        if (!fs::is_symlink(path, ignored)) return path;
        if (fs::canonical(path.parent_path(), ignored).string().starts_with("/proc/")) break;
        path = path.parent_path() / fs::read_symlink(path, ignored);
    }
    return {};
}

bool write_all(std::FILE* file, std::string_view content) {
    if (file == nullptr) return false;
    const bool is_written = std::fwrite(content.data(), 1, content.size(), file) == content.size();
    return (file == stdout ? std::fflush(file) : std::fclose(file)) == 0 && is_written;
}

bool replace_file(const fs::path& path, std::string_view content) {
    struct stat old{};
    const bool exists = stat(path.c_str(), &old) == 0;
    if (exists && access(path.c_str(), W_OK) != 0) return false;
    const fs::path draft = path.parent_path() / fmt::format(".convoke-{}.tmp", getpid());
    std::FILE* file = std::fopen(draft.c_str(), "wbx");
    if (file == nullptr) return false;
    if (exists) {
        // Only a privileged process can keep another's ownership.
        std::ignore = fchown(fileno(file), old.st_uid, old.st_gid);
        fchmod(fileno(file), old.st_mode);
    }
    if (write_all(file, content) && std::rename(draft.c_str(), path.c_str()) == 0) return true;
    const int cause = errno;
    unlink(draft.c_str());
    errno = cause;
    return false;
}

bool write_to_path(const std::string& path, std::string_view content) {
    std::error_code ignored;
    if (fs::is_regular_file(path, ignored) && was_file_read(path)) {
        throw InputError(
            fmt::format("'{}' is already in use by this command, so it is kept. Name another file.", path));
    }
    // A limit on file size would otherwise end the process before it can tidy up.
    std::signal(SIGXFSZ, SIG_IGN);
    const fs::path target = link_target(path);
    if (target.empty() || (fs::exists(target, ignored) && !fs::is_regular_file(target, ignored))) {
        return write_all(std::fopen(path.c_str(), "ab"), content);
    }
    if (!replace_file(target, content)) return false;
    note_file_read(path);
    return true;
}

}  // namespace

void note_file_read(const std::string& path) {
    const std::scoped_lock lock(files_read_mutex);
    if (llvm::sys::fs::UniqueID id; !llvm::sys::fs::getUniqueID(path, id)) files_read.insert(id);
}

void write_file(const std::string& path, std::string_view content) {
    if (path == "-" ? write_all(stdout, content) : write_to_path(path, content)) return;
    throw InputError(fmt::format("cannot write to {}: {}. Name another place.", path == "-" ? "standard output" : path,
                                 std::strerror(errno)));
}

}  // namespace convoke
