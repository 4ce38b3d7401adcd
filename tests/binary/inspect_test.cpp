// The command, on every kind of file.

#include "commands/inspect/inspect.hpp"

#include <elf.h>
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <llvm/Support/JSON.h>

#include <random>

#include "binary/built.hpp"
#include "common/input_error.hpp"

namespace convoke::testing {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr std::string_view windows_source = R"(
    #define API __declspec(dllexport)
    API int plain(int a, int b) { return a - b; }
    API int __stdcall standard(int a, double b) { return a + (int)b; }
    API int __fastcall fast(int a, int b, int c) { return a * b + c; }
    API int __thiscall method(int *self, int n) { return *self + n; }
    API int __attribute__((regparm(1), stdcall)) in_eax(int *self, int n) { return *self + n; }
    API int counter = 1;
    int kept(int a) { return a + 1; })";

class Inspect : public ::testing::Test {
protected:
    [[nodiscard]] Outcome convoke(std::vector<std::string> arguments) const {
        arguments.insert(arguments.begin(), "inspect");
        return run_convoke(std::move(arguments), {.folder = shop.path()});
    }

    /// The keys that scripts rely on, of each function: `f 8 ["ecx"] 4`.
    [[nodiscard]] std::vector<std::string> rows(std::vector<std::string> arguments) const {
        arguments.insert(arguments.end(), {"--format", "json"});
        const Outcome outcome = convoke(std::move(arguments));
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        const llvm::json::Value document = llvm::cantFail(llvm::json::parse(outcome.out));
        std::vector<std::string> found;
        for (const llvm::json::Value& entry : *document.getAsObject()->getArray("functions")) {
            const llvm::json::Object& function = *entry.getAsObject();
            found.push_back(llvm::formatv("{0} {1} {2} {3}", *function.getString("name"), *function.get("callee_pops"),
                                          *function.get("registers"), *function.get("stack_read")));
        }
        return found;
    }

    [[nodiscard]] std::vector<std::string_view> conventions(std::string_view file, const std::string& name) const {
        const std::vector<Binary> slices = Binary::open(shop / file);
        std::vector<std::string_view> names;
        const std::vector<Inspection> found = inspect(slices, {.names = {name}});
        for (const Convention convention : found.at(0).conventions) names.push_back(name_of(convention));
        return names;
    }

    void build_dll() const {
        shop.write("w.c", windows_source);
        shop.shell("i686-w64-mingw32-gcc -O2 -s -shared w.c -o w.dll -Wl,--kill-at,--out-implib,libw.a");
    }

    Workshop shop;
};

TEST_F(Inspect, AStrippedDllTellsByItsCodeAlone) {
    build_dll();
    EXPECT_THAT(rows({"w.dll"}), ElementsAre(R"(fast 4 ["ecx","edx"] 4)", R"(in_eax 4 ["eax"] 4)",
                                             R"(method 4 ["ecx"] 4)", "plain 0 [] 8", "standard 12 [] 12"));
    EXPECT_THAT(conventions("w.dll", "plain"), ElementsAre("cdecl", "regparm1", "regparm2", "regparm3"));
    EXPECT_THAT(conventions("w.dll", "standard"), ElementsAre("stdcall", "pascal", "thiscall", "fastcall", "register"));
    EXPECT_THAT(conventions("w.dll", "fast"), ElementsAre("fastcall", "register"));
    EXPECT_THAT(conventions("w.dll", "method"), ElementsAre("thiscall", "fastcall", "register"));
    EXPECT_THAT(conventions("w.dll", "in_eax"), ElementsAre("register"));
    EXPECT_THAT(convoke({"w.dll", "--function", "standard"}).out, HasSubstr("ret 12"));
    EXPECT_THAT(convoke({"w.dll", "--function", "standart"}).err, HasSubstr("Did you mean 'standard'?"));
    EXPECT_THAT(convoke({"w.dll", "--function", "counter"}).err, HasSubstr("is data"));
}

