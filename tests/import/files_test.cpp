// Encodings, the files that are written, Microsoft's headers, and calls without a prototype.

#include <fmt/format.h>

#include "common/text_file.hpp"
#include "importing.hpp"

namespace convoke::testing {
namespace {

namespace fs = std::filesystem;

TEST(Encodings, NeverChangeMeaningSilently) {
    const auto point = [](const std::string& comment) {
        return "struct P {\n  int id;  " + comment +
               "\n  double value;\n};\n#define LONG \\\n  1\nint __stdcall put(struct P);\n";
    };
    struct Encoded {
        std::string text, encoding, outcome;
    };
    // In Shift-JIS and in GBK, the last byte of these characters is a backslash.
    for (const Encoded& row : std::vector<Encoded>{{point("// \x94\\"), "", "line 2 of"},
                                                   {point("// \x94\\\r"), "", "line 2 of"},
                                                   {point("// \x94\\"), "SHIFT_JIS", "_put@16"},
                                                   {point("// \x94\\"), "CP932", "_put@16"},
                                                   {point("// \xD5\\"), "GBK", "_put@16"},
                                                   {point("// \xE9\\"), "CP1252", "_put@4"},
                                                   {point("// \x94\\\n// more"), "", "_put@16"},
                                                   {point("/* \x94\\\n*/"), "", "_put@16"},
                                                   {point("// caf\xE9 l'\xE9t\xE9"), "", "_put@16"},
                                                   {point("char s[sizeof \"\xE9\"];"), "", "line 2 of"},
                                                   {point("/* \x1B$B*/\x1B(B */"), "", "line 2 of"},
                                                   {point("// \xFF\xFF"), "EUC-JP", "is not EUC-JP"},
                                                   {point(""), "Klingon", "unknown encoding"}}) {
        const ScratchFolder folder;
        for (const std::string& file :
             {folder.write("point.h", row.text), folder.write("all.h", "#include \"point.h\"")}) {
            const Outcome outcome = run_convoke({"explain", file, "--all", "-t", "win32", "--encoding", row.encoding});
            EXPECT_THAT(outcome.out + outcome.err, HasSubstr(row.outcome)) << file << '\n' << row.text;
        }
    }
    EXPECT_EQ(decode_text("a\rb\r\nc\r", "", "text"), "a\nb\r\nc\n");
}

TEST(Output, NeverReplacesAnInput) {
    const ScratchFolder folder;
    const std::string header = folder.write("a.h", "#include \"b.h\"\nint f(int);");
    folder.write("b.h", "int g(int);");
    folder.write("a.rsp", "-DA");
    folder.write("compile_commands.json", R"([{"directory": ".", "file": "a.c", "command": "cc @a.rsp"}])");
    fs::create_symlink(header, folder / "soft");
    fs::create_hard_link(header, folder / "hard");
    for (const char* name : {"a.h", "b.h", "a.rsp", "compile_commands.json", "soft", "hard"}) {
        const std::string before = read_file(folder / name);
        EXPECT_EQ(run_convoke({"explain", header, "-p", folder / "", "-o", folder / name}).status, 2) << name;
        EXPECT_EQ(read_file(folder / name), before);
    }
    const std::string object = folder / "f.o";
    ASSERT_EQ(run({"gcc", "-c", "-o", object, "-xc", "-"}, {.input = "int f(int a) { return a; }"}).status, 0);
    EXPECT_EQ(run_convoke({"check", header, "--against", object, "--write-baseline", object}).status, 2);
    const std::string baseline = folder.write("baseline", "");
    EXPECT_EQ(run_convoke({"check", header, "--against", object, "--baseline", baseline, "--write-baseline", baseline})
                  .status,
              0);
}

TEST(Output, ReplacesAFileWholeOrNotAtAll) {
    const ScratchFolder folder;
    const std::string old = folder.write("old", "precious");
    fs::permissions(old, fs::perms(0640));
    fs::create_symlink("old", folder / "link");
    const std::string tool = build_folder() / "bin/convoke";
    EXPECT_EQ(run({"sh", "-c", R"(ulimit -f 1; "$0" targets -o "$1")", tool, old}).status, 2);
    EXPECT_EQ(read_file(old), "precious");
    EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 2);

