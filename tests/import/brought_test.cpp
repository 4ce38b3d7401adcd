// Input as people bring it, good and bad.

#include <fmt/format.h>

#include "importing.hpp"

namespace convoke::testing {
namespace {

struct Pasted {
    std::string text;
    std::string target;
    std::string symbol;
    std::string sizes;
};

TEST(Pasted, GivesWhatTheCleanDeclarationWould) {
    const std::string page =
        "C++\n\nCopy\nBOOL CopyFileExW(\n  [in] LPCWSTR a,\n  [in] LPCWSTR b,\n  [in, optional] LPPROGRESS_ROUTINE c,\n"
        "  [in, optional] LPVOID d,\n  [in, optional] LPBOOL e,\n  [in] DWORD f\n);";
    for (const Pasted& row : std::vector<Pasted>{
             {page, "win32", "_CopyFileExW@24", "4 4 4 4 4 4"},
             {page, "win64", "CopyFileExW", "8 8 8 8 8 4"},
             {page, "linux64", "CopyFileExW", "8 8 8 8 8 4"},
             {"DWORD GetTickCount();", "win32", "_GetTickCount@0", ""},
             {"DWORD my_own(DWORD)", "win32", "_my_own", "4"},
             {"int MessageBox([in, optional] HWND w, [in] LPCTSTR t, [in] LPCTSTR c, [in] UINT u);", "win32",
              "_MessageBox@16", "4 4 4 4"},
             {"HRESULT SHGetKnownFolderPath([in] REFKNOWNFOLDERID a, [in] DWORD b, [in] HANDLE c, [out] PWSTR *d);",
              "win32", "_SHGetKnownFolderPath@16", "4 4 4 4"},
             {"int WINAPIV wsprintfA([out] LPSTR a, [in] LPCSTR b, ...);", "win32", "_wsprintfA", "4 4"},
             {"HWND WindowFromPoint([in] POINT p);", "arm64", "WindowFromPoint", "8"},
             {"_Success_(return != 0) BOOL APIENTRY f(_In_opt_ WPARAM w, _Out_writes_(n) WCHAR *s, _In_ WORD n)",
              "mingw32", "_f@12", "4 4 2"},
             {"NTSTATUS NTAPI NtClose(IN HANDLE h, OUT PIO_STATUS_BLOCK extra OPTIONAL)", "win32", "_NtClose@8", "4 4"},
             {"LRESULT CALLBACK f(HWND, UINT, WPARAM, LPARAM)", "win64", "f", "8 4 8 8"},
             {"SYNOPSIS\n  #include <unistd.h>\n\n  ssize_t pread(int fd, void buf[.count], size_t count, off_t "
              "offset);\n\n"
              "Feature Test Macro Requirements for glibc (see feature_test_macros(7)):\n  pread():",
              "linux32", "pread", "4 4 4 4"},
             {"char *strncpy(char dst[restrict .sz], const char *restrict src, size_t sz);", "linux64", "strncpy",
              "8 8 8"},
             {"void qsort(void base[.size * .n], size_t n, size_t size, int (*f)(const void [.size], const void "
              "[.size]));",
              "armhf", "qsort", "4 4 4 4"},
             {"ssize_t read(size_t count; int fd, void buf[count], size_t count);", "linux64", "read", "4 8 8"},
             {"int kill(pid_t pid, int sig);", "riscv64", "kill", "4 4"},
             {"__int64 __fastcall sub_1400(__int64 a1, _DWORD *a2, unsigned __int8 a3) { return dword_1404; }",
              "linux64", "sub_1400", "8 8 1"},
             {"undefined4 __stdcall FUN_0040(undefined8 param_1, byte param_2, code *param_3)", "win32", "_FUN_0040@16",
              "8 1 4"},
             {"int K::m(int a)", "win32", "?m@K@@QAEHH@Z", "4 4"},
             {"int __thiscall K::m(K *this, int a) { return this->x; }", "win32", "?m@K@@QAEHH@Z", "4 4"},
             {"public: virtual int __thiscall K::m(int) const", "win32", "?m@K@@UBEHH@Z", "4 4"},
             {"struct P { char c[3]; }; K::K(int x) : x_(x) {} void a::K::m(P p, const Text &t)", "linux64",
              "_ZN1a1K1mE1PRK4Text", "8 3 8"},
             {"static int K::s(short)", "linux64", "_ZN1K1sEs", "2"},
             {"struct K { int m(char); }; int K::m(char)", "linux64", "_ZN1K1mEc", "8 1"},
             {"extern \u201CC\u201D int\u00A0f(short\u200B a,\u2009\u2026)", "linux64", "f", "2"},
             {"```c\nint f(char)\n```", "linux64", "f", "1"}}) {
        const Declaration function = import_last(row.text, row.target);
        EXPECT_EQ(plan_call(function).symbol, row.symbol) << row.text;
        EXPECT_EQ(sizes_of(function), row.sizes) << row.text;
    }
}

TEST(Pasted, SaysWhatItAssumedAndGuessesNoSize) {
    EXPECT_THAT(import_last("void K::m(Text *t)").notes,
                ElementsAre(HasSubstr("taken for a class"), HasSubstr("Nothing declares Text")));
    EXPECT_THAT(import_last("K K::clone()").error, HasSubstr("Add its definition"));
    EXPECT_THROW(import_last("void K::m(Text t, Text *u, Other o)"), InputError);
}

TEST(Files, ReadTheSameHoweverTheyWereSaved) {
    const std::string clean = "// A header.\n#define API \\\n  __stdcall\nint API f(short a);\n";
    std::string windows;
    std::string utf16 = "\xFF\xFE";
    for (const char c : clean) windows += c == '\n' ? "\r\n" : std::string(1, c);
    for (const char c : windows) utf16 += {c, '\0'};
    const std::string expected = run_convoke({"explain", clean, "--target", "win32"}).out;
    ASSERT_THAT(expected, HasSubstr("_f@4"));
    const ScratchFolder folder;
    for (const std::string& bytes :
         {windows, "\xEF\xBB\xBF" + windows, utf16, "// caf\xE9\n" + clean, clean + "\x1A"}) {
        EXPECT_EQ(run_convoke({"explain", folder.write("a (1).h", bytes), "--target", "win32"}).out, expected);
        EXPECT_EQ(run_convoke({"explain", "-", "--target", "win32"}, {.input = bytes}).out, expected);
    }
}

TEST(Files, TakeAProjectsFlags) {
    const ScratchFolder folder;
    std::filesystem::create_directories(folder / "my include");
    std::filesystem::create_directories(folder / "build");
    folder.write("my include/api.h", "#define API CONVENTION\n");
    folder.write("beside.h", "enum E { A };\n");
    const std::string header =
        folder.write("lib.h", "#include <api.h>\n#include \"beside.h\"\nextern \"C\" int API f(WIDE, E);\n");
    folder.write(
        "build/compile_commands.json",
        fmt::format(
            R"([{{"directory": "{}", "file": "../lib.cpp", "command": "g++ -I '../my include' -DCONVENTION=__stdcall \"-DWIDE=long long\" -std=c++17 -fipa-pta -MF made.d -MD -o made.o -c ../lib.cpp"}}])",
            folder / "build"));
    EXPECT_THAT(run_convoke({"explain", header, "-p", folder / "build", "--target", "win32"}).out, HasSubstr("_f@12"));
    EXPECT_THAT(run_convoke({"explain", header, "-I", folder / "my include", "-DCONVENTION=__fastcall", "-D",
                             "WIDE=int", "--target", "win32"})
                    .out,
                HasSubstr("@f@8"));
    EXPECT_FALSE(std::filesystem::exists(folder / "build/made.d"));
}