TEST_F(Inspect, NamesAndDebugInformationNarrowTheConventions) {
    shop.write("w.c", windows_source);
    shop.shell(
        "i686-w64-mingw32-gcc -O2 -c w.c -o w.o; i686-w64-mingw32-gcc -O2 -g -shared w.c -o w.dll -Wl,--kill-at");
    EXPECT_THAT(conventions("w.o", "standard"), ElementsAre("stdcall"));
    EXPECT_THAT(conventions("w.o", "method"), AllOf(Contains("thiscall"), Not(Contains("fastcall"))));
    EXPECT_THAT(conventions("w.dll", "plain"), ElementsAre("cdecl"));
    EXPECT_THAT(convoke({"w.dll", "--function", "kept"}).out, HasSubstr("int kept(int a)"));
}

TEST_F(Inspect, ImportLibrariesHaveOnlyNames) {
    shop.write("x.def", "LIBRARY x.dll\nEXPORTS\nf@8\nvalue DATA\n");
    shop.shell("i686-w64-mingw32-dlltool -d x.def -l gnu.a; llvm-dlltool-19 -m i386 -d x.def -l short.lib");
    for (const std::string file : {"gnu.a", "short.lib"}) {
        EXPECT_THAT(rows({file}), ElementsAre("_f@8 null [] 0"));
        EXPECT_THAT(conventions(file, "f"), ElementsAre("stdcall"));
        EXPECT_EQ(shop.open(file).find("_f@8")->forwarder, "x.dll");
    }
}

TEST_F(Inspect, ForwardersAndThunksLeadIntoTheDllsBeside) {
    shop.write("a.c", "int __stdcall real(int a, int b) { return a + b; }");
    shop.write("b.c", "int __stdcall real(int, int); int __stdcall thunk(int a, int b) { return real(a, b); }");
    shop.write("b.def", "EXPORTS\nthunk@8 @1\nforwarded = A.real@8 @2\nloop = b.loop @3\n");
    shop.shell("CC='i686-w64-mingw32-gcc -O2 -s -shared'; $CC a.c -o a.dll; $CC b.c b.def a.dll -o b.dll");
    EXPECT_THAT(rows({"b.dll"}), ElementsAre("thunk@8 8 [] 8", "forwarded 8 [] 8", "loop null [] 0"));
    shop.shell("rm a.dll");
    EXPECT_THAT(rows({"b.dll"}), ElementsAre("thunk@8 null [] 0", "forwarded null [] 0", "loop null [] 0"));
}

TEST_F(Inspect, UniversalFilesAndArchives) {
    shop.write("f.c", "int g(int); int f(int a, int b) { return g(b); } int g(int a) __attribute__((weak));");
    shop.write("g.c", "int g(int a) { return a * 3; }");
    shop.shell(R"(for cpu in x86_64 arm64; do
        for f in f g; do clang-19 --target=$cpu-apple-macos11 -O2 -c $f.c -o $f.o; done
        ld64.lld-19 -dylib -arch $cpu -platform_version macos 11 11 f.o g.o -o $cpu.dylib; llvm-strip-19 $cpu.dylib
        done
        llvm-lipo-19 -create x86_64.dylib arm64.dylib -output both.dylib
        gcc -O2 -c f.c g.c; ar rc lib.a f.o g.o; ar rcT thin.a f.o g.o)");
    EXPECT_THAT(rows({"both.dylib", "--function", "f"}), ElementsAre(R"(_f 0 ["rsi"] 0)", R"(_f 0 ["x1"] 0)"));
    for (const std::string archive : {"lib.a", "thin.a"})
        EXPECT_THAT(rows({archive}), ElementsAre(R"(f 0 ["rsi"] 0)", R"(g 0 ["rdi"] 0)"));
}

