#include "import/flags.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/StringSaver.h>

#include <filesystem>
#include <utility>

#include "common/input_error.hpp"
#include "common/llvm_versions.hpp"
#include "common/text_file.hpp"
#include "declaration/keywords.hpp"

#include CONVOKE_CLANG_OPTIONS_HEADER

namespace convoke {
namespace {

namespace options = llvm_versions::driver::options;
using Words = std::vector<std::string>;

/// Flags that Clang takes in other words.
struct Synonym {
    std::string_view patterns;
    std::string_view flags;
};

constexpr auto synonyms = std::to_array<Synonym>({
    {"/MT", "-D_MT"},
    {"/MD", "-D_MT -D_DLL"},
    {"/MTd", "-D_MT -D_DEBUG"},
    {"/MDd", "-D_MT -D_DLL -D_DEBUG"},
    {"/GR-", "-fno-rtti-data"},
    {"/Zc:wchar_t-", "-Xclang=-fno-wchar"},
    {"/std:c++latest /std:c++23preview", "-std=c++23"},
    {"/std:clatest", "-std=c23"},
    {"/arch:IA32", "-march=i386"},
    {"/arch:SSE", "-march=pentium3"},
    {"/arch:SSE2", "-msse2"},
    {"/arch:SSE4.2", "-msse4.2"},
    {"/arch:AVX", "-mavx"},
    {"/arch:AVX2", "-mavx2"},
    {"/arch:AVX512", "-march=skylake-avx512"},
    {"-marm", "-mno-thumb"},
    {"-mno-80387 -mno-fp-ret-in-387", "-mno-x87"},
    {"-archarm64", "--target=arm64-apple-macos"},
    {"-archx86_64", "--target=x86_64-apple-macos"},
    // Only their macros reach a declaration, and Clang refuses the flags themselves on some targets.
    {"-ffast-math", "-D__FAST_MATH__"},
    {"-Ofast", "-O3 -D__FAST_MATH__"},
    {"-fsanitize=address* -fsanitize=*,address* -fsanitize=*kernel-address*",
     "-D__SANITIZE_ADDRESS__ -Xclang=-fsanitize=address"},
    {"-fsanitize=*thread*", "-D__SANITIZE_THREAD__ -Xclang=-fsanitize=thread"},
    {"-fopenmp=*", "-fopenmp"},
    {"-specs*nano.specs", "-isystem/usr/include/newlib/nano"},
});

/// Spellings of `cl` with a dash that GCC lacks, or would misread.
constexpr std::string_view microsoft_spellings =
    "-Z[7Iciop]* -G[dzrvRSLFwy] -G[RSLFwym]- -J -vm? -vd? -FI* -FS -FC -std:* -arch:* -EH* -M[DT]d -nologo -utf-8 "
    "-bigobj -Ob[0-3] -O[dixy] -O[iy]- -w[de1-4][0-9]* -RTC* -permissive* -external:* -guard:* -fp:* -diagnostics:*";

/// A flag of `cl` looks like a path, but for its one slash.
bool is_slash_flag(const std::string& word) { return word.starts_with('/') && word.find('/', 1) >= word.find(':'); }

bool is_in(const llvm::opt::Option& option, std::initializer_list<options::ID> groups) {
    return std::ranges::any_of(groups, [&](options::ID group) { return option.matches(group); });
}

class FlagReader {
public:
    FlagReader(Source& source, const FlagContext& context) : source_(source), context_(context) {}

    void run(const Words& words) {
        read(words, context_.is_cl);
        // Compilers put what they hand on after their own flags.
        while (!handed_on_.empty()) read(std::exchange(handed_on_, {}), false, true);
        if (!precompiled_header_.empty() && !has_forced_include_) refuse(precompiled_header_);
        if (has_general_member_pointers_) pass("-Xclang=-fms-memptr-rep=" + inheritance_);
    }

private:
    [[noreturn]] static void refuse(const std::string& flag) {
        throw InputError(
            fmt::format("Convoke does not model the flag {}, which may change a type, a symbol or a call. If it does "
                        "not here, give the other flags with {}.",
                        flag, setting_usage(Setting::compiler_flags)));
    }

