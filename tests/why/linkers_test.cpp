// Each log here is written by a real linker, on a fault that the case plants.

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <llvm/Support/JSON.h>

#include "commands/why/why.hpp"
#include "support/process.hpp"

namespace convoke::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

struct Toolchain {
    /// Each is followed by its files.
    std::string compile;
    std::string link;
};

const std::string lld_link = "lld-link-19 /dll /noentry /nodefaultlib /opt:noref /out:out.dll";
const Toolchain bfd{"g++", "ld.bfd -e user"};
const Toolchain gold{"g++", "ld.gold -e user"};
const Toolchain lld{"g++", "ld.lld-19 -e user"};
const Toolchain mingw{"i686-w64-mingw32-g++", "i686-w64-mingw32-ld --disable-stdcall-fixup -e _user"};
const Toolchain mingw_fixup{"i686-w64-mingw32-g++", "i686-w64-mingw32-ld -e _user"};
const Toolchain mingw_lld{"i686-w64-mingw32-g++", "ld.lld-19 -m i386pe --disable-stdcall-fixup -e user"};
const Toolchain mingw64{"x86_64-w64-mingw32-g++", "x86_64-w64-mingw32-ld -e user"};
const Toolchain win32{"clang++-19 --target=i686-windows-msvc -fno-rtti", lld_link};
const Toolchain win64{"clang++-19 --target=x86_64-windows-msvc -fno-rtti", lld_link};
const Toolchain apple{"clang++-19 --target=arm64-apple-macos11",
                      "ld64.lld-19 -arch arm64 -platform_version macos 11 11 -e _user"};
const Toolchain apple_demangling{apple.compile, apple.link + " -demangle"};

struct Case {
    std::vector<Toolchain> toolchains;
    /// Declarations, and an expression that uses them.
    std::string declared;
    std::string used;
    std::string defined;
    Cause cause;
    /// Part of the symbol that is found.
    std::string found{};
    /// Makes `lib` from `lib.cpp`. The toolchain's compiler is `$CXX`.
    std::string make = "$CXX -c lib.cpp -o lib";
    bool is_linked = true;
};

void hold(const Case& test) {
    for (const Toolchain& toolchain : test.toolchains) {
        const ScratchFolder folder;
        folder.write("user.cpp", fmt::format("{}\nextern \"C\" void user() {{ {}; }}\n", test.declared, test.used));
        folder.write("lib.cpp", test.defined);
        const Outcome built = run({"bash", "-ec", "$CXX -w -c user.cpp -o user.o; " + test.make},
                                  {.environment = {"CXX=" + toolchain.compile}, .folder = folder.path()});
        ASSERT_EQ(built.status, 0) << built.err;
        const std::string log =
            run({"bash", "-c", toolchain.link + " user.o" + (test.is_linked ? " ./lib" : "") + " 2>&1"},
                {.folder = folder.path()})
                .out;
        SCOPED_TRACE(test.declared + "\n" + toolchain.link + "\n" + log);
        const WhyReport report = explain_link_log(log, {.against = {folder / "lib"}});
        ASSERT_EQ(report.errors.size(), 1U);
        EXPECT_EQ(name_of(report.errors[0].cause), name_of(test.cause)) << report.errors[0].message;
        EXPECT_THAT(report.errors[0].found, HasSubstr(test.found));
        EXPECT_NE(report.errors[0].fix, "");
    }
}

const std::vector<Toolchain> everywhere{bfd,     gold,  lld,   mingw, mingw_lld,
                                        mingw64, win32, win64, apple, apple_demangling};
const std::vector<Toolchain> on_win32{mingw, mingw_lld, win32};
const std::string c_sum = "extern \"C\" int sum(int a, int b) { return a + b; }";
const std::string stdcall_sum = "extern \"C\" int __stdcall sum(int a, int b) { return a + b; }";

