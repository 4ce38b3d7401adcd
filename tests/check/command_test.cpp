#include <gmock/gmock.h>
#include <llvm/Support/JSON.h>

#include "check/workshop.hpp"

namespace convoke::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

class CheckCommand : public ::testing::Test {
protected:
    CheckCommand() {
        shop.write("lib.h", "int reset(void *h, int level);\nlong tell(void);\nvoid idle(void);\n");
        shop.write("my api.h", "int __stdcall reset(void *h, int level);\n\nint tell(void);\nvoid idle(int unused);\n");
    }

    [[nodiscard]] Outcome check(std::vector<std::string> more) const {
        more.insert(more.begin(), {"my api.h", "--against", "lib.h", "-t", "win32", "-t", "linux64"});
        return shop.run_check(more);
    }

    Workshop shop;
};

TEST_F(CheckCommand, SaysWhatHappensWhyAndWhatToWrite) {
    const Outcome outcome = check({});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.out,
                AllOf(HasSubstr("my api.h:1: reset"), HasSubstr("8 bytes too low"),
                      HasSubstr("lib.h:1 declares: int reset(void *h, int level)"),
                      HasSubstr("fix: int reset(void *h, int level);"), HasSubstr("note: my api.h:4: idle"),
                      HasSubstr("6 checked, 0 undecided: 2 findings.")));
}

TEST_F(CheckCommand, AcceptsKnownFindingsAndNoOthers) {
    EXPECT_EQ(check({"--write-baseline", "known.txt"}).status, 0);
    EXPECT_EQ(check({"--baseline", "known.txt"}).status, 0);
    EXPECT_EQ(check({"--baseline", "known.txt", "-t", "arm64"}).status, 1);

    shop.write("known.txt",
               "\xef\xbb\xbf# why\r\n\r\n  convention\treset  call i686-windows-msvc # old\r\nmissing gone symbol "
               "i686-windows-msvc\r\n");
    const Outcome outcome = check({"--baseline", "known.txt"});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.out,
                AllOf(HasSubstr("1 finding, and 1 accepted"), HasSubstr("no longer found"), Not(HasSubstr("reset"))));

    shop.write("known.txt", "{\n\"findings\": []}");
    EXPECT_THAT(check({"--baseline", "known.txt"}).err, HasSubstr("known.txt:1: "));
}

TEST_F(CheckCommand, WritesSarif) {
    shop.write("known.txt", "convention reset call i686-windows-msvc\n");
    const Outcome outcome = check({"--format", "sarif", "--baseline", "known.txt"});
    EXPECT_EQ(outcome.status, 1);
    const llvm::json::Value log = llvm::cantFail(llvm::json::parse(outcome.out));
    EXPECT_EQ(log.getAsObject()->getString("version"), "2.1.0");
    const llvm::json::Object& run = *log.getAsObject()->getArray("runs")->front().getAsObject();
    const llvm::json::Array& rules = *run.getObject("tool")->getObject("driver")->getArray("rules");
    const llvm::json::Array& results = *run.getArray("results");
    // Code scanning would raise an alert for an accepted finding, suppressed or not.
    ASSERT_EQ(results.size(), 1);
    for (const llvm::json::Value& rule : rules) {
        for (const char* key : {"shortDescription", "fullDescription", "help"})
            EXPECT_NE(rule.getAsObject()->getObject(key)->getString("text").value_or(""), "") << key;
    }
    const llvm::json::Object& result = *results[0].getAsObject();
    EXPECT_EQ(result.getString("ruleId"), "placement");
    EXPECT_EQ(rules[static_cast<std::size_t>(*result.getInteger("ruleIndex"))].getAsObject()->getString("id"),
              "placement");
    const llvm::json::Object& place =
        *result.getArray("locations")->front().getAsObject()->getObject("physicalLocation");
    EXPECT_EQ(place.getObject("artifactLocation")->getString("uri"), "my%20api.h");
    EXPECT_EQ(place.getObject("region")->getInteger("startLine"), 3);
}

TEST_F(CheckCommand, GivesEachSarifResultAPlaceAndAFingerprintOfItsOwn) {
    shop.mono("Native.dll", R"(class Native { [DllImport("native")] static extern int reset(IntPtr h);
        [DllImport("native")] static extern float tell(); })");
    for (const std::string& declarations :
         {std::string(shop / "Native.dll"), std::string("int reset(void *h); float tell(void);")}) {
        const Outcome outcome = shop.run_check({declarations, "--against", "lib.h", "--format", "sarif"});
        const llvm::json::Value log = llvm::cantFail(llvm::json::parse(outcome.out));
        std::set<std::string> hashes;
        for (const llvm::json::Value& entry :
             *log.getAsObject()->getArray("runs")->front().getAsObject()->getArray("results")) {
            const llvm::json::Object& result = *entry.getAsObject();
            const llvm::json::Object& place =
                *result.getArray("locations")->front().getAsObject()->getObject("physicalLocation");
            EXPECT_EQ(place.getObject("region")->getInteger("startLine"), 1);
            EXPECT_THAT(place.getObject("artifactLocation")->getString("uri")->str(),
                        ::testing::AnyOf("Native.dll", "declarations"));
            hashes.insert(result.getObject("partialFingerprints")->getString("primaryLocationLineHash")->str());
        }
        EXPECT_EQ(hashes.size(), 2);
    }
}

