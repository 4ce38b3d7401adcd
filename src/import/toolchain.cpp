#include "import/toolchain.hpp"

#include <fmt/format.h>
#include <llvm/Support/FileSystem.h>

#include <algorithm>
#include <filesystem>

#include "common/input_error.hpp"
#include "import/clang/preprocessing.hpp"
#include "import/flags.hpp"
#include "import/target_flags.hpp"

namespace convoke {
namespace {

namespace fs = std::filesystem;
using Arguments = std::vector<std::string>;

struct Toolchain {
    std::string_view target;
    /// As Clang's driver needs it spelt to find the cross toolchain.
    std::string_view triple;
    std::array<std::string_view, 2> flags;
    /// Debian's and Ubuntu's packages with the C and C++ headers.
    std::string_view packages;
};

// SSE2 lets x86-32 have `_Float16`. Apple aligns a vector only as far as the enabled extensions reach.
constexpr auto toolchains = std::to_array<Toolchain>({
    {"i686-windows-msvc", "i686-pc-windows-msvc", {"-msse2"}, "mingw-w64-i686-dev"},
    {"i686-windows-gnu", "i686-w64-windows-gnu", {"-msse2"}, "g++-mingw-w64-i686-win32"},
    {"i686-linux-gnu", "i686-linux-gnu", {"-msse2"}, "g++-i686-linux-gnu"},
    {"x86_64-linux-gnu", "x86_64-linux-gnu", {}, "g++"},
    {"x86_64-apple-macos", "x86_64-apple-macos11", {"-mavx512f"}, ""},
    {"x86_64-windows-msvc", "x86_64-pc-windows-msvc", {}, "mingw-w64-x86-64-dev"},
    {"x86_64-windows-gnu", "x86_64-w64-windows-gnu", {}, "g++-mingw-w64-x86-64-win32"},
    {"thumbv7em-none-eabi",
     "thumbv7em-none-eabi",
     {"-mcpu=cortex-m4", "-mfloat-abi=soft"},
     "libnewlib-arm-none-eabi libstdc++-arm-none-eabi-dev"},
    {"thumbv7em-none-eabihf",
     "thumbv7em-none-eabihf",
     {"-mcpu=cortex-m4", "-mfloat-abi=hard"},
     "libnewlib-arm-none-eabi libstdc++-arm-none-eabi-dev"},
    {"arm-linux-gnueabi", "arm-linux-gnueabi", {"-march=armv5te", "-mfloat-abi=soft"}, "g++-arm-linux-gnueabi"},
    {"arm-linux-gnueabihf", "arm-linux-gnueabihf", {"-march=armv7-a", "-mfpu=neon"}, "g++-arm-linux-gnueabihf"},
    {"aarch64-linux-gnu", "aarch64-linux-gnu", {}, "g++-aarch64-linux-gnu"},
    {"arm64-apple-macos", "arm64-apple-macos11", {}, ""},
    {"aarch64-windows-msvc", "aarch64-pc-windows-msvc", {}, "mingw-w64-x86-64-dev"},
    {"riscv64-linux-gnu", "riscv64-linux-gnu", {}, "g++-riscv64-linux-gnu"},
});
static_assert(std::ranges::equal(toolchains, targets, {}, &Toolchain::target, &Target::name));

const Toolchain& toolchain_of(const Target& target) {
    return *std::ranges::find(toolchains, target.name, &Toolchain::target);
}

void add_folder(Arguments& arguments, const fs::path& folder) {
    if (llvm::sys::fs::is_directory(folder.string())) arguments.insert(arguments.end(), {"-idirafter", folder});
}

std::string sysroot_of(const Source& source) {
    const std::string flag = last_flag(source, "--sysroot=*");
    return flag.substr(flag.find('=') + 1);
}

/// Clang's driver does not look for Arm's GNU toolchain.
void add_newlib(Arguments& arguments, const std::string& sysroot, bool is_cxx) {
    const fs::path include = fs::path(sysroot.empty() ? "/usr/lib/arm-none-eabi" : sysroot) / "include";
    arguments.emplace_back("-nostdlibinc");
    std::error_code ignored;
    for (const auto& version : fs::directory_iterator(is_cxx ? include / "c++" : fs::path(), ignored)) {
        arguments.insert(arguments.end(), {"-isystem", version.path(), "-isystem", version.path() / "arm-none-eabi"});
    }
    add_folder(arguments, include);
}

void add_system_headers(Arguments& arguments, const std::string& sysroot, bool is_cxx, const Target& target) {
    if (target.system == System::bare_metal) {
        add_newlib(arguments, sysroot, is_cxx);
    } else if (target.system == System::apple && sysroot.empty()) {
        // The driver would take this machine's own headers for Apple's.
        arguments.emplace_back("-nostdlibinc");
    } else if (target.cxx_abi == CxxAbi::microsoft && sysroot.empty()) {
        if (!mingw_headers(target).empty()) arguments.push_back(fmt::format("-isystem{}", mended_headers_folder));
        add_folder(arguments, mingw_headers(target));
    } else if (target.cxx_abi == CxxAbi::microsoft) {
        arguments.insert(arguments.end(), {"-Xmicrosoft-windows-sys-root", sysroot});
        add_folder(arguments, fs::path(sysroot) / "include");
    }
}

/// Where GCC's types are not Clang's.
void add_gcc_dialect(Arguments& arguments, const Source& source, const Target& target) {
    // Later versions write templates' names as only GCC 14 and later do.
    arguments.emplace_back("-fclang-abi-compat=17");
    // MinGW's GCC takes `struct Inner;` in a struct for an unnamed member.
    if (target.system == System::windows) arguments.emplace_back("-fms-extensions");
    // It computes on the x87, which makes `float_t` a `long double`.
    if (target.architecture == Architecture::x86_32 && last_flag(source, "-mfpmath=*") != "-mfpmath=sse")
        arguments.emplace_back("-ffp-eval-method=extended");
    if (target.system != System::bare_metal) return;
    arguments.insert(arguments.end(), {"-fshort-enums", "-D__WINT_TYPE__=unsigned int"});
    for (const std::string_view name : {"INT32", "INT_LEAST32"}) {
        arguments.push_back(fmt::format("-D__{}_TYPE__=long int", name));
        arguments.push_back(fmt::format("-D__U{}_TYPE__=long unsigned int", name));
    }
    for (const std::string_view name : {"INT_FAST8", "INT_FAST16"}) {
        arguments.push_back(fmt::format("-D__{}_TYPE__=int", name));
        arguments.push_back(fmt::format("-D__U{}_TYPE__=unsigned int", name));
    }
}

/// Clang lacks `__register` and `__clrcall`, so they ride on conventions of other processors. It ties those to the
/// right function type, and otherwise ignores them.
void add_keywords(Arguments& arguments, const Target& target) {
    arguments.emplace_back("-D__register=__attribute__((m68k_rtd))");
    arguments.push_back(fmt::format("-D__clrcall=__attribute__(({}))",
                                    target.architecture == Architecture::arm64 ? "intel_ocl_bicc" : "aarch64_sve_pcs"));
    for (const std::string_view name :
         {"cdecl", "stdcall", "fastcall", "thiscall", "vectorcall", "pascal", "clrcall"}) {
        arguments.push_back(fmt::format("-D_{0}=__{0}", name));
    }
}

}  // namespace

Arguments compiler_arguments(const Source& source, bool is_cxx, const Target& target) {
    const Toolchain& toolchain = toolchain_of(target);
    // Without -fno-builtin, Clang would put its own idea of `printf` or `sin` in place of the source's.
    Arguments arguments = {std::string(CONVOKE_LLVM_BINDIR) + "/clang",
                           "--no-default-config",
                           "-fno-builtin",
                           "-ferror-limit=0",
                           "-Wno-everything",
                           "-Wignored-attributes",
                           "-Wunknown-attributes",
                           "-Werror=implicit-int",
                           fmt::format("--target={}", toolchain.triple),
                           is_cxx ? "-std=gnu++20" : "-std=gnu17"};
    if (is_cxx) arguments.emplace_back("--driver-mode=g++");
    for (const std::string_view flag : toolchain.flags) {
        const bool is_overruled = matches_flag(std::string(flag), "-march=* -mcpu=* -mfpu=*") &&
                                  !last_flag(source, "-march=* -mcpu=*").empty();
        if (!flag.empty() && !is_overruled) arguments.emplace_back(flag);
    }
    // SSE2 is on for its types alone, so headers should not see it.
    if (target.architecture == Architecture::x86_32 && target.compiler != Compiler::clang &&
        !RegisterLimit(source, target).states_sse2()) {
        arguments.insert(arguments.end(),
                         {"-U__MMX__", "-U__SSE__", "-U__SSE2__", "-U__SSE_MATH__", "-U__SSE2_MATH__"});
    }
    if (target.has_ucrt) arguments.emplace_back("-D_UCRT");
    add_keywords(arguments, target);
    if (target.system != System::windows) arguments.emplace_back("-fdeclspec");
    if (target.compiler == Compiler::gcc) add_gcc_dialect(arguments, source, target);
    for (const std::string& flag : flags_for(source, target)) {
        const bool is_for_other_language = flag.starts_with("-std=") && (flag.find("++") != flag.npos) != is_cxx;
        if (!is_for_other_language) arguments.push_back(flag);
    }
    add_system_headers(arguments, sysroot_of(source), is_cxx, target);
    arguments.insert(arguments.end(), {"-x", is_cxx ? "c++" : "c", "-"});
    return arguments;
}

std::string mingw_headers(const Target& target) {
    // The headers are the same for every processor.
    for (const char* folder : {"/usr/x86_64-w64-mingw32/include", "/usr/i686-w64-mingw32/include"}) {
        if (target.system == System::windows && llvm::sys::fs::is_directory(folder)) return folder;
    }
    return {};
}

std::string missing_header_advice(std::string_view header, const Target& target) {
    const std::string folder = setting_usage(Setting::include_folder);
    const std::string sysroot = setting_usage(Setting::sysroot);
    const std::string general = "Check the header's name, or give its folder with " + folder + ".";
    if (target.system == System::apple) {
        return general + " Apple's system headers come with Xcode: give a copy of MacOSX.sdk with " + sysroot + ".";
    }
    if (target.cxx_abi == CxxAbi::microsoft && header.find('.') == header.npos) {
        return fmt::format(
            "Microsoft's C++ library comes with Visual Studio: give the folder that holds a copy of its VC and "
            "Windows Kits with {}, or its headers with {}. For MinGW's library, whose classes differ, use a "
            "-windows-gnu target.",
            sysroot, folder);
    }
    if (target.system != System::windows && header.starts_with("win")) {
        return fmt::format("{} For Windows' headers, add {} or {}.", general, setting_name(Setting::target, "win64"),
                           setting_name(Setting::target, "win32"));
    }
    return fmt::format("{} The system headers of {} come from `apt install {}`, or from {}.", general, target.name,
                       toolchain_of(target).packages, sysroot);
}

}  // namespace convoke
