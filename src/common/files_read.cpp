#include "common/files_read.hpp"

#include <llvm/Support/FileSystem.h>

#include <mutex>
#include <set>

namespace convoke {
namespace {

std::mutex files_read_mutex;
std::set<llvm::sys::fs::UniqueID> files_read;

}  // namespace

void note_file_read(const std::string& path) {
    const std::scoped_lock lock(files_read_mutex);
    if (llvm::sys::fs::UniqueID id; !llvm::sys::fs::getUniqueID(path, id)) files_read.insert(id);
}

bool was_file_read(const std::string& path) {
    const std::scoped_lock lock(files_read_mutex);
    llvm::sys::fs::UniqueID id;
    return !llvm::sys::fs::getUniqueID(path, id) && files_read.contains(id);
}

}  // namespace convoke