    void pass(std::string flag) { source_.compiler_flags.push_back(std::move(flag)); }

    void expand(const Words& words, Words& expanded) {
        constexpr int max_response_files = 64;
        for (const std::string& word : words) {
            if (!word.starts_with('@')) {
                if (!word.empty()) expanded.push_back(word);
            } else if (++response_files_ > max_response_files) {
                throw InputError(fmt::format("{} is past the limit of {} response files. See whether it names itself.",
                                             word, max_response_files));
            } else {
                const std::string text = read_text_file(context_.locate(word.substr(1)));
                expand(split_flags(text, context_.has_windows_quoting), expanded);
            }
        }
    }

    void read(const Words& given, bool is_cl, bool is_handed_on = false) {
        Words words;
        expand(given, words);
        std::vector<const char*> pointers;
        for (const std::string& word : words) pointers.push_back(word.c_str());
        const llvm::opt::InputArgList list(pointers.data(), pointers.data() + pointers.size());
        const bool has_microsofts = llvm::any_of(words, [](const std::string& word) {
            return matches_flag(word, microsoft_spellings) || (is_slash_flag(word) && !llvm::sys::fs::exists(word));
        });
        for (unsigned index = 0; index < words.size() && words[index] != "--";) {
            const unsigned first = index;
            // To GCC, -MD and -MT are about dependencies, and -MT takes the next word.
            const bool lacks_value = first + 1 == words.size() || words[first + 1].starts_with('-');
            const bool is_runtime = matches_flag(words[first], has_microsofts ? "-MD -MT" : lacks_value ? "-MT" : "");
            const bool is_microsofts = is_cl || matches_flag(words[first], microsoft_spellings) ||
                                       (!context_.is_command && (is_runtime || words[first].starts_with('/')));
            const unsigned dialect =
                is_microsofts ? options::CLOption : options::ClangOption | (is_handed_on ? options::CC1Option : 0);
            const std::unique_ptr<llvm::opt::Arg> argument =
                llvm_versions::driver::getDriverOptTable().ParseOneArg(list, index, llvm::opt::Visibility(dialect));
            if (!argument) throw InputError(fmt::format("the flag {} lacks its value. Add it.", words[first]));
            const std::string written = llvm::join(words.begin() + first, words.begin() + index, " ");
            if (argument->getOption().matches(options::OPT_INPUT) && !(is_microsofts && is_slash_flag(written))) {
                if (!context_.is_command && !is_handed_on) throw InputError(fmt::format("'{}' is no flag.", written));
            } else if (!take(*argument, written, is_microsofts)) {
                refuse(written);
            }
        }
    }

    bool take(const llvm::opt::Arg& argument, const std::string& written, bool is_microsofts) {
        using namespace options;
        const llvm::opt::Option& option = argument.getOption();
        const Words values(argument.getValues().begin(), argument.getValues().end());
        const std::string value = llvm::join(values, ",");
        const bool is_known = !is_in(option, {OPT_INPUT, OPT_UNKNOWN});
        const std::string name = is_known ? option.getPrefixedName().str() : "";
        // Clang knows `cl`'s flags by their slash.
        const std::string flag = !is_known && is_microsofts ? "/" + value.substr(1) : name + value;

        if (is_in(option, {OPT_Wp_COMMA, OPT_Xpreprocessor, OPT_Xclang, OPT__SLASH_clang})) {
            handed_on_.insert(handed_on_.end(), values.begin(), values.end());
            return true;
        }
        if (take_path(name, value) || take_setting(flag, name, value, written)) return true;
        const auto is_meant = [&](const Synonym& synonym) { return matches_flag(flag, synonym.patterns); };
        if (const auto* synonym = std::ranges::find_if(synonyms, is_meant); synonym != synonyms.end()) {
            for (const llvm::StringRef word : llvm::split(synonym->flags, ' ')) pass(word.str());
            return true;
        }
        if (is_passed_flag(flag) || is_in(option, {OPT_m_x86_Features_Group, OPT_m_x86_AVX10_Features_Group})) {
            pass(flag);
            return true;
        }
        // The lists would let these through, though they rename functions, pad structs or change a sign.
        if (matches_flag(flag, "-fsanitize=*dataflow* -fsanitize-address-field-padding=[!0] -fno-signed-bitfields"))
            return false;
        // Clang takes a spec file for the linker's, but it may add any flag or another C library.
        if (flag.starts_with("-specs")) return is_harmless_flag(flag);
        return is_harmless_flag(flag) ||
               is_in(option, {OPT_Diag_Group, OPT_pedantic_Group, OPT_M_Group, OPT_Link_Group, OPT_cl_ignored_Group,
                              OPT_clang_ignored_m_Group, OPT_clang_ignored_gcc_optimization_f_Group});
    }

