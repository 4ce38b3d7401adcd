// An installed Convoke, as a stranger's project meets it.

#include "project/shell.hpp"

namespace convoke::testing {
namespace {

using ::testing::HasSubstr;

class Installed : public InShell {
protected:
    void SetUp() override { shell(R"(cmake --install "$BUILD" --prefix "$PREFIX")"); }
};

TEST_F(Installed, CMakeBuildsTheExamples) {
    shell(
        R"(cmake -G Ninja -S "$SOURCE/examples" -B out -DCMAKE_PREFIX_PATH="$PREFIX" -DCMAKE_CXX_COMPILER=clang++-19; ninja -C out)");
    EXPECT_EQ(shell("out/example_sort"), "19\n25\n12\n7\n40\n");
    EXPECT_EQ(shell("out/example_call"), "3 remainder 2\n");
    EXPECT_EQ(shell("out/example_callback"), "4.5\n");
}

TEST_F(Installed, PkgConfigLinksCProgramsEachWay) {
    EXPECT_EQ(shell(R"(export PKG_CONFIG_PATH=$PREFIX/lib/pkgconfig LD_LIBRARY_PATH=$PREFIX/lib
                       for linking in "" -static; do
                           cc -std=c99 -pedantic -Wall -Werror $linking "$SOURCE/examples/callback.c" $(pkg-config --cflags --libs convoke)
                           ./a.out
                       done)"),
              "4.5\n4.5\n");
}

TEST_F(Installed, TheLibffiReplacementStaysInItsOwnFolder) {
    EXPECT_EQ(shell(R"(cd "$PREFIX"; find . -name '*ffi*' -not -type d -not -name '*.md' | LC_ALL=C sort)"),
              "./include/convoke/libffi/ffi.h\n./include/convoke/libffi/ffitarget.h\n./lib/convoke/libffi.so\n"
              "./lib/convoke/libffi.so.8\n./lib/convoke/pkgconfig/libffi.pc\n");
    folder.write("version.c", "#include <ffi.h>\n#include <stdio.h>\nint main(void) { puts(ffi_get_version()); }\n");
    EXPECT_EQ(
        shell(
            R"(cc -std=c99 -pedantic -Werror version.c $(PKG_CONFIG_PATH=$PREFIX/lib/convoke/pkgconfig pkg-config --cflags --libs libffi)
                       ./a.out)"),
        "3.8.0\n");
    EXPECT_THAT(shell(R"("$PREFIX/bin/convoke" run -- ldd /usr/bin/gjs)"),
                HasSubstr(prefix + "/lib/convoke/libffi.so.8"));
}

TEST_F(Installed, TheToolExplainsAndCalls) {
    EXPECT_THAT(shell(R"("$PREFIX/bin/convoke" explain 'size_t f(uint32_t n)' --target win64)"), HasSubstr("rcx"));
    EXPECT_THAT(shell(R"("$PREFIX/bin/convoke" call libm.so.6 '#include <math.h>' --function pow 2 10)"),
                HasSubstr("1024"));
}

}  // namespace
}  // namespace convoke::testing