TEST(Linkers, Convention) {
    hold({{mingw, mingw_fixup, mingw_lld, win32},
          "extern \"C\" int __stdcall sum(int, int);",
          "sum(1, 2)",
          c_sum,
          Cause::convention,
          "_sum"});
    hold({{mingw, mingw_fixup, win32},
          "extern \"C\" int sum(int, int);",
          "sum(1, 2)",
          stdcall_sum,
          Cause::convention,
          "_sum@8"});
    hold({{mingw, win32},
          "extern \"C\" int __fastcall sum(int, int);",
          "sum(1, 2)",
          stdcall_sum,
          Cause::convention,
          "_sum@8"});
    hold({on_win32, "int __stdcall sum(int, int);", "sum(1, 2)", "int sum(int a, int b) { return a + b; }",
          Cause::convention, "sum"});
    hold({{mingw, win32},
          "struct K { int m(int); };",
          "K().m(1)",
          "struct K { int __stdcall m(int); }; int __stdcall K::m(int a) { return a; }",
          Cause::convention});
}

TEST(Linkers, Linkage) {
    hold({everywhere, "int sum(int, int);", "sum(1, 2)", c_sum, Cause::linkage, "sum"});
    hold({everywhere, "extern \"C\" int sum(int, int);", "sum(1, 2)", "int sum(int a, int b) { return a + b; }",
          Cause::linkage, "sum"});
    hold({{mingw, win64},
          "extern \"C\" __declspec(dllimport) int sum(int, int);",
          "sum(1, 2)",
          c_sum,
          Cause::linkage,
          "sum",
          "$CXX -c lib.cpp -o lib.o; llvm-ar-19 rc lib lib.o"});
}

TEST(Linkers, Parameters) {
    hold({everywhere, "namespace n { int f(const char *, long); }", "n::f(0, 2)",
          "namespace n { int f(char *, long) { return 1; } }", Cause::parameters, "f"});
    hold({{bfd, win32},
          "struct K { K(int); };",
          "K k(1)",
          "struct K { K(long); }; K::K(long) {}",
          Cause::parameters,
          "K"});
    hold({{gold, win64},
          "struct K { int operator()() const; };",
          "K()()",
          "struct K { int operator()(); }; int K::operator()() { return 1; }",
          Cause::parameters,
          "K"});
    hold({on_win32, "extern \"C\" int __stdcall sum(int, int, int);", "sum(1, 2, 3)", stdcall_sum, Cause::parameters,
          "_sum@8"});
}

TEST(Linkers, LibraryAbi) {
    const std::string string = "#include <bits/stringfwd.h>\n";
    const std::string old_abi = "$CXX -D_GLIBCXX_USE_CXX11_ABI=0 -c lib.cpp -o lib";
    hold({{bfd, gold, lld, mingw},
          string + "void greet(const std::string *);",
          "greet(0)",
          string + "void greet(const std::string *) {}",
          Cause::library_abi,
          "greetPKSs",
          old_abi});
    hold({{bfd, lld},
          "#define _GLIBCXX_USE_CXX11_ABI 0\n" + string + "std::string *name();",
          "name()",
          string + "std::string *name() { return 0; }",
          Cause::library_abi,
          "cxx11"});
    hold({{win64},
          "int f(int);",
          "f(1)",
          "int f(int a) { return a; }",
          Cause::library_abi,
          "_Z1fi",
          mingw64.compile + " -c lib.cpp -o lib"});
}

