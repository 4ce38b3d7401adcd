// The other ways to take Convoke in: Debian packages, and FetchContent.

#include "project/shell.hpp"

namespace convoke::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class Stranger : public InShell {
protected:
    /// A project in `language`, whose one program is an example.
    void write_project(const std::string& language, const std::string& taking, const std::string& example) const {
        folder.write("CMakeLists.txt",
                     "cmake_minimum_required(VERSION 3.25)\nproject(app " + language + ")\n" + taking +
                         "set(CMAKE_CXX_STANDARD 20)\nforeach(library convoke static)\n"
                         "add_executable(with_${library} $ENV{SOURCE}/examples/" +
                         example +
                         ")\n"
                         "target_link_libraries(with_${library} convoke::${library})\nendforeach()\n");
    }
};

TEST_F(Stranger, PackagesKeepTheLibraryApartFromTheTool) {
    shell(R"(cpack --config "$BUILD/CPackConfig.cmake" -B . -D CPACK_DEBIAN_COMPRESSION_TYPE=zstd)");
    const auto depends = [&](const std::string& name) { return shell("dpkg-deb --field " + name + "_*.deb Depends"); };
    EXPECT_THAT(depends("libconvoke0"), ::testing::MatchesRegex("libc6 [^,]*"));
    EXPECT_THAT(depends("convoke-libffi"), ::testing::MatchesRegex("libc6 [^,]*"));
    EXPECT_THAT(depends("libconvoke-dev"), AllOf(HasSubstr("libconvoke0 (= "), Not(HasSubstr("llvm"))));
    EXPECT_THAT(depends("convoke"), AllOf(HasSubstr("libllvm19"), HasSubstr("libclang-cpp19"),
                                          HasSubstr("libclang-common-19-dev"), HasSubstr("convoke-libffi")));

    shell("for package in libconvoke0 libconvoke-dev; do dpkg -x ${package}_*.deb root; done");
    EXPECT_THAT(shell("readelf --dynamic root/usr/lib/libconvoke.so"), HasSubstr("soname: [libconvoke.so.0]"));
    write_project("C", "find_package(convoke 0.1 REQUIRED)\n", "callback.c");
    EXPECT_EQ(shell("cmake -G Ninja -B out -DCMAKE_PREFIX_PATH=$PWD/root/usr >&2; ninja -C out >&2; out/with_convoke; "
                    "out/with_static"),
              "4.5\n4.5\n");

    shell("for package in convoke convoke-libffi; do dpkg -x ${package}_*.deb root; done");
    EXPECT_THAT(shell("root/usr/bin/convoke explain 'size_t f(int n)' --target win64"), HasSubstr("rcx"));
    EXPECT_THAT(shell(R"(echo 'int twice(int n) { return 2 * n; }' | cc -g -shared -xc - -o twice.so
                         root/usr/bin/convoke check 'int twice(double n)' --against twice.so || echo "status $?")"),
                HasSubstr("status 1"));
}

/// Only the library's own files are in the repository, and Clang builds them.
TEST_F(Stranger, FetchContentNeedsNothingElse) {
    shell(R"(mkdir repository; cd "$SOURCE"
             cp -r --parents CMakeLists.txt cmake include src/{model,lower,moves,isa,os,runtime,libffi} "$OLDPWD/repository"
             cd "$OLDPWD/repository"; git init -q -b main; git add .; git -c user.name=a -c user.email=a@example.org commit -qm a)");
    const std::string taking = "include(FetchContent)\nFetchContent_Declare(convoke GIT_REPOSITORY file://" +
                               folder / "repository" + " GIT_TAG main)\nFetchContent_MakeAvailable(convoke)\n";
    const std::string build =
        R"(CC=clang-19 CXX=clang++-19 cmake -G Ninja -B out >&2; ninja -C out with_convoke with_static >&2
                                 out/with_convoke; out/with_static)";
    write_project("C", taking, "callback.c");
    EXPECT_EQ(shell(build), "4.5\n4.5\n");
    write_project("C CXX", taking, "call.cpp");
    EXPECT_EQ(shell(build), "3 remainder 2\n3 remainder 2\n");
    EXPECT_EQ(shell("grep -c -i -E '^(CONVOKE_LLVM|GTest|fmt|CLI11)' out/CMakeCache.txt || true"), "0\n");
}

}  // namespace
}  // namespace convoke::testing
