#include <fmt/format.h>
#include <llvm/Object/ELF.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>

#include "cli/command.hpp"
#include "common/input_error.hpp"

namespace convoke::cli {
namespace {

std::filesystem::path find_replacement() {
    const auto tool = std::filesystem::read_symlink("/proc/self/exe");
    auto library = (tool.parent_path() / CONVOKE_LIBFFI_FROM_BINDIR).lexically_normal();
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

std::string value_of(const char* variable) {
    const char* value = std::getenv(variable);
    return value != nullptr ? value : "";
}

void set_list(const char* variable, const std::string& first, const std::string& second) {
    setenv(variable, fmt::format("{}{}{}", first, first.empty() || second.empty() ? "" : ":", second).c_str(), 1);
}

class Run : public Command {
public:
    std::vector<Option> options() override {
        return {{"PROGRAM", "", "The program and its arguments, after --", &words_, {}, true}};
    }

    /// The program replaces this process, so its exit status and signals are its own.
    ExitStatus run() override {
        const std::filesystem::path library = find_replacement();
        set_list("LD_LIBRARY_PATH", library.parent_path(), value_of("LD_LIBRARY_PATH"));
        // Only where needed: preloading upsets 32-bit children and programs built with sanitizers.
        if (has_old_rpath(words_.front())) {
            if (library.string().find(' ') != std::string::npos) {
                throw InputError(fmt::format(
                    "'{}' has an RPATH, so '{}' must be preloaded. Install Convoke where the path has no space.",
                    words_.front(), library.string()));
            }
            set_list("LD_PRELOAD", value_of("LD_PRELOAD"), library);
        }
        std::vector<char*> argv;
        argv.reserve(words_.size() + 1);
        for (std::string& word : words_) argv.push_back(word.data());
        argv.push_back(nullptr);
        execvp(argv[0], argv.data());
        throw InputError(fmt::format("cannot run '{}': {}. Give its path, or a name that is in PATH.", words_.front(),
                                     std::strerror(errno)));
    }

private:
    std::vector<std::string> words_;
};

const Registration<Run> run_command("run", "Run a program on Convoke's libffi", "convoke run -- python3 script.py");

}  // namespace
}  // namespace convoke::cli