TEST(Linkers, Architecture) {
    const std::string declared = "extern \"C\" int sum(int, int);";
    hold({{bfd, gold, lld},
          declared,
          "sum(1, 2)",
          c_sum,
          Cause::architecture,
          "",
          "i686-linux-gnu-g++ -c lib.cpp -o lib"});
    hold({{mingw64, win64},
          declared,
          "sum(1, 2)",
          c_sum,
          Cause::architecture,
          "_sum",
          win32.compile + " -c lib.cpp -o lib.o; llvm-ar-19 rc lib lib.o"});
    hold({{mingw, win32},
          declared,
          "sum(1, 2)",
          c_sum,
          Cause::architecture,
          "sum",
          win64.compile + " -c lib.cpp -o lib.o; llvm-ar-19 rc lib lib.o"});
    hold({{apple},
          declared,
          "sum(1, 2)",
          c_sum,
          Cause::architecture,
          "_sum",
          "$CXX --target=x86_64-apple-macos11 -c lib.cpp -o lib"});
    const std::string cortex = "arm-none-eabi-g++ -mcpu=cortex-m4 -fno-exceptions";
    hold({{{cortex, "arm-none-eabi-ld -e user"}, {cortex, "arm-linux-gnueabi-ld.gold -e user"}},
          declared,
          "sum(1, 2)",
          c_sum,
          Cause::architecture,
          "",
          "$CXX -mfloat-abi=hard -c lib.cpp -o lib"});
}

TEST(Linkers, NotExported) {
    const std::string declared = "extern \"C\" int sum(int, int);";
    hold({{bfd, gold, lld},
          declared,
          "sum(1, 2)",
          c_sum,
          Cause::not_exported,
          "sum",
          "$CXX -shared -nostdlib -fvisibility=hidden lib.cpp -o lib"});
    hold({{bfd, win32, apple},
          "int f(int);",
          "f(1)",
          "__attribute__((used)) static int f(int a) { return a; }",
          Cause::not_exported,
          "f"});
    hold({{mingw},
          declared,
          "sum(1, 2)",
          c_sum + " __declspec(dllexport) void other() {}",
          Cause::not_exported,
          "_sum",
          "$CXX -shared -nostdlib lib.cpp -o lib.dll; mv lib.dll lib"});
}

TEST(Linkers, NotLinkedOrNotDefined) {
    const std::string header = "template <class T> struct Box { T get(const Box<Box<T>> *) const; };";
    hold(
        {everywhere, header, "Box<int>().get(0)",
         header + "template <class T> T Box<T>::get(const Box<Box<T>> *) const { return 0; } template struct Box<int>;",
         Cause::not_linked, "get", "$CXX -c lib.cpp -o lib", false});
    hold({{bfd, win32},
          "struct K { static int count; };",
          "K::count = 1",
          "struct K { static int count; }; int K::count;",
          Cause::not_linked,
          "count",
          "$CXX -c lib.cpp -o lib",
          false});
    hold({{bfd, win64, apple}, "struct K { int sum(int, int); };", "K().sum(1, 2)", c_sum, Cause::not_defined});
}

TEST(Linkers, EveryNameOfTheCxxLibraryIsFound) {
    const ScratchFolder folder;
    folder.write("user.cpp", R"(#include <fstream>
        #include <iostream>
        int main(int, char** words) { std::string s(words[0]); std::ifstream file(s); file >> s; std::cout << s << "x" << 1.5 << new int << std::endl; })");
    std::string library = run({"g++", "-print-file-name=libstdc++.so"}).out;
    library.pop_back();
    for (const std::string abi : {"0", "1"}) {
        const std::string log =
            run({"gcc", "-D_GLIBCXX_USE_CXX11_ABI=" + abi, "user.cpp"}, {.folder = folder.path()}).err;
        const WhyReport report = explain_link_log(log, {.against = {library}});
        EXPECT_GT(report.errors.size(), 10U);
        for (const LinkError& error : report.errors) EXPECT_EQ(name_of(error.cause), "not_linked") << error.symbol;
    }
}

