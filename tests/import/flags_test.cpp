// A compiler's flags and pragmas are honoured, or refused by name.

#include "import/flags.hpp"

#include <fmt/format.h>

#include "import/target_flags.hpp"
#include "importing.hpp"

namespace convoke::testing {
namespace {

/// The last function's target and parameter sizes, or why there are none.
std::string outcome_of(const std::string& text, const std::string& flags, std::string_view target) {
    try {
        Source source{.text = text};
        add_flags(split_flags(flags), source);
        const Declaration function =
            import_source(source, {}, target_under_flags(source, *match_target(target))).back();
        return fmt::format("{}: {};", function.target.name, sizes_of(function));
    } catch (const InputError& error) {
        return error.what();
    }
}

struct Flagged {
    std::string flags;
    std::string target;
    std::string text;
    std::string outcome;
};

TEST(Flags, AreHonouredOrRefusedByName) {
    const std::string wide = "#if WIDE\nvoid f(double);\n#else\nvoid f(float);\n#endif";
    const std::string vector = "void f(__m256)";
    for (const Flagged& row : std::vector<Flagged>{
             {"-mcpu=cortex-m7 -mfpu=fpv5-d16 -mfloat-abi=hard", "cortex-m4", wide, "eabihf: 4;"},
             {"-mfloat-abi=hard -mfloat-abi=softfp", "armhf", wide, "gnueabi: 4;"},
             {"-m32", "linux64", "void f(long)", "i686-linux-gnu: 4;"},
             {"-m32 -m64", "win32", "void f(void *)", "x86_64-windows-msvc: 8;"},
             {"-target arm-none-eabi -mfloat-abi=hard", "linux64", wide, "none-eabihf: 4;"},
             {"-arch arm64", "linux64", "void f(long double)", "arm64-apple-macos: 8;"},
             {"-Wp,-MD,a.d,-DWIDE", "linux64", wide, ": 8;"},
             {"-Xclang -D -Xclang WIDE", "linux64", wide, ": 8;"},
             {"-Xpreprocessor -DWIDE", "linux64", wide, ": 8;"},
             {"/DWIDE#1 /W4 /EHsc /nologo /O2 /permissive-", "win64", wide, ": 8;"},
             {"/clang:-DWIDE", "win64", wide, ": 8;"},
             {"-O2 -g3 -Wall -fPIC -flto=auto -fno-strict-aliasing -MD -MF a.d -pipe -fstack-protector-strong", "win64",
              wide, ": 4;"},
             {"-Zp2", "win32", "struct S { char c; double d; }; void f(struct S)", ": 10;"},
             {"/vmg", "win32", "struct K {}; void f(void (K::*)())", ": 16;"},
             {"/vmg /vmm", "win32", "struct K {}; void f(void (K::*)())", ": 8;"},
             {"/J", "win32", "struct S { char a[(char)-1]; }; void f(struct S)", ": 255;"},
             {"/MDd", "win32", "#if defined _DEBUG && defined _DLL\nvoid f(short);\n#endif", ": 2;"},
             {"-mavx2", "linux32", "#if defined __AVX2__ && defined __SSE2__\nvoid f(short);\n#endif", ": 2;"},
             {"-std=c23", "linux64", "int f(); int g(void) { return f(1); }", "too many arguments"},
             {"-mno-sse", "linux64", "void f(long)", ": 8;"},
             {"-mno-sse", "linux64", "struct S { float a[2]; }; void f(struct S)", "-mno-sse"},
             {"-mgeneral-regs-only", "arm64", wide, "-mgeneral-regs-only"},
             {"-march=x86-64", "linux64", vector, "-march=x86-64"},
             {"-march=x86-64 -mavx", "linux64", vector, ": 32;"},
             {"-mavx -march=x86-64", "linux64", vector, ": 32;"},
             {"-mno-avx -march=haswell", "linux64", vector, "-mno-avx"},
             {"-march=armv8-a+nofp -march=armv8-a", "arm64", wide, ": 4;"},
             {"-MT -DWIDE", "win64", wide, ": 8;"},
             {"-MD -MT a.o", "linux64", "#ifndef _MT\nvoid f(short);\n#endif", ": 2;"},
             {"-nologo -MD -Ob2 -wd4996 -permissive-", "win64", "#ifdef _DLL\nvoid f(short);\n#endif", ": 2;"},
             {"-MTd", "win64", "#ifdef _DEBUG\nvoid f(short);\n#endif", ": 2;"},
             {"-undef", "linux64", "#ifndef __linux__\nvoid f(short);\n#endif", ": 2;"},
             {"--specs=nosys.specs -specs rdimon.specs", "cortex-m4", wide, ": 4;"},
             {"-Xclang -add-plugin -Xclang find-bad-constructs -Xclang -plugin-arg-find-bad-constructs -Xclang "
              "check-ipc "
              "-mllvm -instcombine-lower-dbg-declare=0 -fmodules -fplugin=annobin -mabm",
              "linux64", wide, ": 4;"},
             {"-march=haswell", "linux64", vector, ": 32;"},
             {"-march=rv64gc -mabi=lp64d", "riscv64", wide, ": 4;"},
             {"-freg-struct-return", "win32", wide, ": 4;"},
             {"-D", "linux64", wide, "lacks its value"},
             {"DWIDE", "linux64", wide, "no flag"},
             {"@nowhere.rsp", "linux64", wide, "nowhere.rsp"}}) {
        EXPECT_THAT(outcome_of(row.text, row.flags, row.target), HasSubstr(row.outcome)) << row.flags;
    }
    for (const auto& [target, flags] : std::vector<std::pair<std::string, std::string>>{
             {"linux32", "-mregparm=3 -mrtd -freg-struct-return -msoft-float -msseregparm -fleading-underscore"},
             {"linux64", "-mabi=ms -mx32 -fpcc-struct-return -fabi-version=2 -funsigned-bitfields -fcall-used-rbx"},
             {"linux64", "-fplugin=a.so -fnever-heard-of -fsanitize=dataflow --target=mips-linux-gnu -fsso-struct=big"},
             {"linux64", "-specs=musl-gcc.specs -fno-signed-bitfields -mpreferred-stack-boundary=3"},
             {"riscv64", "-mabi=lp64 -march=rv64imac -m32"},
             {"armhf", "-mbig-endian -mabi=aapcs -mstructure-size-boundary=32"},
             {"arm64", "-mabi=ilp32 -mfloat-abi=soft"},
             {"win64", "/clr /Gregcall /arm64EC /Zc:enumTypes /Za /d1anything"}}) {
        for (const std::string& flag : split_flags(flags)) {
            EXPECT_THAT(outcome_of("void f(int)", flag, target), HasSubstr("the flag " + flag));
        }
    }
}

TEST(Flags, ForceAHeaderFromTheCurrentFolder) {
    const ScratchFolder folder;
    const std::string header = std::filesystem::relative(folder.write("forced.h", "typedef short number;\n"));
    EXPECT_THAT(outcome_of("void f(number)", "-include " + header, "linux64"), HasSubstr(": 2;"));
}

TEST(Flags, ChangeMicrosoftsNames) {
    Source source{.text = "#include <wchar.h>\nvoid f(wchar_t);", .language = Language::cxx};
    add_flags({"/Zc:wchar_t-", "/Gr", "/Gz"}, source);
    EXPECT_EQ(plan_call(import_source(source, {}, *match_target("win32")).back()).symbol, "?f@@YGXG@Z");
}

TEST(Flags, GiveTheLayoutsThatGccGives) {
    const std::string text =
        "enum E { one }; struct A { char c; long double d; }; struct B { char c; double d; long long l; };"
        "struct C { char c; int i __attribute__((aligned(8))); }; struct D { char c : 3; int i : 7; short s; };"
        "struct F { char c; enum E e; __WCHAR_TYPE__ w; };"
        "void f(struct A, struct B, struct C, struct D, struct F, long double);";
    for (const auto& [compiler, target] : std::vector<std::pair<std::string, std::string>>{
             {"i686-linux-gnu-gcc", "linux32"}, {"gcc", "linux64"}, {"i686-w64-mingw32-gcc", "mingw32"}}) {
        for (const std::string flag :
             {"-fshort-enums", "-fshort-wchar", "-fpack-struct", "-fpack-struct=2", "-malign-double",
              "-mlong-double-64", "-mlong-double-128", "-mms-bitfields", "-mno-ms-bitfields"}) {
            const Declaration function =
                import_source({.text = text, .compiler_flags = {flag}}, {}, *match_target(target)).back();
            std::string claims = text;
            for (std::size_t index = 0; index < function.params.size(); ++index) {
                const Type& type = *function.signature.params[index];
                claims +=
                    fmt::format("_Static_assert(sizeof({0}) == {1} && _Alignof({0}) == {2}, \"{0}: {1}, {2}\");\n",
                                function.params[index].type, type.size, type.align);
            }
            EXPECT_EQ(function.error, "") << target << ' ' << flag;
            EXPECT_EQ(run({compiler, flag, "-w", "-fsyntax-only", "-fno-diagnostics-show-caret", "-xc", "-"},
                          {.input = claims})
                          .err,
                      "")
                << target << ' ' << flag;
        }
    }
}

TEST(Flags, ComeFromAnyProjectsDatabase) {
    const ScratchFolder folder;
    for (const char* name : {"build", "src", "my include"}) std::filesystem::create_directories(folder / name);
    folder.write("my include/api.h", "typedef WIDTH number;\n");
    const std::string file = folder.write("src/a.c", "#include <api.h>\nvoid f(number);\n");
    folder.write("build/more.rsp", "-I \"../my include\"\r\n-DWIDTH=short");
    folder.write("build/loop.rsp", "@loop.rsp");
    struct Built {
        std::string directory, file, command, outcome;
    };
    for (
        const Built& row : std::vector<Built>{
            {folder / "build", "../src/a.c", "ccache arm-none-eabi-gcc -mfloat-abi=hard @more.rsp -c ../src/a.c",
             "thumbv7em-none-eabihf (gcc)"},
            {folder / "build", "../src/a.c", "sccache /bin/clang++-19 @more.rsp -c ../src/a.c", "_Z1fs"},
            {"/gone/p/build", "/gone/p/src/a.c", "cc '-I/gone/p/my include' -DWIDTH=int -c /gone/p/src/a.c", "rdi"},
            {R"(C:\\p\\build)", R"(c:\\p\\src\\a.c)",
             R"(\"C:\\VS 17\\Hostx64\\x86\\cl.exe\" /nologo /I\"C:\\p\\my include\" \"/DWIDTH=long long\" /Gz /FoCMakeFiles\\a.obj /FdCMakeFiles\\ /FS -c C:\\p\\src\\a.c)",
             "_f@8"},
            {"D:/p/build", "D:/p/src/other.c", "clang-cl.exe @more.rsp -MD -c -- D:/p/src/other.c", "rcx"},
            {folder / "build", "../src/a.c", "gcc @loop.rsp", "names itself"},
            {folder / "build", "../src/a.c", "gcc -Xclang -include-pch -Xclang a.pch", "-include-pch"},
            {folder / "build", "../src/a.c", "bcc32.exe -p", "bcc32"},
            {folder / "build", "../src/a.c", "mips-linux-gnu-gcc @more.rsp", "mips-linux-gnu"}}) {
        folder.write("build/compile_commands.json",
                     fmt::format(R"([{{"directory": "{}", "file": "{}", "command": "{}"}}])", row.directory, row.file,
                                 row.command));
        const Outcome outcome = run_convoke({"explain", file, "-p", folder / "build"});
        EXPECT_THAT(outcome.out + outcome.err, HasSubstr(row.outcome)) << row.command;
    }
}

TEST(Flags, NeverLetACallRunUnderAnotherTargetsRules) {
    const Outcome outcome = run_convoke({"call", "libc.so.6", "long labs(long)", "--cflags", "-m32", "1"});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr("-m32 builds for i686-linux-gnu"));
}

TEST(Flags, NeverLetAListingUseInstructionsThatTheProcessorLacks) {
    const Outcome outcome =
        run_convoke({"emit", "void f(int)", "--as", "caller", "-t", "cortex-m4", "--cflags", "-mcpu=cortex-m0"});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr("-mcpu=cortex-m0"));
}