    bool take_path(const std::string& name, const std::string& value) {
        if (matches_flag(name, "--sysroot= -isysroot /winsysroot")) {
            pass("--sysroot=" + context_.locate(value));
        } else if (matches_flag(name,
                                "-I -F -isystem -iquote -idirafter -iframework -cxx-isystem --gcc-toolchain= /imsvc")) {
            pass((name == "/imsvc" ? "-isystem" : name) + (value.starts_with('=') ? value : context_.locate(value)));
        } else if (name == "-include" || name == "-imacros") {
            // One that is not beside the build is looked for like any other header.
            const std::string located = context_.locate(value);
            pass(name + (llvm::sys::fs::exists(located) ? std::filesystem::absolute(located).string() : value));
            has_forced_include_ = true;
        } else {
            return false;
        }
        return true;
    }

    bool take_setting(const std::string& flag, const std::string& name, std::string value, const std::string& written) {
        if (matches_flag(flag, "/G[dzrv]")) {
            const Convention named = convention_with(&Keywords::default_switch, flag.substr(1));
            source_.default_convention = named == Convention::x86_cdecl ? Convention::unspecified : named;
        } else if (matches_flag(flag, "-xc -xc-header /TC /Tc*")) {
            source_.language = Language::c;
        } else if (matches_flag(flag, "-xc++ -xc++-header /TP /Tp*")) {
            source_.language = Language::cxx;
        } else if (name == "-finput-charset=") {
            // `cl` writes a code page as `.932`.
            source_.encoding = value == ".65001" ? "UTF-8" : value.starts_with('.') ? "CP" + value.substr(1) : value;
        } else if (name == "-D" && written.starts_with('/') && value.find('#') < value.find('=')) {
            pass(name + value.replace(value.find('#'), 1, "="));
        } else if (matches_flag(flag, "/std:c[0-9][0-9] /std:c++[0-9][0-9]")) {
            pass("-std=" + value);
        } else if (matches_flag(flag, "/arch:armv*")) {
            pass("-march=" + value + "-a");
        } else if (name == "-vtordisp-mode=") {
            pass("-Xclang=" + flag);
        } else if (name == "-include-pch") {
            precompiled_header_ = written;
        } else if (flag == "/vmg" || flag == "/vmb") {
            has_general_member_pointers_ = flag == "/vmg";
        } else if (matches_flag(flag, "/vm[smv]")) {
            inheritance_ = flag == "/vms" ? "single" : flag == "/vmm" ? "multiple" : "virtual";
        } else {
            return false;
        }
        return true;
    }

    Source& source_;
    const FlagContext& context_;
    Words handed_on_;
    int response_files_ = 0;
    /// It cannot be read, but CMake names the header itself beside it.
    std::string precompiled_header_;
    bool has_forced_include_ = false;
    bool has_general_member_pointers_ = false;
    std::string inheritance_ = "virtual";
};

}  // namespace

Words split_flags(const std::string& line, bool has_windows_quoting) {
    llvm::BumpPtrAllocator allocator;
    llvm::StringSaver saver(allocator);
    llvm::SmallVector<const char*> words;
    (has_windows_quoting ? llvm::cl::TokenizeWindowsCommandLine : llvm::cl::TokenizeGNUCommandLine)(line, saver, words,
                                                                                                    false);
    return {words.begin(), words.end()};
}

void add_flags(const Words& words, Source& source, const FlagContext& context) {
    FlagReader(source, context).run(words);
}

}  // namespace convoke
