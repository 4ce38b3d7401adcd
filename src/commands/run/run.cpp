#include "commands/run/run.hpp"

#include <fmt/format.h>
#include <llvm/Object/ELF.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "common/input_error.hpp"

namespace convoke {
namespace {

std::filesystem::path find_replacement(const std::filesystem::path& libffi) {
    const auto tool = std::filesystem::read_symlink("/proc/self/exe");
    auto library = (tool.parent_path() / libffi).lexically_normal();
    if (!exists(library)) throw InputError(fmt::format("{} is missing. Install Convoke again.", library.string()));
    if (library.string().find_first_of(":;") != std::string::npos) {
        throw InputError(fmt::format("the loader cannot search '{}'. Install Convoke where the path has no ':' or ';'.",
                                     library.parent_path().string()));
    }
    return library;
}

/// The loader searches an old-style RPATH, such as conda's programs have, before LD_LIBRARY_PATH.
bool has_old_rpath(const std::string& program) {
    const auto path = llvm::sys::findProgramByName(program);
    if (!path) return false;
    const auto bytes = llvm::MemoryBuffer::getFile(*path, false, false);
    if (!bytes) return false;
    const auto elf = llvm::expectedToOptional(llvm::object::ELF64LEFile::create((*bytes)->getBuffer()));
    if (!elf || !elf->getHeader().checkMagic() || elf->getHeader().e_machine != llvm::ELF::EM_X86_64) return false;
    const auto entries = llvm::expectedToOptional(elf->dynamicEntries());
    const auto has = [&](std::int64_t tag) {
        return llvm::any_of(*entries, [&](const auto& entry) { return entry.getTag() == tag; });
    };
    return entries && has(llvm::ELF::DT_RPATH) && !has(llvm::ELF::DT_RUNPATH);
}

std::string variable_text(const char* variable) {
    const char* value = std::getenv(variable);
    return value != nullptr ? value : "";
}

void set_list(const char* variable, const std::string& first, const std::string& second) {
    setenv(variable, fmt::format("{}{}{}", first, first.empty() || second.empty() ? "" : ":", second).c_str(), 1);
}

}  // namespace

void run_on_libffi(std::vector<std::string> words, const std::filesystem::path& libffi) {
    const std::filesystem::path library = find_replacement(libffi);
    set_list("LD_LIBRARY_PATH", library.parent_path(), variable_text("LD_LIBRARY_PATH"));
    // Only where needed: preloading upsets 32-bit children and programs built with sanitizers.
    if (has_old_rpath(words.front())) {
        if (library.string().find(' ') != std::string::npos) {
            throw InputError(fmt::format(
                "'{}' has an RPATH, so '{}' must be preloaded. Install Convoke where the path has no space.",
                words.front(), library.string()));
        }
        set_list("LD_PRELOAD", variable_text("LD_PRELOAD"), library);
    }
    std::vector<char*> argv;
    argv.reserve(words.size() + 1);
    for (std::string& word : words) argv.push_back(word.data());
    argv.push_back(nullptr);
    execvp(argv[0], argv.data());
    throw InputError(fmt::format("cannot run '{}': {}. Give its path, or a name that is in PATH.", words.front(),
                                 std::strerror(errno)));
}

}  // namespace convoke
