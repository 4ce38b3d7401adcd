#include "import/target_flags.hpp"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Regex.h>
#include <llvm/TargetParser/X86TargetParser.h>

#include "common/input_error.hpp"
#include "import/flags.hpp"
#include "import/target_names.hpp"

namespace convoke {
namespace {

/// Flags of which only the last of each kind counts.
constexpr auto rivals =
    std::to_array<std::string_view>({"--target=*", "-m32 -m64", "-mfloat-abi=* -msoft-float -mhard-float", "-mabi=*",
                                     "-freg-struct-return -fpcc-struct-return"});

Target changed_by(const std::string& flag, const Target& target) {
    Target wanted = target;
    if (flag.starts_with("--target=")) {
        const Target* named = match_target(flag.substr(flag.find('=') + 1));
        if (named == nullptr) return target;
        wanted = *named;
    } else if (is_x86(target.architecture) && (flag == "-m32" || flag == "-m64")) {
        wanted.architecture = flag == "-m32" ? Architecture::x86_32 : Architecture::x86_64;
    } else if (target.architecture == Architecture::arm32 && matches_flag(flag, rivals[2])) {
        wanted.float_abi = flag.find("hard") != flag.npos ? FloatAbi::hard : FloatAbi::soft;
    }
    const auto* found = std::ranges::find_if(targets, [&](const Target& other) {
        return other.architecture == wanted.architecture && other.system == wanted.system &&
               other.cxx_abi == wanted.cxx_abi && other.float_abi == wanted.float_abi;
    });
    if (found == targets.end()) return target;
    const bool keeps_compiler = target.compiler != find_target(target.name)->compiler;
    Target result = keeps_compiler ? found->with(target.compiler) : *found;
    result.has_ucrt = wanted.has_ucrt;
    return result;
}

/// Those of the rivals that only say what the target has anyway.
std::string_view own_flags(const Target& target) {
    const bool is_windows = target.system == System::windows;
    switch (target.architecture) {
    case Architecture::x86_32:
        return is_windows ? "-m32 -mhard-float -freg-struct-return"
                          : "-m32 -mhard-float -mabi=sysv -fpcc-struct-return";
    case Architecture::x86_64: return is_windows ? "-m64 -mhard-float -mabi=ms" : "-m64 -mhard-float -mabi=sysv";
    case Architecture::arm32:
        if (target.float_abi == FloatAbi::hard) return "-mfloat-abi=hard -mhard-float";
        return "-mfloat-abi=soft -mfloat-abi=softfp -msoft-float";
    case Architecture::arm64: return "-m64 -mabi=lp64";
    case Architecture::riscv64: return "-mabi=lp64d";
    }
    return {};
}

bool fits_target(const std::string& flag, const Source& source, const Target& target) {
    if (flag.starts_with("--target=")) {
        const Target* named = match_target(flag.substr(flag.find('=') + 1));
        return named != nullptr && target_under_flags(source, *named).name == target.name;
    }
    // The two differ in the size of an enum.
    if (target.architecture == Architecture::arm32 && flag.starts_with("-mabi="))
        return flag == (target.system == System::bare_metal ? "-mabi=aapcs" : "-mabi=aapcs-linux");
    return matches_flag(flag, own_flags(target));
}

bool is_unmodelled(const std::string& flag, const Target& target) {
    // Without double-precision registers, RISC-V has another ABI.
    if (target.architecture == Architecture::riscv64 && flag.starts_with("-march="))
        return !llvm::Regex("^-march=rv64(g|[^_z]*d|.*_d)").match(flag);
    return matches_flag(flag, "-fno-*-struct-return -mno-*-float") ||
           (flag == "-mfpmath=387" && target.architecture != Architecture::x86_32);
}

[[noreturn]] void refuse_for(const std::string& flag, const Source& source, const Target& target) {
    const Target other = target_under_flags(source, target);
    if (other.name != target.name) {
        throw InputError(fmt::format("the flag {} builds for {}, and this is read for {}. Leave one of them out.", flag,
                                     other.name, target.name));
    }
    throw InputError(
        fmt::format("Convoke does not model the flag {} on {}. Name the flag's target with {}, if `convoke targets` "
                    "lists it.",
                    flag, target.name, setting_name(Setting::target)));
}

bool outgrows(const Type& type, std::uint32_t widest) {
    if (type.kind == Kind::vector) return type.size > widest;
    if (type.kind == Kind::floating || type.kind == Kind::complex) return widest == 0;
    // No convention takes a larger one apart.
    constexpr std::uint32_t max_bytes_in_registers = 256;
    if (type.size > max_bytes_in_registers || type.size == 0) return false;
    if (type.kind == Kind::array) return outgrows(*type.element, widest);
    return std::ranges::any_of(type.fields, [&](const Field& field) { return outgrows(*field.type, widest); });
}

}  // namespace

std::string last_flag(const Source& source, std::string_view patterns) {
    const auto flags = llvm::reverse(source.compiler_flags);
    const auto found = llvm::find_if(flags, [&](const std::string& flag) { return matches_flag(flag, patterns); });
    return found == flags.end() ? "" : *found;
}

Target target_under_flags(const Source& source, const Target& target) {
    Target result = target;
    for (const std::string_view patterns : rivals) result = changed_by(last_flag(source, patterns), result);
    return result;
}

std::vector<std::string> flags_for(const Source& source, const Target& target) {
    for (const std::string_view patterns : rivals) {
        const std::string flag = last_flag(source, patterns);
        if (!flag.empty() && !fits_target(flag, source, target)) refuse_for(flag, source, target);
    }
    std::vector<std::string> flags;
    for (const std::string& flag : source.compiler_flags) {
        if (is_unmodelled(flag, target)) refuse_for(flag, source, target);
        const bool is_settled = llvm::any_of(rivals, [&](auto patterns) { return matches_flag(flag, patterns); });
        const bool is_void = (target.system == System::windows && matches_flag(flag, "-f*[pP][iI][cCeE]")) ||
                             (target.compiler == Compiler::gcc && flag.starts_with("-Xclang=-fsanitize")) ||
                             flag.starts_with("-mfpmath=") || flag == "-mfpu=auto";
        // It says which instructions may be used, which headers ask.
        if (flag == "-mfloat-abi=softfp" || (!is_settled && !is_void)) flags.push_back(flag);
    }
    return flags;
}

RegisterLimit::RegisterLimit(const Source& source, const Target& target) : target_(target) {
    // Only the last processor counts, and a flag for one extension overrules it wherever that stands.
    if (const std::string flag = last_flag(source, "-march=*"); !flag.empty()) apply(flag.substr(2));
    for (const std::string& flag : source.compiler_flags) {
        if (flag.starts_with("-m") && !flag.starts_with("-march=")) apply(flag.substr(2));
    }
}

void RegisterLimit::narrow(std::uint32_t widest, const std::string& option) {
    if (widest >= widest_) return;
    widest_ = widest;
    cause_ = option;
}

void RegisterLimit::apply(const std::string& option) {
    if (target_.float_abi == FloatAbi::soft) return;
    if (matches_flag(option,
                     "general-regs-only no-x87 no-80387 soft-float *+nofp *+nofp+* *+nosimd* *+nothing fpu=none"))
        narrow(0, option);
    if (!is_x86(target_.architecture)) return;

    // x86-32 passes floats without SSE.
    const std::uint32_t without_sse = target_.architecture == Architecture::x86_32 ? 4 : 0;
    std::vector<std::string> features{option};
    if (option.starts_with("arch=") && llvm::X86::parseArchX86(option.substr(5)) != llvm::X86::CK_None) {
        llvm::SmallVector<llvm::StringRef> present;
        llvm::X86::getFeaturesForCPU(option.substr(5), present);
        features.assign(present.begin(), present.end());
        narrow(4, option);
    }
    for (const std::string& feature : features) {
        if (matches_flag(feature, "no-sse no-sse2") || (feature == "no-mmx" && without_sse != 0))
            narrow(without_sse, option);
        if (matches_flag(feature, "no-sse3 no-ssse3 no-sse4 no-sse4.? no-xsave no-avx")) narrow(16, option);
        if (matches_flag(feature, "no-avx2 no-fma no-f16c no-avx512f no-evex512")) narrow(32, option);
        const std::uint32_t given = matches_flag(feature, "avx512* avx10*")        ? 64
                                    : matches_flag(feature, "avx* fma* f16c")      ? 32
                                    : matches_flag(feature, "sse[2-4]* ssse3 aes") ? 16
                                                                                   : 0;
        states_sse2_ = states_sse2_ || given != 0 || feature == "arch=native";
        if (widest_ != 0) widest_ = std::max(widest_, given);
    }
}

std::string RegisterLimit::obstacle(const Signature& signature) const {
    if (cause_.empty()) return {};
    // Even x86-32 needs SSE for these.
    const std::uint32_t widest = signature.convention == Convention::x86_vectorcall && widest_ < 16 ? 0 : widest_;
    const auto is_moved = [&](const Type* type) { return outgrows(*type, widest); };
    return is_moved(signature.result) || std::ranges::any_of(signature.params, is_moved) ? cause_ : "";
}

}  // namespace convoke
