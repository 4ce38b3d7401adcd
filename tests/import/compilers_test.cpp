// Holds symbols and layouts against what each target's real compiler makes.

#include <fmt/format.h>

#include <set>
#include <sstream>

#include "importing.hpp"

namespace convoke::testing {
namespace {

using Words = std::vector<std::string>;
using Symbols = std::set<std::string>;

Words compiler_of(const Target& target) {
    if (target.compiler != Compiler::gcc) return {"clang-19", fmt::format("--target={}", target.name)};
    if (target.system == System::bare_metal) {
        return {"arm-none-eabi-gcc", "-mcpu=cortex-m4",
                target.float_abi == FloatAbi::hard ? "-mfloat-abi=hard" : "-mfloat-abi=soft"};
    }
    const std::string_view processor = target.name.substr(0, target.name.find('-'));
    return {target.system == System::windows ? fmt::format("{}-w64-mingw32-gcc", processor)
                                             : fmt::format("{}-gcc", target.name)};
}

std::vector<std::string> lines_of(const std::string& text) {
    std::vector<std::string> lines;
    std::istringstream stream(text);
    for (std::string line; std::getline(stream, line);) lines.push_back(line);
    return lines;
}

/// Compiles the text, and returns the object file's symbols without the prefix of a DLL import.
Symbols compile(const std::string& text, const std::string& language, const Target& target, const Words& flags = {}) {
    const ScratchFolder folder;
    Words command = compiler_of(target);
    command.insert(command.end(), {"-w", "-fno-builtin", "-c", "-o", folder / "a.o", "-x", language, "-"});
    command.insert(command.end(), flags.begin(), flags.end());
    const Outcome compiled = run(command, {.input = text});
    EXPECT_EQ(compiled.status, 0) << target.name << '\n' << compiled.err.substr(0, 3000);
    Symbols symbols;
    for (const std::string& line : lines_of(run({"llvm-nm-19", "--just-symbol-name", folder / "a.o"}).out)) {
        symbols.insert(line.starts_with("__imp_") ? line.substr(6) : line);
    }
    return symbols;
}

void expect_symbols(const std::vector<Declaration>& functions, const Symbols& real) {
    for (const Declaration& function : functions) {
        const Call call = plan_call(function);
        EXPECT_TRUE(real.contains(call.symbol)) << function.target.name << ": " << function.declaration << " as '"
                                                << call.symbol << "' " << call.function.error;
    }
}

/// Every function that GCC sees in the header is answered, and has the symbol that GCC refers to.
void check_header(const std::string& header, const Target& target, const Target& judge, std::size_t at_least) {
    const std::string include = fmt::format("#include <{}>\n", header);
    const ScratchFolder folder;
    compile(include, "c", judge, {"-aux-info", folder / "declared"});
    Symbols declared;
    for (const std::string& line : lines_of(read_file(folder / "declared"))) {
        // `/* FILE:LINE:NC */ extern int f (int);`. The compiler's own headers and built-ins differ from Clang's.
        const bool is_intrinsic = line.find("intrin") != line.npos || line.find("mm_malloc.h") != line.npos ||
                                  line.find("stddef.h") != line.npos || line.find("__debugbreak") != line.npos;
        if (is_intrinsic || line.find("C */ extern") == line.npos) continue;
        std::size_t end = line.find(" (");
        while (end != line.npos && line[end + 2] == '*') end = line.find(" (", end + 1);
        end = std::min(end, line.size() - 1);
        const std::size_t start = line.find_last_of(" *", end - 1) + 1;
        declared.insert(line.substr(start, end - start));
    }
    EXPECT_GE(declared.size(), at_least);

    std::vector<Declaration> functions = import_all(include, target.name, {.all = true});
    std::string uses = include;
    std::erase_if(functions, [&](const Declaration& function) {
        EXPECT_EQ(plan_call(function).function.error, "") << target.name << ": " << function.name;
        return declared.erase(function.name) == 0;
    });
    EXPECT_THAT(declared, ::testing::IsEmpty()) << target.name;
    for (const Declaration& function : functions)
        uses += fmt::format("#undef {0}\nvoid *use_{0} = (void *){0};\n", function.name);
    expect_symbols(functions, compile(uses, "c", judge));
}

TEST(RealHeaders, WindowsH) {
    // Only MinGW's compiler reads MinGW's headers, and C's symbols are the same for Microsoft's.
    for (const auto& [target, judge] :
         {std::pair{"win32", "mingw32"}, {"mingw32", "mingw32"}, {"win64", "mingw64"}, {"mingw64", "mingw64"}}) {
        check_header("windows.h", *match_target(target), *match_target(judge), 5000);
    }
}

TEST(RealHeaders, Sqlite) {
    for (const Target& target : targets) {
        if (target.system == System::gnu_linux) check_header("sqlite3.h", target, target, 250);
    }
}

TEST(RealHeaders, UsersCodeStillSeesMicrosoftsCompiler) {
    const std::string text =
        "#include <windows.h>\n#if defined _MSC_VER && !defined __GNUC__ && !defined __MINGW32__\nvoid "
        "microsoft(POINT);\n#endif";
    for (const char* target : {"win32", "win64", "win-arm64"}) EXPECT_EQ(sizes_of(import_last(text, target)), "8");
}

TEST(Symbols, OfCxxFunctions) {
    const std::string common = R"(
        namespace outer { inline namespace v1 {
        struct Base { virtual ~Base() {} virtual int id() const { return 0; } };
        enum class Mode : short { a };
        class K : public virtual Base {
        public:
            K(int) {}
            ~K() {}
            int id() const override { return 1; }
            static void make(const K &, K &&, Mode, ...) {}
            K &operator+=(long long) & { return *this; }
            explicit operator bool() const { return true; }
        protected:
            void members(int K::*, void (K::*)(int) const, decltype(nullptr)) volatile {}
        };
        } }
        void scalars(bool, char, signed char, wchar_t, char16_t, unsigned long, long double, __SIZE_TYPE__, __INT32_TYPE__, __INT64_TYPE__) {}
        void decays(int[3], const char *const *, void (*)(void *), __builtin_va_list, int (&)[2]) {}
        template <class T, int N> struct Box { T get(Box) { return {}; } };
        template struct Box<double, -3>;
        template <class T> T twice(T *) { return {}; }
        template float twice(float *);
        template <bool> struct If { typedef int type; };
        template <class T, typename If<(sizeof(T) > 1)>::type = 0> void only(T) {}
        template void only(int);
        extern "C" int plain(int, double) { return 0; }
        int labelled(int) __asm__("other_name");
        int labelled(int) { return 0; })";
    const std::string x86 = R"(
        int __attribute__((stdcall)) s(char, double) { return 0; }
        extern "C" int __attribute__((fastcall)) fc(long long, int) { return 0; }
        void takes(int(__attribute__((stdcall)) *)(int), int(__attribute__((fastcall)) *)(int)) {}
        struct Com { int __attribute__((stdcall)) m(int) { return 0; } };)";

