#include "headers/shared_library.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

#include <filesystem>

#include "common/input_error.hpp"
#include "common/write_file.hpp"

namespace convoke::headers {
namespace {

bool is_data(void* address) {
    Dl_info place{};
    ElfW(Sym)* symbol = nullptr;
    return dladdr1(address, &place, reinterpret_cast<void**>(&symbol), RTLD_DL_SYMENT) != 0 && symbol != nullptr &&
           ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT;
}

}  // namespace

SharedLibrary::SharedLibrary(std::string name) : name_(std::move(name)) {
    // The loader would not look in the current folder for a name without a slash.
    std::error_code ignored;
    const std::string path =
        std::filesystem::exists(name_, ignored) ? std::filesystem::absolute(name_).string() : name_;
    handle_ = path.empty() ? nullptr : dlopen(path.c_str(), RTLD_NOW);
    if (handle_ == nullptr) {
        throw InputError(
            fmt::format("cannot load the library '{}': {}. Give the path of a shared library for this machine, or a "
                        "soname such as libm.so.6; `ldconfig -p` lists them.",
                        name_, path.empty() ? "it has no name" : dlerror()));
    }
    if (link_map* loaded = nullptr; dlinfo(handle_, RTLD_DI_LINKMAP, &loaded) == 0) note_file_read(loaded->l_name);
}

void* SharedLibrary::find(const std::string& symbol) const {
    return symbol.empty() ? nullptr : dlsym(handle_, symbol.c_str());
}

void* SharedLibrary::find_variable(const std::string& symbol) const {
    void* own = find(symbol);
    if (own == nullptr) return nullptr;
    // A program that uses a library's variable often holds a copy of it, which the library then uses too.
    void* first = dlsym(RTLD_DEFAULT, symbol.c_str());
    Dl_info place{};
    link_map* owner = nullptr;
    const bool is_in_program =
        dladdr1(first, &place, reinterpret_cast<void**>(&owner), RTLD_DL_LINKMAP) != 0 && owner->l_prev == nullptr;
    return is_in_program ? first : own;
}

void* SharedLibrary::require(const Call& call) const {
    void* address = find(call.symbol);
    if (address != nullptr && !is_data(address)) return address;

    std::string advice = "Check the name and the library; `nm -D` lists what a library exports.";
    if (address != nullptr) {
        advice = "That symbol is a variable, which cannot be called.";
    } else if (find(call.c_symbol) != nullptr) {
        advice = fmt::format("It has the C function '{}': declare it extern \"C\".", call.c_symbol);
    } else if (find(call.cxx_symbol) != nullptr) {
        advice = fmt::format("It has the C++ function '{}': add {}, without extern \"C\".", call.cxx_symbol,
                             setting_name(Setting::language, "c++"));
    } else if (!call.function.needs_symbol) {
        advice = "It is static, inline or only a type, so no library has it. Call a function that uses it.";
    }
    throw InputError(fmt::format("{} has no function '{}'. {}", name_,
                                 call.symbol.empty() ? call.function.name : call.symbol, advice));
}

}  // namespace convoke::headers