/// The entries are as version 0.2.0 wrote them.
TEST_F(CheckCommand, ReadsBaselinesOfEarlierVersionsWithAnyLineEnds) {
    shop.write("ours.h",
               "struct P { int x; }; struct H { void (__stdcall *done)(int); struct P *at; };"
               "void a(struct H *hooks); void b(struct P p, short *n); int c(void (*on)(float x, int **rows));");
    shop.write("theirs.h",
               "struct P { float x; }; struct H { void (*done)(int); struct P *at; };"
               "void a(struct H *hooks); void b(struct P p, int *n); double c(void (*on)(double x, float **rows));");
    for (const char* end : {"\n", "\r\n", "\r"}) {
        std::string text =
            std::string("# Findings that `convoke check --baseline` accepts: kind, function, subject and target.") +
            end;
        for (const char* entry : {"convention a hooks->done(call)", "layout a hooks->at", "layout b n", "layout b p",
                                  "layout c on(arg2)[0]", "placement c on(arg1,arg2)", "placement c result"})
            text.append(entry).append(" i686-windows-msvc").append(end);
        shop.write("known.txt", text);
        const Outcome outcome =
            shop.run_check({"ours.h", "--against", "theirs.h", "-t", "win32", "--baseline", "known.txt"});
        EXPECT_EQ(outcome.status, 0);
        EXPECT_THAT(outcome.out, AllOf(HasSubstr("no findings, and 7 accepted"), Not(HasSubstr("no longer"))));
    }
}

TEST_F(CheckCommand, CoversTheHeadersThatBelongWithAnUmbrellaHeader) {
    shop.shell(
        "mkdir -p include/kit other; echo 'int kit_version(void) { return 1; } int kit_pack(int a, int b) { return a / "
        "b; }"
        "int kit_sum(int a, int b) { return a + b; }' | gcc -O2 -shared -x c - -o libkit.so");
    shop.write("include/kit/pack.h", "int kit_pack(int size);");
    shop.write("include/kit_more.h", "int kit_gone(void);");
    shop.write("include/sums.h", "int kit_sum(int a);");
    shop.write("other/stranger.h", "int stranger(void);");
    shop.write("include/kit.h",
               "#include <stdlib.h>\n#include <stranger.h>\n#include <kit/pack.h>\n#include <kit_more.h>\n#include "
               "<sums.h>\nint kit_version(void);");
    // As a project has it, and as it is installed.
    for (const char* flags : {"-Iinclude -Iother", "-isystem include -isystem other"}) {
        const Checked result = shop.check({"include/kit.h", "--against", "libkit.so",
                                           "/usr/lib/x86_64-linux-gnu/libc.so.6", std::string("--cflags=") + flags});
        EXPECT_THAT(result.functions("placement"), ::testing::ElementsAre("kit_pack", "kit_sum")) << flags;
        EXPECT_THAT(result.functions("missing"), ::testing::ElementsAre("kit_gone")) << flags;
        EXPECT_EQ(result.checked, 4) << flags;
    }
}

TEST_F(CheckCommand, IsNoAllClearWhenNothingWasChecked) {
    const Outcome outcome =
        shop.run_check({"int GetTickCount(double)", "--against", "/usr/x86_64-w64-mingw32/lib/libkernel32.a",
                        "--write-baseline", "known.txt"});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr("nothing could be checked. GetTickCount is undecided"));
    EXPECT_FALSE(std::filesystem::exists(shop / "known.txt"));
}

TEST_F(CheckCommand, NeverFixesADeclarationWithAnotherFunction) {
    shop.write("lib.cpp", R"(extern "C" int cache_set_flags(int *cache, int flags) { return *cache = flags; }
        extern "C" int ShowA(const char *text) { return *text; } extern "C" int ShowW(const wchar_t *text) { return *text; }
        int put(int n) { return n; } int put(double x) { return x; })");
    shop.shell("g++ -O2 -shared lib.cpp -o lib.so");
    const Checked result = shop.check({R"(extern "C" int cache_get_flags(int *cache, int *flags); int put(long n);
        extern "C" int Show(const char *text);)",
                                       "--against", "lib.so"});
    ASSERT_EQ(result.functions("missing").size(), 3);
    EXPECT_THAT(result.findings[0].advice, HasSubstr("cache_set_flags"));
    EXPECT_EQ(result.findings[0].fix, "");
    EXPECT_EQ(result.findings[1].fix, "");
    EXPECT_EQ(result.findings[2].fix, "int ShowA(const char *text);");
}