    for (const Target& target : targets) {
        const bool is_gcc = target.compiler == Compiler::gcc;
        const std::string text = common + (target.architecture == Architecture::x86_32 ? x86 : "");
        const auto functions = import_source({.text = text, .language = Language::cxx}, {}, target);
        EXPECT_GE(functions.size(), 15);
        expect_symbols(functions, compile(text, "c++", target,
                                          {"-std=c++17", is_gcc ? "-fkeep-inline-functions" : "-femit-all-decls"}));
    }
}

TEST(Symbols, WithTheTargetsOwnLibrary) {
    const std::string text = "#include <string>\nstd::string f(std::string s, std::string_view) { return s; }\n";
    for (const Target& target : targets) {
        if (target.compiler != Compiler::gcc) continue;
        const Declaration function = import_last(text, target.name);
        const std::string check =
            fmt::format("static_assert(sizeof(std::string) == {});", function.signature.result->size);
        expect_symbols({function}, compile(text + check, "c++", target, {"-std=c++17"}));
    }
}

TEST(Symbols, UnderTheOtherLinkage) {
    const std::string types = "#include <stddef.h>\nstruct P { int x; }; typedef struct { int y; } Q; enum E { A };";
    const std::string text = types +
                             "void f(const wchar_t *w, struct P p, Q *q, enum E e, int a[], void (*g)(wchar_t, const "
                             "int)) {}\n const char *h(const struct First *mention) { return 0; }";
    for (const Target& target : targets) {
        const Declaration unnamed =
            import_last("typedef struct { int i; } *Handle; void f(Handle (*)[2])", target.name);
        EXPECT_FALSE(unnamed.cxx_link_name);
        const Symbols as_cxx = compile(text, "c++", target);
        for (const Declaration& function : import_all(text, target.name)) {
            EXPECT_THAT(as_cxx, ::testing::Contains(plan_call(function).cxx_symbol)) << target.name;
        }
    }
}

