// Libraries and bindings that people use. Each finding that is expected here was looked into, and is true.

#include <gmock/gmock.h>

#include "check/workshop.hpp"

namespace convoke::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::IsSubsetOf;

constexpr std::string_view host_libraries = "/usr/lib/x86_64-linux-gnu/";

std::string host_library(std::string_view name) { return std::string(host_libraries).append(name); }

TEST(RealLibraries, ZlibAgreesWithItsHeader) {
    const Checked result = Workshop().check({"/usr/include/zlib.h", "--against", host_library("libz.so.1")});
    EXPECT_EQ(result.status, 0);
    EXPECT_GT(result.checked, 70);
}

TEST(RealLibraries, SqliteOnlyLacksWhatItsBuildLeavesOut) {
    const Workshop shop;
    const Checked result = shop.check({"/usr/include/sqlite3.h", "--against", host_library("libsqlite3.so.0")});
    EXPECT_GT(result.checked, 250);
    EXPECT_THAT(result.functions("missing", false), IsEmpty());
    EXPECT_THAT(result.functions("missing"), ::testing::Contains("sqlite3_win32_set_directory"));
    const std::string exported = shop.shell("nm -D " + host_library("libsqlite3.so.0"));
    for (const std::string& name : result.functions("missing"))
        EXPECT_EQ(exported.find(name + "\n"), exported.npos) << name;
}

TEST(RealLibraries, LibcAgreesWithItsHeaders) {
    std::string source = "#define _GNU_SOURCE\n";
    for (const char* header : {"stdio", "stdlib", "string", "unistd", "math", "time", "wchar", "signal", "pthread",
                               "netdb", "aio", "dirent", "ucontext", "setjmp"}) {
        source.append("#include <").append(header).append(".h>\n");
    }
    const Workshop shop;
    const Checked result = shop.check({source, "--against", host_library("libc.so.6"), host_library("libm.so.6")});
    EXPECT_THAT(result.functions("", false), IsEmpty());
    EXPECT_GT(result.checked, 1000);
    for (const std::string triple : {"i686-linux-gnu", "arm-linux-gnueabihf", "aarch64-linux-gnu"}) {
        const Checked other = shop.check({source, "--against", "/usr/" + triple + "/lib/libc.so.6"});
        EXPECT_THAT(other.functions("missing", false), IsEmpty()) << triple;
        EXPECT_GT(other.checked, 500) << triple;
    }
    // A linker script adds an archive that has it.
    EXPECT_THAT(shop.check({"int atexit(void (*f)(void));", "--against", host_library("libc.so.6")}).findings,
                IsEmpty());
}

TEST(RealLibraries, WhatRestsOnAGuessIsNoFinding) {
    const std::string toolchains = source_folder() / "build/toolchains/";
    const std::filesystem::path sdk = std::filesystem::directory_iterator(toolchains + "dotnet/lib/dotnet/sdk")->path();
    struct Row {
        std::string function;
        std::string source;
        std::string library;
        std::string verdict;
    };
    for (const Row& row : std::initializer_list<Row>{
             {"rl_generic_bind", "#include <stdio.h>\n#include <readline/readline.h>", host_library("libreadline.so.8"),
              ""},
             {"open", "int open(const char *, int);", host_library("libc.so.6"), ""},
             {"sem_open", "void *sem_open(const char *, int);", "/usr/i686-linux-gnu/lib/libc.so.6", "undecided"},
             {"execl", "int execl(const char *, const char *);", "/usr/i686-linux-gnu/lib/libc.so.6", "undecided"},
             {"atof", "int atof(void *);", host_library("libc.so.6"), "undecided"},
             {"atof", "double atof(void *);", host_library("libc.so.6"), ""},
             {"_Getdateorder", "int _Getdateorder(void);", toolchains + "binaries/ia32/msvcp140.dll", ""},
             {"__RTtypeid", "void *__RTtypeid(void *);", toolchains + "binaries/ia32/vcruntime140.dll", ""},
             {"__RTtypeid", "void *__RTtypeid(void);", toolchains + "binaries/ia32/vcruntime140.dll", "placement"},
             {"DllCanUnloadNow", "long DllCanUnloadNow(void);", sdk / "TestHostNetFramework/arm64/msdia140.dll", ""}}) {
        const Checked result = Workshop().check({row.source, "--function", row.function, "--against", row.library});
        EXPECT_EQ(result.verdict(row.function), row.verdict) << row.source << result.text(row.function);
        EXPECT_EQ(result.checked + result.undecided, 1) << row.source;
    }
}

TEST(RealLibraries, WineAgreesWithWindowsHeaders) {
    const std::string folder = "/usr/lib/i386-linux-gnu/wine/i386-windows/";
    const Checked result = Workshop().check(
        {"#include <windows.h>", "--against", folder + "kernel32.dll", folder + "user32.dll", folder + "winspool.drv"});
    EXPECT_GT(result.checked, 1000);
    // MinGW's winspool.h declares the first without WINAPI, and gives the second narrow text's PRINTER_DEFAULTS.
    EXPECT_THAT(result.functions("", false), ElementsAre("ExtDeviceMode", "OpenPrinter2W"));
}

TEST(RealBindings, GlibSharpHasItsKnownFaultsAndNoOthers) {
    const std::string assembly = "/usr/lib/cli/glib-sharp-2.0/glib-sharp.dll";
    const Workshop shop;
    const Checked by_header = shop.check({assembly, "--against", "#include <glib-object.h>", "-I",
                                          "/usr/include/glib-2.0", "-I", host_library("glib-2.0/include")});
    EXPECT_GT(by_header.checked, 150);
    const std::set<std::string> faulty = by_header.functions("", false);
    EXPECT_THAT(faulty,
                ElementsAre("g_file_get_contents", "g_filename_from_utf8", "g_filename_to_utf8", "g_log_remove_handler",
                            "g_logv", "g_markup_escape_text", "g_ptr_array_copy", "g_signal_connect_closure",
                            "g_signal_connect_data", "g_signal_handler_disconnect", "g_signal_handler_is_connected"));

    // The machine code alone shows most of them, and nothing that the headers do not.
    const Checked by_code =
        shop.check({assembly, "--against", host_library("libglib-2.0.so.0"), host_library("libgobject-2.0.so.0")});
    EXPECT_THAT(by_code.functions("missing", false), IsSubsetOf(faulty));
    EXPECT_EQ(by_code.verdict("g_logv"), "placement");
}

TEST(RealBindings, DotnetAgreesWithItsOwnNativeLibrary) {
    const std::filesystem::path versions =
        source_folder() / "build/toolchains/dotnet/lib/dotnet/shared/Microsoft.NETCore.App";
    const std::filesystem::path folder = std::filesystem::directory_iterator(versions)->path();
    const Checked result =
        Workshop().check({folder / "System.Private.CoreLib.dll", "--against", folder / "libSystem.Native.so"});
    EXPECT_EQ(result.status, 0);
    EXPECT_GT(result.checked, 50);
}

}  // namespace
}  // namespace convoke::testing
