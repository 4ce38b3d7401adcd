#include <fmt/format.h>
#include <gmock/gmock.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

#include "emit/objects.hpp"
#include "support/process.hpp"

namespace convoke::testing {
namespace {

using ::testing::HasSubstr;
using Words = std::vector<std::string>;

Outcome try_emit(Words words) {
    words.insert(words.begin(), "emit");
    return run_convoke(words);
}

std::string emit(const Words& words) {
    const Outcome outcome = try_emit(words);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome.out;
}

/// The object's global symbols, as `T name` or `U name`. The listing goes through the preprocessor.
Words symbols_of(const std::string& listing) {
    const ScratchFolder folder;
    folder.write("listing.S", listing);
    const Outcome outcome =
        run({"sh", "-ec", assembler_in(listing) + " listing.S\nllvm-nm-19 -g listing.o"}, {.folder = folder.path()});
    EXPECT_EQ(outcome.err, "") << listing;
    Words symbols;
    for (const llvm::StringRef line : llvm::split(llvm::StringRef(outcome.out).rtrim(), '\n')) {
        if (!line.contains("_GLOBAL_OFFSET_TABLE_") && !line.contains("__aeabi_"))
            symbols.push_back(line.substr(line.find_first_of("TU")).str());
    }
    return symbols;
}

TEST(Emit, GivesEachSideItsSymbol) {
    const std::string method = "struct K { int m(int a); };";
    const std::vector<std::pair<Words, Words>> cases = {
        {{"int __stdcall f(int a)", "--as", "caller", "-t", "win32"}, {"T _call_f", "U _f@4"}},
        {{"int __pascal length(int a)", "--as", "callee", "-t", "win32"}, {"T LENGTH", "U _length_body"}},
        {{method, "--as", "callee", "-t", "win64"}, {"T ?m@K@@QEAAHH@Z", "U K_m_body"}},
        {{method, "--as", "caller", "-t", "macos-arm64", "--name", "go"}, {"T _go", "U __ZN1K1mEi"}},
        {{"typedef int F(int);", "--function", "F", "--as", "caller", "-t", "cortex-m4"}, {"T call_F", "U F"}},
        {{"int f(int a)", "--as", "adapter", "--from", "stdcall", "-t", "win32"}, {"T _f@4", "U _f"}},
        {{"int f(int a)", "--as", "adapter", "--from", "stdcall", "-t", "linux32"}, {"T f_stdcall", "U f"}},
        {{"int f(int a)", "int __usercall g@<eax>(int a@<esi>)", "--as", "adapter", "-t", "linux32"}, {"T f", "U g"}},
        {{method, "--as", "adapter", "-t", "mingw32", "--callee-target", "win32"}, {"T __ZN1K1mEi", "U ?m@K@@QAEHH@Z"}},
        {{method, "--as", "adapter", "-t", "win32"}, {"T _K_m", "U ?m@K@@QAEHH@Z"}},
        {{"float f(float x)", "--as", "adapter", "-t", "cortex-m4", "--callee-target", "cortex-m4f"},
         {"T f_aapcs", "U f"}},
        {{"int __vectorcall f(int a)", "--as", "caller", "-t", "win64"}, {"T call_f", "U f@@8"}},
    };
    for (const auto& [words, symbols] : cases)
        EXPECT_THAT(symbols_of(emit(words)), ::testing::UnorderedElementsAreArray(symbols)) << words.front();
}

TEST(Emit, KeepsTheNamesOfOneFileApart) {
    const std::string listing =
        emit({"int f(int); int f(double); extern \"C\" void call_f();", "--as", "caller", "-t", "x64"});
    for (const char* label : {"\ncall_f_2:", "\ncall_f_3:", "\ncall_call_f:"}) EXPECT_THAT(listing, HasSubstr(label));
    EXPECT_THAT(symbols_of(listing), ::testing::Contains("U call_f"));
}

TEST(Emit, KeepsAwkwardNamesAsText) {
    const Words labels = {"mod", "SI", "r8d", "x0", "a0", "é*/ x;#/*", "$1", "9 lives"};
    std::string source = "struct é { int ü; };";
    for (std::size_t index = 0; index < labels.size(); ++index)
        source += fmt::format("int f{}(struct é ß, int (*p)[2]) __asm__(\"{}\");", index, labels[index]);
    for (const Target& target : targets) {
        Words words{source, "-t", std::string(target.name), "--as", "caller"};
        if (is_x86(target.architecture)) words.insert(words.end(), {"--syntax", "intel"});
        const Words called = symbols_of(emit(words));
        words.insert(words.end(), {"--compiler", "clang"});
        EXPECT_EQ(symbols_of(emit(words)), called) << target.name;
        words[4] = "callee";
        const Words defined = symbols_of(emit(words));
        for (const std::string& label : labels) {
            EXPECT_THAT(called, ::testing::Contains("U " + label)) << target.name;
            EXPECT_THAT(defined, ::testing::Contains("T " + label)) << target.name;
        }
    }
}

TEST(Emit, ASkeletonTakesABodyInAssembly) {
    const std::vector<std::pair<std::string, std::string>> bodies = {
        {"intel", "mov eax, [ebp + arg_c]\nsub eax, ecx\nimul eax, edx\n"},
        {"att", "movl arg_c(%ebp), %eax\nsubl %ecx, %eax\nimull %edx, %eax\n"}};
    const std::string declaration = "int __attribute__((fastcall)) f(int a, int b, int c);";
    for (const auto& [syntax, body] : bodies) {
        std::string listing = emit({declaration, "--as", "callee", "-t", "linux32", "--syntax", syntax});
        const std::size_t start = listing.find("*/", listing.find("BODY.")) + 3;
        listing.replace(start, listing.find("/* END OF BODY") - start, body);
        const ScratchFolder folder;
        folder.write("f.s", listing);
        folder.write("main.c", declaration + "int main(void) { return f(2, 3, 9) + f(1, 1, 2); }");
        const Outcome outcome =
            run({"sh", "-ec", "i686-linux-gnu-gcc -O2 -static main.c f.s; ./a.out"}, {.folder = folder.path()});
        EXPECT_EQ(outcome.status, 22) << outcome.err;
    }
}

TEST(Emit, AnAdapterFindsAnArgumentInTheFramePointer) {
    const std::string custom = "int __usercall g@<eax>(int a@<ebp>)";
    const ScratchFolder folder;
    folder.write("in.s", emit({"int f(int a)", custom, "--as", "adapter", "-t", "x64"}));
    folder.write("out.s", emit({custom, "int h(int a)", "--as", "adapter", "-t", "x64"}));
    folder.write("main.c", "int f(int); int h(int a) { return a + 1; } int main(void) { return f(41); }");
    const Outcome outcome = run({"sh", "-ec", "gcc -O2 main.c in.s out.s; ./a.out"}, {.folder = folder.path()});
    EXPECT_EQ(outcome.status, 42) << outcome.err;
}

TEST(Emit, SaysWhoDestroysAnObject) {
    const std::string source = "struct T { ~T(); long a, b; }; T f(T t);";
    const auto words_of = [&](const char* role, const char* target) {
        llvm::SmallVector<llvm::StringRef> words;
        const std::string listing = emit({source, "--function", "f", "--as", role, "-t", target});
        llvm::SplitString(listing, words, " \n*");
        return llvm::join(words, " ");
    };
    EXPECT_THAT(words_of("caller", "x64"), HasSubstr("not a copy, and you destroy it after the call"));
    EXPECT_THAT(words_of("caller", "win64"), HasSubstr("and the callee destroys it"));
    EXPECT_THAT(words_of("callee", "x64"), HasSubstr("the object itself, which its caller destroys"));
    EXPECT_THAT(words_of("callee", "win32"), HasSubstr("the object itself, which you must destroy"));
}

TEST(Emit, RefusesWhatItCannotWrite) {
    const std::string object = "struct T { ~T(); int a[9]; }; void f(T t);";
    const std::vector<std::pair<Words, std::string>> cases = {
        {{"int __clrcall f(int)", "--as", "caller", "-t", "win32"}, "no native entry point"},
        {{object, "--function", "f", "--as", "caller", "-t", "win32"}, "constructed in its stack slot"},
        {{"void f(long a)", "--as", "adapter", "-t", "win-arm64", "--callee-target", "arm64"},
         "long (4 bytes) for the caller"},
        {{object, "--function", "f", "--as", "adapter", "-t", "mingw64", "--callee-target", "win64"},
         "pass or destroy differently"},
        {{"int f(int a)", "int f(float a)", "--as", "adapter"}, "converts nothing"},
        {{"int f(int a)", "int f(int a, int b)", "--as", "adapter"}, "passes 1 argument and the callee takes 2"},
        {{"int f(int a, ...)", "--as", "adapter"}, "--varargs"},
        {{"int f(int a)", "--as", "adapter", "-t", "x64", "--callee-target", "arm64"}, "different instruction sets"},
        {{"int f(int a)", "--as", "adapter", "-t", "x64", "--from", "stdcall"}, "Use sysv64, win64"},
        {{"int f(int a)", "--as", "caller", "--from", "win64"}, "--as adapter"},
        {{"int f(int a)", "--as", "caller", "-t", "thumbv6m-none-eabi"}, "other macros and instructions"},
        {{"int f(int a)", "--as", "caller", "-t", "arm64", "--syntax", "intel"}, "one syntax"},
        {{"int f(int a)", "--as", "caller", "-t", "x64", "--name", "f"}, "another name"},
        {{"int f(int a)", "--as", "caller", "--name", "a b"}, "no C name"},
        {{"int f(int); int g(int);", "--as", "caller", "--name", "h"}, "--function"},
        {{R"(int f(int a) __asm__("a\"\n.byte 1"))", "--as", "caller"}, "asm label"},
        {{"struct S { char c[70000]; }; void __stdcall f(struct S s)", "--as", "callee", "-t", "win32"}, "ret N"},
        {{"int __usercall f@<eax>(double a@<st0>)", "--as", "callee", "-t", "win32"}, "an argument in st0"},
        {{"int f(int a)"}, "--as"},
    };
    for (const auto& [words, message] : cases) {
        const Outcome outcome = try_emit(words);
        EXPECT_EQ(outcome.status, 2) << message;
        EXPECT_THAT(outcome.err, HasSubstr(message));
        EXPECT_EQ(outcome.out, "") << message;
    }
}

TEST(Emit, AnswersTheOtherFunctionsInJson) {
    const Words words{"int __clrcall g(int); int __stdcall f(int a);", "--as", "callee", "-t", "win32"};
    Words as_json = words;
    as_json.insert(as_json.end(), {"--format", "json"});
    const Outcome outcome = try_emit(as_json);
    EXPECT_EQ(outcome.status, 2);
    const llvm::json::Value document = llvm::cantFail(llvm::json::parse(outcome.out));
    const std::string assembly = document.getAsObject()->getString("assembly").value_or("").str();
    EXPECT_EQ(assembly, try_emit(words).out);
    EXPECT_THAT(symbols_of(assembly), ::testing::Contains("T _f@4"));
    const llvm::json::Array& functions = *document.getAsObject()->getArray("functions");
    ASSERT_EQ(functions.size(), 2U);
    EXPECT_TRUE(functions[0].getAsObject()->getString("error"));
    const llvm::json::Object& function = *functions[1].getAsObject();
    EXPECT_EQ(function.getObject("defines")->getString("symbol"), "_f@4");
    EXPECT_EQ(function.getArray("steps")->back().getAsObject()->getArray("lines")->back(), "ret     $4");
}

}  // namespace
}  // namespace convoke::testing