TEST(Layout, IsTheCompilers) {
    const Words types = {"long",
                         "long double",
                         "_Complex double",
                         "wchar_t",
                         "size_t",
                         "enum { A }",
                         "enum { B = -200 }",
                         "enum { C = 70000 }",
                         "struct { char c; long long l; double d; }",
                         "struct { char a : 3; int b : 5; short : 0; char c; }",
                         "struct { char a; int : 0; char b; long long : 4; }",
                         "union { char c; int b : 3; }",
                         "struct __attribute__((packed)) { char c; int i; short s : 9; }",
                         "struct { char c; _Alignas(16) char d; }",
                         "struct { char c; _Atomic long long l; } *",
                         "struct { }",
                         "struct { short n; double tail[]; }",
                         "struct { struct Inner { int i; }; char c; }",
                         "struct { char c; float __attribute__((vector_size(16))) v; }",
                         "struct { char c; __builtin_va_list v; }"};
    std::string text = "#include <stddef.h>\n";
    for (std::size_t index = 0; index < types.size(); ++index)
        text += fmt::format("typedef {0} T{1}; void f{1}(T{1});\n", types[index], index);
    for (const Target& target : targets) {
        std::string checks;
        for (const Declaration& function : import_all(text, target.name)) {
            const Type& type = *function.signature.params[0];
            checks += fmt::format("_Static_assert(sizeof({0}) == {1} && _Alignof({0}) == {2}, \"\");\n",
                                  function.params[0].type, type.size, type.align);
            for (const Field& field : type.fields) {
                if (field.name == nullptr || field.is_bit_field) continue;
                checks += fmt::format("_Static_assert(offsetof({}, {}) == {}, \"\");\n", function.params[0].type,
                                      field.name, field.offset());
            }
        }
        compile(text + checks, "c", target);
    }
}

TEST(Layout, OfPackedArraysOfClassesIsTheCompilers) {
    const std::string text =
        "struct B { int x; }; struct D : B { int y; };\n"
        "struct __attribute__((packed)) Classes { char c; D m[2]; }; void f(Classes);\n"
        "struct __attribute__((packed)) Plain { char c; B m[2]; }; void g(Plain);\n"
        "union __attribute__((packed)) None { D m[0]; }; struct Around { char c; None n; char d; }; void h(Around);\n";
    for (const Target& target : targets) {
        std::string checks;
        for (const Declaration& function : import_all(text, target.name)) {
            const Type& type = *function.signature.params[0];
            checks += fmt::format("static_assert(sizeof({0}) == {1} && alignof({0}) == {2}, \"\");\n",
                                  function.params[0].type, type.size, type.align);
        }
        EXPECT_NE(checks, "");
        compile(text + checks, "c++", target);
    }
}

TEST(Layout, UsualTypedefsAreTheLibrarys) {
    const std::string text =
        "void f(int8_t, int16_t, int32_t, int64_t, uint32_t, uint64_t, intptr_t, uintptr_t, intmax_t, size_t, ssize_t, "
        "ptrdiff_t, wint_t, int_least32_t, int_fast8_t, int_fast16_t, int_fast32_t, FILE *, float_t)";
    for (const Target& target : targets) {
        if (target.compiler != Compiler::gcc) continue;
        const Declaration function = import_last(text, target.name);
        std::string checks =
            "#include <math.h>\n#include <stddef.h>\n#include <stdint.h>\n#include <stdio.h>\n#include "
            "<unistd.h>\n#include <wchar.h>\n";
        for (std::size_t index = 0; index < function.params.size(); ++index) {
            checks += fmt::format("_Static_assert(__builtin_types_compatible_p({}, {}), \"\");\n",
                                  function.params[index].type, function.signature.params[index]->origin->spelling);
        }
        compile(checks, "c", target);
    }
}

}  // namespace
}  // namespace convoke::testing