TEST(Pragmas, ThatChangeACallAreRefused) {
    for (const Flagged& row : std::vector<Flagged>{
             {"", "win32", "\n#pragma aux f parm [eax]\nint f(int)", ":2: Convoke does not model `#pragma aux`"},
             {"", "win32", "_Pragma(\"aux default \\\"*_\\\"\") int f(int)", "#pragma aux"},
             {"", "win32", "#ifdef __WATCOMC__\n#pragma aux f parm [eax]\n#endif\nint f(int)", ": 4;"},
             {"", "win32", "#pragma option push -w-par -pr\nint f(int)", "#pragma option"},
             {"", "win32", "#pragma option push -w-par\n#pragma hdrstop\nint f(int)", ": 4;"},
             {"", "linux64", "#pragma GCC optimize(\"pack-struct\")\nint f(int)", "optimize"},
             {"", "linux64", "#pragma GCC target(\"no-sse\")\nint f(double)", "no-sse"},
             {"", "linux64",
              "#pragma GCC push_options\n#pragma GCC target(\"no-sse\")\n#pragma GCC pop_options\nint f(double)",
              ": 8;"},
             {"", "linux64", "__attribute__((target(\"no-avx\"))) void f(__m256)", "no-avx"},
             {"", "linux64", "__attribute__((target(\"fpmath=387,no-sse\"))) void f(double)", "no-sse"},
             {"", "linux64", "__attribute__((target(\"avx2\"))) void f(__m256)", ": 32;"},
             {"", "linux32", "__attribute__((stdcall)) int g(int); __attribute__((copy(g))) int f(int)", "'copy'"},
             {"", "mingw64",
              "struct __attribute__((gcc_struct)) A { int a; }; struct B { char b : 1; }; void f(struct B)", ": 1;"},
             {"", "linux32",
              "struct S { int a; }; __attribute__((optimize(\"O2\", \"reg-struct-return\"))) struct S f(int)",
              "struct-return"},
             {"", "linux32", "__attribute__((optimize(\"O2\"))) int f(int)", ": 4;"},
             {"", "linux32", "[[gnu::sseregparm]] int f(float)", "'sseregparm'"},
             {"", "arm64", "__attribute__((interrupt)) void f(int)", "'interrupt'"},
             {"", "win32", "__declspec(__watcall) void f(int)", "'watcall'"},
             {"", "linux64", "void f(void *const p __attribute__((pass_object_size(0))))", "'pass_object_size'"},
             {"", "linux64",
              "struct __attribute__((scalar_storage_order(\"big-endian\"))) S { int i; }; void f(struct S)",
              "scalar_storage_order"}}) {
        EXPECT_THAT(outcome_of(row.text, row.flags, row.target), HasSubstr(row.outcome)) << row.text;
    }
    // Only later versions of Clang know this attribute.
    EXPECT_THAT(
        outcome_of("struct S { char a : 2; int b : 3; } __attribute__((gcc_struct)); void f(struct S)", "", "mingw64"),
        ::testing::AnyOf(HasSubstr("`gcc_struct`"), HasSubstr(": 4;")));
}

}  // namespace
}  // namespace convoke::testing
