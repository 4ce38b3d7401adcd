#include "binary/accuracy.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "binary/built.hpp"

namespace convoke::testing {
namespace {

using ::testing::IsEmpty;

class Compiled : public ::testing::TestWithParam<std::string> {};

TEST_P(Compiled, EveryArgumentIsSeenAndNothingElse) {
    const Workshop shop;
    for (const std::string_view level : {"-O0", "-O2", "-Os"}) {
        shop.shell(fmt::format("{} {} -gdwarf-4 -c '{}' -o sample.o", GetParam(), level,
                               (source_folder() / "tests/binary/sample.c").string()));
        ReadsAccuracy reads;
        measure_reads(shop / "sample.o", reads);
        EXPECT_EQ(reads.functions, 16U) << level;
        EXPECT_THAT(reads.wrong, IsEmpty()) << level;
        EXPECT_THAT(reads.missed, IsEmpty()) << level;
    }
}

INSTANTIATE_TEST_SUITE_P(
    , Compiled,
    ::testing::Values("gcc", "clang-19", "i686-linux-gnu-gcc", "clang-19 --target=i686-linux-gnu",
                      "i686-w64-mingw32-gcc", "x86_64-w64-mingw32-gcc", "clang-19 --target=i686-windows-msvc",
                      "clang-19 --target=x86_64-windows-msvc", "clang-19 --target=x86_64-apple-macos",
                      "aarch64-linux-gnu-gcc", "clang-19 --target=arm64-apple-macos",
                      "clang-19 --target=aarch64-windows-msvc", "arm-linux-gnueabi-gcc", "arm-linux-gnueabihf-gcc",
                      "clang-19 --target=thumbv7em-none-eabihf", "arm-none-eabi-gcc -mcpu=cortex-m4"));

TEST(Accuracy, NewlibReadsOnlyItsArguments) {
    ReadsAccuracy reads;
    measure_reads("/usr/lib/arm-none-eabi/newlib/thumb/v7e-m+fp/hard/libm.a", reads);
    EXPECT_GT(reads.functions, 300U);
    EXPECT_THAT(reads.wrong, IsEmpty());
}

TEST(Accuracy, MicrosoftsCodeDoesWhatItsNamesSay) {
    const std::filesystem::path folder = source_folder() / "build/toolchains/binaries";
    for (const char* library : {"ia32/msvcp140.dll", "ia32/concrt140.dll", "x64/msvcp140.dll"}) {
        ReadsAccuracy reads;
        measure_names(folder / library, reads);
        EXPECT_GT(reads.functions, 150U) << library;
        EXPECT_THAT(reads.wrong, IsEmpty()) << library;
        EXPECT_GT(reads.found * 10, reads.places * 8) << library;
    }
}

TEST(Accuracy, WinePopsWhatItsNamesSay) {
    // Without unwind tables nothing tells where a function ends.
    const PopsAccuracy pops =
        measure_pops({"kernel32", "advapi32", "shlwapi", "ws2_32", "winmm"}, {"--remove-section=.eh_frame"});
    EXPECT_GT(pops.agreed, 1000U);
    EXPECT_THAT(pops.wrong, IsEmpty());
    EXPECT_LE(pops.undecided.size() * 50, pops.decided()) << fmt::format("{}", fmt::join(pops.undecided, "\n"));
}

}  // namespace
}  // namespace convoke::testing