TEST(Files, ComeFromASysroot) {
    const ScratchFolder folder;
    std::filesystem::create_directories(folder / "usr/include");
    std::filesystem::create_directories(folder / "include");
    folder.write("usr/include/stdio.h", "int from_sysroot(int);");
    folder.write("include/stdio.h", "int from_sysroot(int);");
    for (const char* target : {"macos-arm64", "arm64", "cortex-m4", "win64", "mingw64"}) {
        EXPECT_THAT(run_convoke({"explain", "#include <stdio.h>", "--function", "from_sysroot", "--sysroot",
                                 folder / "", "--target", target})
                        .out,
                    HasSubstr("from_sysroot"))
            << target;
    }
}

std::string repeated(std::string_view part, int times) {
    std::string text;
    while (times-- > 0) text += part;
    return text;
}

struct Bad {
    std::vector<std::string> arguments;
    std::string message;
    std::string input{};
};

TEST(BadInput, ExitsWithTheCauseAndTheWayOut) {
    std::string nested = "struct S0 { int i; };";
    for (int level = 1; level <= 3000; ++level)
        nested += fmt::format("struct S{} {{ struct S{} s; }};", level, level - 1);
    std::string doubling = "#define M0 int,\n";
    for (int level = 1; level <= 40; ++level) doubling += fmt::format("#define M{0} M{1} M{1}\n", level, level - 1);

    for (const Bad& row : std::vector<Bad>{
             {{"explian"}, "Did you mean 'explain'?"},
             {{"explain", "int f()", "--targt", "win32"}, "Did you mean '--target'?"},
             {{"explain", "int f()", "--target", "win46"}, "Did you mean 'win64'?"},
             {{"explain", "int f()", "--compiler", "msvc"}, "--compiler gcc or clang"},
             {{"explain", "int f()", "--default-convention", "pascal"}, "stdcall (/Gz)"},
             {{"explain", "#include <stdlib.h>", "--function", "qsrot"}, "Did you mean 'qsort'?"},
             {{"explain", "#include <stdlib.h>"}, "--function NAME"},
             {{"explain", "int g(int, int);\n#define f(x) g(x, 1)", "--function", "f"}, "try --function g"},
             {{"explain", "template <class T> T f(T)"}, "instantiated"},
             {{"explain", "typedef int (*F)(int)"}, "--function F"},
             {{"explain", ""}, "declares no function"},
             {{"explain", "int f(int a,"}, "<input>:1:13: error"},
             {{"explain", "int f(Thing)"}, "unknown type name 'Thing'"},
             {{"explain", "int f() { return 1 +; }"}, "expected expression"},
             {{"explain", "int f(int &)", "--lang", "c"}, "does not compile as C for"},
             {{"explain", "int f(int, ...)", "--varargs", "doubel"}, "did you mean 'double'?"},
             {{"explain", "#include <nowhere.h>", "--target", "riscv64"}, "apt install g++-riscv64-linux-gnu"},
             {{"explain", "void f(std::string)", "--target", "win64"}, "--sysroot"},
             {{"explain", "#include <stdio.h>", "--target", "macos-arm64"}, "MacOSX.sdk"},
             {{"explain", "int __usercall f@<eax>(char *a@<esi>)", "-t", "x64"}, "--target win32"},
             {{"explain", "nowhere.h"}, "No such file"},
             {{"explain", "/usr"}, "Is a directory"},
             {{"explain", "/bin/sh"}, "binary"},
             {{"explain", "/dev/zero"}, "limit of 64 MiB"},
             {{"explain", "int f()", "-p", "/usr/include/stdio.h"}, "no compilation database"},
             {{"explain", "-"}, "does not compile", repeated("\u00C3( not code ] ", 20000)},
             {{"explain", "-"}, "nesting", "int " + repeated("(", 5000) + "f" + repeated(")", 5000) + "(int)"},
             {{"explain", "-"}, "nested", "int f(int " + repeated("*", 200000) + ")"},
             {{"explain", "-"}, "S3000' is past the limit of 256 levels", nested + "void f(struct S3000)"},
             {{"explain", "-"}, "limit of 4096", "void f(" + repeated("int, ", 4096) + "int)"},
             {{"explain", "-"}, "tokens", doubling + "#define EAT(...)\n#define PASS(x) EAT(x)\nPASS(M40)"}}) {
        const Outcome outcome = run_convoke(row.arguments, {.input = row.input});
        EXPECT_EQ(outcome.status, 2) << row.message;
        EXPECT_THAT(outcome.err, HasSubstr(row.message));
    }
}

}  // namespace
}  // namespace convoke::testing