TEST_F(Inspect, TheTwoConventionsOfX86With64Bits) {
    shop.write("f.cpp", R"(struct K { long m(long); long n; }; long K::m(long a) { return n + a; }
        extern "C" __attribute__((ms_abi)) long windows(long a, long b, long c) { return a * b + c; })");
    shop.shell("g++ -O2 -s -shared -fPIC f.cpp -o f.so");
    EXPECT_THAT(rows({"f.so", "--function", "K::m", "--function", "windows"}),
                ElementsAre(R"(_ZN1K1mEl 0 ["rdi","rsi"] 0)", R"(windows 0 ["rcx","rdx","r8"] 0)"));
    EXPECT_THAT(conventions("f.so", "m"), ElementsAre("sysv64"));
    EXPECT_THAT(conventions("f.so", "windows"), ElementsAre("win64", "sysv64"));
}

TEST_F(Inspect, ArmAttributesTellTheFloatAbi) {
    shop.write("f.c", "float gain(float x, int n, double y) { return x * n + y; } int twice(int n) { return 2 * n; }");
    shop.shell(
        "for abi in hard soft; do arm-none-eabi-gcc -O2 -mcpu=cortex-m7 -mfloat-abi=$abi -c f.c -o $abi.o; done");
    EXPECT_THAT(rows({"hard.o", "--function", "gain"}), ElementsAre(R"(gain 0 ["r0","s0","d1"] 0)"));
    EXPECT_THAT(conventions("hard.o", "twice"), ElementsAre("aapcs-vfp"));
    EXPECT_THAT(conventions("soft.o", "twice"), ElementsAre("aapcs"));
}

TEST_F(Inspect, CodeInAnotherLanguagesConventionFitsNone) {
    shop.write("go.s", ".globl f; f: imul %rbx, %rax; add %rcx, %rax; ret");
    shop.shell("gcc -c go.s");
    EXPECT_THAT(convoke({"go.o"}).out, AllOf(HasSubstr("rbx"), HasSubstr("none fits")));
}

TEST_F(Inspect, DataAmongTheCodeIsNoFunction) {
    shop.write("lib.cpp",
               "struct __declspec(dllexport) K { virtual int m(); static const int n; };"
               "int K::m() { return 2; } const int K::n = 0xc3;");
    shop.shell(
        "clang++-19 --target=i686-pc-windows-msvc -O2 -fno-rtti -c lib.cpp -o lib.obj;"
        "lld-link-19 /dll /nodefaultlib /noentry /merge:.rdata=.text lib.obj");
    const std::string runtime = source_folder() / "build/toolchains/binaries/ia32/msvcp140.dll";
    for (const auto& [file, name] :
         {std::pair<std::string, std::string>{"lib.dll", "??_7K@@6B@"}, {"lib.dll", "?n@K@@2HB"}, {runtime, "_Inf"}}) {
        EXPECT_THAT(convoke({file, "--function", name}).err, HasSubstr("is data")) << name;
    }
    EXPECT_EQ(convoke({runtime, "--function", "_Getdateorder"}).status, 0);
}

TEST_F(Inspect, DebugInformationThatClaimsAHugeSizeIsLeftOut) {
    shop.write("f.s", R"(.globl f; f: ret; .section .debug_info, "0x800"; .long 1, 0; .quad 1 << 50, 1, 0)");
    shop.shell("gcc -c f.s");
    EXPECT_EQ(convoke({"f.o"}).status, 0);
}