TEST(Linkers, AnUndecoratedExportIsJudgedByItsCode) {
    const std::string dll =
        "i686-w64-mingw32-g++ -O2 -s -shared -nostdlib -Wl,--kill-at lib.cpp -o lib.dll; mv lib.dll lib";
    const std::string declared = "extern \"C\" __declspec(dllimport) int __stdcall ";
    hold({{mingw, win32}, declared + "sum(int, int);", "sum(1, 2)", stdcall_sum, Cause::not_linked, "sum", dll, false});
    hold({{win32}, declared + "sum(int, int);", "sum(1, 2)", c_sum, Cause::convention, "sum", dll, false});
    hold(
        {{win32}, declared + "sum(int, int, int);", "sum(1, 2, 3)", stdcall_sum, Cause::parameters, "sum", dll, false});
}

TEST(Linkers, AFileThatCannotBeSearchedLeavesTheCauseUnknown) {
    for (const auto& [make, cause] : std::vector<std::pair<std::string, Cause>>{
             {"gcc -c lib.c", Cause::not_linked},
             {"echo 'INPUT(other.o)' > lib.so", Cause::not_defined},
             {"gcc -flto -c lib.c", Cause::unknown},
             {"clang-19 -flto -c lib.c", Cause::unknown},
             {"clang-19 -flto -c lib.c; llvm-ar-19 rc lib.a lib.o; rm lib.o", Cause::unknown},
             {"echo '--- !tapi-tbd' > lib.tbd", Cause::unknown}}) {
        const ScratchFolder folder;
        folder.write("lib.c", "int sum(void) { return 0; }");
        folder.write("other.c", "int other;");
        ASSERT_EQ(run({"bash", "-ec", "gcc -c other.c; " + make}, {.folder = folder.path()}).status, 0);
        const WhyReport report =
            explain_link_log("a.c:(.text+0x5): undefined reference to `sum'\n", {.against = {folder / "."}});
        ASSERT_EQ(report.errors.size(), 1U);
        EXPECT_EQ(name_of(report.errors[0].cause), name_of(cause)) << make;
    }
}

TEST(Command, SearchesFoldersAndAnswersInJson) {
    const ScratchFolder folder;
    folder.write("user.c", "int sum(int, int), gone(void); int main(void) { return sum(1, 2) + gone() + sum(3, 4); }");
    folder.write("lib.cpp", "int sum(int a, int b) { return a + b; }");
    const std::string log = run({"bash", "-c",
                                 "mkdir -p out/deep; g++ -c lib.cpp -o out/deep/lib.o; cp lib.cpp out; head -c 99 "
                                 "out/deep/lib.o > out/cut.o; gcc user.c out/deep/lib.o 2>&1"},
                                {.folder = folder.path()})
                                .out;
    const auto why = [&](std::vector<std::string> arguments, const std::string& input) {
        arguments.insert(arguments.begin(), {"why", "-"});
        return run_convoke(std::move(arguments), {.input = input, .folder = folder.path()});
    };
    const Outcome outcome = why({"--against", "out", "--format", "json"}, log);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("'out/cut.o' is truncated"));
    std::vector<std::string> rows;
    const llvm::json::Value document = llvm::cantFail(llvm::json::parse(outcome.out));
    for (const llvm::json::Value& entry : *document.getAsObject()->getArray("errors")) {
        const llvm::json::Object& error = *entry.getAsObject();
        rows.push_back(llvm::formatv("{0} {1} {2} {3}", *error.get("symbol"), *error.get("declaration"),
                                     *error.get("cause"), *error.get("found")));
    }
    EXPECT_THAT(rows,
                ::testing::ElementsAre(R"("sum" null "linkage" "_Z3sumii")", R"("gone" null "not_defined" null)"));

    EXPECT_THAT(why({}, log).out, AllOf(HasSubstr("the C name sum"), HasSubstr("unknown")));
    EXPECT_EQ(why({}, "[100%] Built target all\n").status, 0);
    EXPECT_EQ(why({"--against", "out/deep/lib.o", "out/cut.o"}, log).status, 2);
    EXPECT_EQ(why({"--against", "missing.a"}, log).status, 2);
}

}  // namespace
}  // namespace convoke::testing
