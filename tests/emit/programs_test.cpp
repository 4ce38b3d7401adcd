// The command's output in real programs: real symbols, shared libraries, C++ objects and exceptions.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "emit/objects.hpp"
#include "report/listing/bridge.hpp"
#include "support/process.hpp"

namespace convoke::testing {
namespace {

struct Platform {
    std::string target;
    std::string convention;
    /// Commands that have $S for the sample's folder and $F for the compiler's options, and the listings in *.o.
    std::string build;
    /// Empty where the program can be linked here, and not run.
    std::string run;
};

Platform on_linux(const std::string& target, std::string convention, const std::string& emulator) {
    // The library is shared and the program position-independent, so that the calls go through the loader.
    return {
        target, std::move(convention),
        fmt::format("{0}-g++ $F -fPIC -shared $S/library.cpp -o library.so\n"
                    "{0}-g++ $F -fPIE -pie $S/program.cpp *.o ./library.so -Wl,-z,text,--fatal-warnings -o program\n"
                    "! readelf -lW program | grep 'GNU_STACK.*RWE'",
                    target),
        emulator + " ./program"};
}

Platform with_mingw(const std::string& processor, std::string convention) {
    return {processor + "-windows-gnu", std::move(convention),
            processor + "-w64-mingw32-g++ $F -static $S/*.cpp *.o -Wl,--disable-stdcall-fixup -o program.exe",
            "wine program.exe"};
}

Platform with_clang(const std::string& target, std::string convention, const std::string& linker, std::string run) {
    return {target, std::move(convention),
            fmt::format("clang-19 --target={} $F -fno-exceptions -fno-rtti -fno-stack-protector -mno-stack-arg-probe "
                        "-c $S/*.cpp $S/*.c\n{} *.o",
                        target, linker),
            std::move(run)};
}

std::vector<Platform> platforms() {
    const std::string link = "lld-link-19 /nodefaultlib /entry:main /subsystem:console /out:program.exe";
    const std::string ld64 = "ld64.lld-19 -platform_version macos 13 13 -o program -arch ";
    const auto qemu = [](const std::string& name, const std::string& processor, std::string convention = "") {
        return on_linux(name, std::move(convention), fmt::format("qemu-{} -L /usr/{}", processor, name));
    };
    return {on_linux("x86_64-linux-gnu", "ms_abi", ""),
            on_linux("i686-linux-gnu", "regparm(3)",
                     "/usr/i686-linux-gnu/lib/ld-linux.so.2 --library-path /usr/i686-linux-gnu/lib"),
            qemu("aarch64-linux-gnu", "aarch64"),
            qemu("arm-linux-gnueabi", "arm"),
            qemu("arm-linux-gnueabihf", "arm", R"(pcs("aapcs"))"),
            qemu("riscv64-linux-gnu", "riscv64"),
            with_mingw("i686", "fastcall"),
            with_mingw("x86_64", "sysv_abi"),
            with_clang("i686-windows-msvc", "stdcall", link + " /safeseh", "wine program.exe"),
            with_clang("x86_64-windows-msvc", "vectorcall", link, "wine program.exe"),
            with_clang("aarch64-windows-msvc", "", link, ""),
            with_clang("x86_64-apple-macos", "ms_abi", ld64 + "x86_64", ""),
            with_clang("arm64-apple-macos", "", ld64 + "arm64", "")};
}

class Programs : public ::testing::TestWithParam<Platform> {};

TEST_P(Programs, LinkWithListingsAndRun) {
    const Platform& platform = GetParam();
    const std::string sample = source_folder() / "tests/emit/sample";
    const std::string convention = fmt::format("CONVENTION=__attribute__(({}))", platform.convention);
    const ScratchFolder folder;
    std::string commands;
    int files = 0;
    const auto emit = [&](std::vector<std::string> words, const std::vector<std::string>& functions) {
        words.insert(words.begin(), {"emit", sample + "/api.hpp", "-t", platform.target, "-D", convention, "--as"});
        for (const std::string& function : functions) words.insert(words.end(), {"--function", function});
        if (is_x86(find_target(platform.target)->architecture))
            words.insert(words.end(), {"--syntax", files % 2 == 0 ? "intel" : "att"});
        const Outcome outcome = run_convoke(words);
        ASSERT_EQ(outcome.status, 0) << outcome.err;
        commands +=
            fmt::format("{} {}\n", assembler_in(outcome.out), folder.write(fmt::format("{}.s", files++), outcome.out));
    };
    std::vector<std::string> called{"mix", "reverse", "sum", "mod", "scale", "Shape::sides"};
    if (platform.target != "i686-windows-msvc") called.emplace_back("longer");
    emit({"caller", "--varargs", "double, int"}, called);
    emit({"callee"}, {"scale", "measure"});
    emit({"adapter", "--name", "reverse_adapter"}, {"reverse"});
    emit({"adapter", "--name", "scale_adapter"}, {"scale"});

    const RunOptions options{.environment = {"S=" + sample, "F=-O2 -w -D" + convention, "WINEDEBUG=-all",
                                             "WINEDLLOVERRIDES=mscoree,mshtml=;winemenubuilder.exe=d"},
                             .folder = folder.path(),
                             .timeout_seconds = 300};
    const Outcome built = run({"sh", "-ec", commands + platform.build}, options);
    ASSERT_EQ(built.status, 0) << built.err;
    EXPECT_EQ(built.err, "");
    if (platform.run.empty()) return;
    const Outcome ran = run({"sh", "-c", platform.run}, options);
    EXPECT_EQ(ran.status, 0) << "the line of sample/program.cpp, or a signal: " << ran.err;
}

INSTANTIATE_TEST_SUITE_P(Targets, Programs, ::testing::ValuesIn(platforms()),
                         [](const auto& platform) { return listing::identifier_for(platform.param.target); });

}  // namespace
}  // namespace convoke::testing