TEST_F(Inspect, OtherFilesAreRefusedByNameAndCause) {
    build_dll();
    shop.write("f.c", "int f(void) { return 1; }");
    shop.shell(
        R"(gcc -shared f.c -o f.so; gcc -flto -c f.c -o gcc-lto.o; clang-19 -flto -c f.c -o clang-lto.o; gcc -c f.c; ar rc f.a f.o
        head -c 3000 f.so > cut.so; head -c 3000 w.dll > cut.dll; head -c 40 w.dll > stub.dll; head -c 600 f.a > cut.a
        echo 'int x = 1;' | gcc -c -x c - -o data.o; echo 'GROUP ( libc.so.6 )' > script.so; : > empty; mkdir folder)");
    for (const auto& [file, cause] :
         std::initializer_list<std::pair<std::string, std::string>>{{"cut.so", "truncated"},
                                                                    {"cut.dll", "truncated"},
                                                                    {"stub.dll", "truncated"},
                                                                    {"cut.a", "truncated"},
                                                                    {"empty", "empty"},
                                                                    {"f.c", "not an ELF"},
                                                                    {"script.so", "linker script"},
                                                                    {"gcc-lto.o", "link-time"},
                                                                    {"clang-lto.o", "link-time"},
                                                                    {"folder", "folder"},
                                                                    {"missing", "No such file"},
                                                                    {"data.o", "no function"}}) {
        const Outcome outcome = convoke({file});
        EXPECT_EQ(outcome.status, 2) << file;
        EXPECT_THAT(outcome.err, AllOf(HasSubstr("'" + file + "'"), HasSubstr(cause)));
    }
}

TEST_F(Inspect, RelocationsOfNoSizeAreRefused) {
    shop.shell("echo 'int g(void); int f(void) { return g() + 1; }' | gcc -c -x c - -o f.o");
    std::string bytes = read_file(shop / "f.o");
    const auto& header = *reinterpret_cast<const Elf64_Ehdr*>(bytes.data());
    for (Elf64_Shdr& section : std::span(reinterpret_cast<Elf64_Shdr*>(&bytes[header.e_shoff]), header.e_shnum)) {
        if (section.sh_type == SHT_RELA) section.sh_entsize = 0;
    }
    shop.write("f.o", bytes);
    EXPECT_THAT(convoke({"f.o"}).err, HasSubstr("corrupt"));
}

TEST_F(Inspect, DamagedFilesAreAnsweredOrRefused) {
    shop.write(
        "f.c",
        "struct S { int a; struct S *next; }; int g(int); int f(struct S s, int n) { return n ? g(s.a) + 1 : 0; }");
    shop.shell(
        R"(gcc -O2 -g -c f.c -o elf.o; ld.lld-19 -shared -N elf.o -o elf.so; arm-none-eabi-gcc -O2 -c f.c -o arm.o; ar rc lib.a elf.o
        echo 'int g(int a) { return a; }' >> f.c; clang-19 --target=i686-windows-msvc -O2 -c f.c -o coff.o
        lld-link-19 /dll /noentry /export:f coff.o /out:pe.dll /implib:pe.lib; clang-19 --target=arm64-apple-macos -O2 -c f.c -o mach.o)");
    // With --gtest_shuffle and --gtest_repeat, each run damages other bytes.
    std::mt19937 random(
        GTEST_FLAG_GET(shuffle) ? static_cast<unsigned>(::testing::UnitTest::GetInstance()->random_seed()) : 1U);
    std::size_t answered = 0;
    std::size_t refused = 0;
    for (const std::string_view name : {"elf.o", "elf.so", "arm.o", "lib.a", "coff.o", "pe.dll", "pe.lib", "mach.o"}) {
        const std::string whole = read_file(shop / name);
        for (int round = 0; round < 150; ++round) {
            std::string bytes = whole;
            for (int change = 0; change < 6; ++change)
                bytes[random() % bytes.size()] = static_cast<char>(random() % 2 == 0 ? 0xff : random());
            try {
                const std::vector<Binary> slices = Binary::open(shop.write("damaged", bytes));
                answered += inspect(slices, {.all = true, .wants_instructions = true}).empty() ? 0U : 1U;
            } catch (const BinaryError&) {
                ++refused;
            } catch (const InputError&) {
                ++refused;
            }
        }
    }
    EXPECT_GT(answered, 100U);
    EXPECT_GT(refused, 100U);
}

}  // namespace
}  // namespace convoke::testing