TEST_F(CheckCommand, DoesNotMissWhatNobodyElseCanCall) {
    shop.write(
        "k.hpp",
        "struct K { int a(); int b(); int c(); int gone(); private: int own(); struct Part { int inner(); }; };");
    shop.shell(
        "echo 'int K::a() { return 1; } int K::b() { return 2; } int K::c() { return 3; }' | g++ -O2 -shared -include "
        "k.hpp -x c++ - -o libk.so");
    for (const char* declarations : {"k.hpp", "#include \"k.hpp\""})
        EXPECT_THAT(shop.check({declarations, "-I.", "--against", "libk.so"}).functions("", false),
                    ::testing::ElementsAre("K::gone"));
}

TEST_F(CheckCommand, RefusesBadFilesByNameAndCause) {
    shop.mono(
        "Native.dll",
        R"(class Native { [DllImport("native")] static extern void idle(); [DllImport("m")] static extern void n(); })");
    shop.mono("Empty.dll", "class Empty {}");
    const std::string assembly = read_file(shop / "Native.dll");
    const std::size_t metadata = assembly.find("BSJB");
    shop.write("cut.dll", assembly.substr(0, metadata + 100));
    shop.write("stub.dll", assembly.substr(0, 200));
    shop.write("spoilt.dll", std::string(assembly).replace(metadata, 4, "XXXX"));
    shop.write("photo.png", std::string("\x89PNG\r\n\x1a\n\0\0\0\rIHDR", 16));
    shop.write("notes.txt", "These are notes, and no header.\n");
    shop.write("empty.dll", "");
    shop.write("astray.dll", std::string(assembly).replace(0x3c, 4, "]MZZ"));
    shop.write("lib.c", "int unrelated(void) { return 0; }");
    shop.shell("gcc -shared lib.c -o lib.so; head -c 1000 lib.so >cut.so");

    const std::vector<std::pair<std::vector<std::string>, std::string>> cases = {
        {{"cut.dll", "--against", "lib.h"}, "cut.dll is truncated or corrupt"},
        {{"stub.dll", "--against", "lib.h"}, "stub.dll is truncated or corrupt"},
        {{"spoilt.dll", "--against", "lib.h"}, "spoilt.dll is truncated or corrupt: the metadata lacks its signature"},
        {{"astray.dll", "--against", "lib.h"}, "astray.dll is truncated or corrupt: it has no PE header"},
        {{"photo.png", "--against", "lib.h"}, "photo.png"},
        {{"absent.dll", "--against", "lib.h"}, "absent.dll"},
        {{"empty.dll", "--against", "lib.h"}, "empty.dll"},
        {{"lib.h", "--against", "empty.dll"}, "empty.dll"},
        {{"lib.h", "--against", "photo.png"}, "photo.png"},
        {{"lib.h", "--against", "notes.txt"}, "cannot read notes.txt as C or C++"},
        {{"lib.h", "--against", "cut.so"}, "cut.so"},
        {{"lib.h", "--against", "Native.dll"}, "Native.dll is a .NET assembly"},
        {{"lib.so", "--against", "lib.h"}, "lib.so is a native binary"},
        {{"Native.dll.cs", "--against", "lib.h"}, "Native.dll.cs is C# source"},
        {{"Empty.dll", "--against", "lib.h"}, "Empty.dll has no DllImport"},
        {{"Native.dll", "--against", "lib.so"}, "It imports from m, native; --library"},
        {{"Native.dll", "--against", "lib.so", "--library", "nativ"}, "Did you mean 'native'?"},
        {{"Native.dll", "--against", "lib.h", "--function", "idel"}, "Did you mean 'idle'?"},
        {{"Native.dll", "--against", "lib.h", "--target", "cortex-m4"}, ".NET does not run on"},
        {{"lib.h", "--against", "lib.so", "--target", "win32"}, "lib.so is for x86_64-linux-gnu"},
    };
    for (const auto& [arguments, cause] : cases) {
        const Outcome outcome = shop.run_check(arguments);
        EXPECT_EQ(outcome.status, 2) << cause;
        EXPECT_THAT(outcome.err, HasSubstr(cause));
    }
    EXPECT_EQ(shop.check({"Native.dll", "--against", "lib.so", "--library", "native"}).verdict("idle"), "missing");
}

}  // namespace
}  // namespace convoke::testing