    const std::string expected = run_convoke({"targets"}).out;
    EXPECT_EQ(run_convoke({"targets", "-o", folder / "link"}).status, 0);
    EXPECT_EQ(read_file(old), expected);
    EXPECT_EQ(fs::status(old).permissions(), fs::perms(0640));
    EXPECT_EQ(run({"sh", "-c", R"("$0" targets -o /dev/stdout | cat)", tool}).out, expected);
    EXPECT_EQ(run({"sh", "-c", R"("$0" targets -o /dev/stdout >>"$1")", tool, old}).status, 0);
    EXPECT_EQ(read_file(old), expected + expected);
}

TEST(MicrosoftsHeaders, CompileWithItsSizes) {
    std::string headers;
    for (const char* name :
         {"assert",  "complex", "ctype",   "errno",  "fenv",   "float",       "inttypes", "iso646",
          "limits",  "locale",  "math",    "setjmp", "signal", "stdalign",    "stdarg",   "stdatomic",
          "stdbool", "stddef",  "stdint",  "stdio",  "stdlib", "stdnoreturn", "string",   "tgmath",
          "threads", "time",    "uchar",   "wchar",  "wctype", "sys/types",   "sys/stat", "sys/timeb",
          "io",      "fcntl",   "process", "malloc", "intrin"}) {
        headers += fmt::format("#include <{}.h>\n", name);
    }
    const std::string windows = "#include <windows.h>\n";
    const std::string uses =
        "typedef int pid_t, mode_t; typedef SSIZE_T ssize_t; struct J { jmp_buf b; };"
        "void f(time_t, mbstate_t, int_fast16_t, uint_fast16_t, fpos_t, off_t, wint_t, struct stat, struct timespec,"
        "       fenv_t, fexcept_t, float_t, max_align_t, _Dcomplex, clock_t, FILE, thrd_t, mtx_t, struct J);";
    for (const auto& [target, own_sizes] : std::vector<std::pair<std::string, std::string>>{
             {"win32", "4 8 20 64"}, {"win64", "8 16 32 256"}, {"win-arm64", "8 16 32 192"}}) {
        for (const Language language : {Language::c, Language::cxx}) {
            const Source source{.text = (language == Language::c ? windows + headers : headers + windows) + uses,
                                .language = language,
                                .compiler_flags = {"-D_FILE_OFFSET_BITS=64"}};
            EXPECT_EQ(sizes_of(import_source(source, {}, *match_target(target)).back()),
                      "8 8 4 4 8 4 2 48 16 8 4 4 8 16 4 " + own_sizes);
        }
    }
}

TEST(Unprototyped, CallsArePlacedAsCompilersPlaceThem) {
    const auto call_on = [](std::string_view target) {
        return plan_call(import_last("int __stdcall f()", target, {.varargs = "float, char"}));
    };
    EXPECT_EQ(sizes_of(call_on("linux64").function), "8 4");
    EXPECT_EQ(call_on("linux64").plan.constant->value, 1);
    EXPECT_EQ(call_on("win64").plan.params[0].pieces().size(), 2U);
    EXPECT_EQ(call_on("mingw64").plan.params[0].pieces().size(), 1U);
    EXPECT_EQ(call_on("mingw32").symbol, "_f@0");
    for (const char* target : {"macos-arm64", "win-arm64", "armhf", "riscv64"})
        EXPECT_EQ(call_on(target).plan.params[0].pieces()[0].reg.bank, Bank::vector) << target;
    EXPECT_EQ(run_convoke({"diff", "int f()", "int f(int n)", "--lang", "c", "--varargs", "int"}).status, 0);
    EXPECT_EQ(run_convoke({"diff", "int f()", "int f(int n)", "--varargs", "int", "--cflags", "-std=c23"}).status, 1);
}

TEST(AllFunctions, OfAHeaderThatCompilesAreNoError) {
    const std::string text = "struct S; void f(struct S); void g(int);";
    const ScratchFolder folder;
    EXPECT_EQ(run_convoke({"explain", "#include \"" + folder.write("a.h", text) + "\"", "--all"}).status, 0);
    EXPECT_EQ(run_convoke({"explain", text, "--all"}).status, 2);
    EXPECT_EQ(run_convoke({"explain", text}).status, 2);
    EXPECT_EQ(run_convoke({"explain", "struct S; void f(struct S);", "--all"}).status, 2);
}

}  // namespace
}  // namespace convoke::testing
