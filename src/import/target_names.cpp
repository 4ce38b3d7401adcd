#include "import/target_names.hpp"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>
#include <llvm/TargetParser/Triple.h>

#include <algorithm>

#include "common/input_error.hpp"

namespace convoke {
namespace {

using llvm::StringRef;
using llvm::Triple;

/// A triple without its vendor, versions and sub-architecture.
struct Platform {
    Triple::ArchType architecture;
    Triple::OSType system;
    Triple::EnvironmentType environment;
    Triple::ObjectFormatType format;

    friend bool operator==(const Platform&, const Platform&) = default;
};

Platform platform_of(const Triple& triple) {
    Platform platform{triple.getArch(), triple.getOS(), triple.getEnvironment(), triple.getObjectFormat()};
    if (platform.architecture == Triple::thumb) platform.architecture = Triple::arm;
    if (triple.isMacOSX()) platform.system = Triple::MacOSX;
    if (triple.isOSLinux() && platform.environment == Triple::UnknownEnvironment) platform.environment = Triple::GNU;
    return platform;
}

/// LLVM goes by how a word starts, and drops one that it does not know: `arm-lnux-eabi` would pass for bare metal.
bool is_understood(StringRef name, const Triple& triple) {
    static const llvm::Regex known(
        "^((linux|windows|win32|mingw(32|64)(ucrt)?|ucrt|darwin|macosx?|msvc|gnu|gnullvm|(gnu)?eabi(hf)?|elf|coff|"
        "macho)"
        "[0-9.]*|unknown|none)?$");
    static const llvm::Regex telling("alpine|musl|uclibc|android|^(linux|mingw|gnu|eabi|windows|darwin|macos|msvc)");
    const bool has_system = triple.getOS() != Triple::UnknownOS;
    const auto is_plain = [&](StringRef word) {
        const bool is_vendor = word == triple.getVendorName() && !telling.match(word) &&
                               (has_system || triple.getVendor() != Triple::UnknownVendor);
        return word == triple.getArchName() || is_vendor || known.match(word);
    };
    // Rust's `linux-none` has no C library.
    return llvm::all_of(llvm::split(name, '-'), is_plain) && !(has_system && triple.getEnvironmentName() == "none") &&
           !triple.isWindowsArm64EC();
}

/// Whether the target's macros and listings are right for the processor that a triple names.
bool has_processor(const Target& target, StringRef name) {
    const auto is_one_of = [&](std::initializer_list<StringRef> names) { return llvm::is_contained(names, name); };
    if (target.architecture != Architecture::arm32) return !is_one_of({"i486", "i586", "x86_64h", "arm64e"});
    if (target.system == System::bare_metal) return is_one_of({"arm", "thumb", "thumbv7em", "armv7em"});
    if (target.float_abi == FloatAbi::soft) return is_one_of({"arm", "armv5te", "armv5tel"});
    return is_one_of({"arm", "armv7", "armv7a", "armv7l", "armv7hl", "thumbv7", "thumbv7a"});
}

std::string triple_for(std::string_view spelling) {
    std::string name = StringRef(spelling).trim().lower();
    const auto* short_name = std::ranges::find(short_target_names, name, &ShortName::name);
    if (short_name != short_target_names.end()) return std::string(short_name->target);
    if (name.starts_with("x86-64")) name[3] = '_';
    // Rust names the extensions that Linux takes for granted.
    if (name.starts_with("riscv64gc")) name.erase(7, 2);
    // A processor alone stands for Linux on it.
    return name.find('-') == name.npos ? name + "-linux-gnu" : name;
}

/// The target whose calls are the triple's, whatever its processor.
const Target* target_with_abi(const std::string& name, const Triple& triple) {
    // Fedora and openSUSE call their hard-float systems `armv7hl-…-gnueabi`.
    const bool hides_hard_float = triple.getArchName().ends_with("hl") && !triple.getEnvironmentName().ends_with("hf");
    if (!is_understood(name, triple) || hides_hard_float) return nullptr;
    const auto* found = std::ranges::find(targets, platform_of(triple), [](const Target& target) {
        return platform_of(Triple(Triple::normalize(target.name)));
    });
    return found == targets.end() ? nullptr : found;
}

const Target* with_ucrt(const Target& target, Compiler compiler) {
    static constexpr auto variants = [] {
        const Target narrow = *find_target("i686-windows-gnu");
        const Target wide = *find_target("x86_64-windows-gnu");
        std::array all{narrow, narrow.with(Compiler::clang), wide, wide.with(Compiler::clang)};
        for (Target& variant : all) variant.has_ucrt = true;
        return all;
    }();
    const auto* found = std::ranges::find_if(
        variants, [&](const Target& variant) { return variant.name == target.name && variant.compiler == compiler; });
    return found == variants.end() ? nullptr : found;
}

/// One letter is wrong, or two have changed places. Another digit or another real processor is no slip.
bool is_slip_for(StringRef typed, StringRef known) {
    const auto digits = [](StringRef text) { return llvm::to_vector(llvm::make_filter_range(text, llvm::isDigit)); };
    const StringRef processor = typed.split('-').first;
    if (Triple(processor).getArch() != Triple::UnknownArch && processor != known.split('-').first) return false;
    const unsigned distance = typed.edit_distance(known, true, 2);
    return distance == 1 ? digits(typed) == digits(known) : distance == 2 && std::ranges::is_permutation(typed, known);
}

}  // namespace

const Target* match_target(std::string_view spelling) {
    const std::string name = triple_for(spelling);
    const Triple triple(Triple::normalize(name));
    const Target* target = target_with_abi(name, triple);
    if (target == nullptr || !has_processor(*target, triple.getArchName())) return nullptr;
    // Rust's name for Clang with MinGW's headers.
    if (StringRef(name).contains("gnullvm")) return with_ucrt(*target, Compiler::clang);
    return StringRef(name).contains("ucrt") ? with_ucrt(*target, target->compiler) : target;
}

std::string why_no_target(std::string_view spelling) {
    const std::string name = triple_for(spelling);
    const Triple triple(Triple::normalize(name));
    const Target* target = target_with_abi(name, triple);
    if (target != nullptr && !has_processor(*target, triple.getArchName())) {
        return fmt::format("'{}' is no target: it has the conventions of {}, but other macros and instructions.",
                           spelling, target->name);
    }
    std::vector<std::string_view> meant;
    const auto consider = [&](std::string_view known) {
        if (is_slip_for(StringRef(spelling).trim().lower(), known)) meant.push_back(known);
    };
    for (const Target& known : targets) consider(known.name);
    for (const ShortName& known : short_target_names) consider(known.name);
    return fmt::format("unknown target '{}'.{}", spelling,
                       meant.size() == 1 ? fmt::format(" Did you mean '{}'?", meant[0]) : "");
}

Target built_by(std::optional<Compiler> compiler, const Target& target) {
    if (!compiler || builds_for(*compiler, target)) return target.with(compiler.value_or(target.compiler));
    const Compiler own = find_target(target.name)->compiler;
    throw InputError(fmt::format("{} does not build for {}. Use {}{}, or another target; `convoke targets` lists them.",
                                 name_of(*compiler), target.name, setting_name(Setting::compiler, name_of(own)),
                                 own == Compiler::clang ? "" : " or clang"));
}

}  // namespace convoke
