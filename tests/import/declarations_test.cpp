#include "importing.hpp"

namespace convoke::testing {
namespace {

using enum Convention;

TEST(Keywords, AreKeptAsWrittenOnEveryTarget) {
    const std::string text = R"(
        int plain(int);
        int __cdecl a(int); int __stdcall b(int); int _fastcall c(int); int __thiscall d(int); int __vectorcall e(int);
        int __pascal f(int); int __register g(int); int __clrcall h(int); int WINAPI i(int); int PASCAL j(int);
        int __attribute__((ms_abi)) k(int); int l(int) __attribute__((sysv_abi));
        int __attribute__((pcs("aapcs"))) m(int);
        int __stdcall dropped(int, ...);
        int rejected(int, ...) __attribute__((thiscall));
        typedef int __fastcall Shape(int, ...); Shape through_typedef;
        int takes_one(int (__stdcall *callback)(int, ...), ...);
        int (__stdcall *returns_one(int))(int);
        int __stdcall again(int); int again(int);)";
    for (const Target& target : targets) {
        std::vector<Convention> found;
        for (const Declaration& function : import_all(text, target.name))
            found.push_back(function.signature.convention);
        EXPECT_THAT(found,
                    ElementsAre(unspecified, x86_cdecl, x86_stdcall, x86_fastcall, x86_thiscall, x86_vectorcall,
                                x86_pascal, x86_register, clrcall, x86_stdcall, x86_stdcall, win64, sysv64, aapcs,
                                x86_stdcall, x86_thiscall, x86_fastcall, unspecified, unspecified, x86_stdcall))
            << target.name;
        const Signature both = import_last("int __attribute__((regparm(2), stdcall)) f(int)", target.name).signature;
        EXPECT_EQ(both.regparm, 2) << target.name;
        EXPECT_EQ(both.convention, x86_stdcall) << target.name;
    }
    EXPECT_EQ(import_last(R"(int __attribute__((pcs("aapcs-vfp"))) f(float))", "armhf").signature.convention,
              aapcs_vfp);
}

TEST(Keywords, DefaultConventionSparesMain) {
    const auto functions = import_source(
        {.text = "int f(int); int main(void); struct K { static int s(); };", .default_convention = x86_stdcall}, {},
        *match_target("win32"));
    EXPECT_EQ(plan_call(functions[0]).symbol, "?f@@YGHH@Z");
    EXPECT_EQ(plan_call(functions[0]).c_symbol, "_f@4");
    EXPECT_EQ(plan_call(functions[1]).symbol, "_main");
    EXPECT_EQ(plan_call(functions[2]).symbol, "?s@K@@SGHXZ");
}

TEST(Faults, StayWithTheirFunction) {
    for (const auto& [declaration, cause] : std::vector<std::pair<std::string, std::string>>{
             {"int __regcall f(int)", "regcall"},
             {"int __attribute__((swiftcall)) f(int)", "swiftcall"},
             {"int __attribute__((preserve_most)) f(int)", "preserve_most"},
             {"int __attribute__((sseregparm)) f(float)", "sseregparm"},
             {"void __attribute__((interrupt)) f(void *)", "interrupt"},
             {"struct S; void f(struct S)", "incomplete"},
             {"struct S f(void)", "incomplete"},
             {"void f(_BitInt(7))", "_BitInt(7)"},
             {"struct S { char c[1 << 29]; }; void f(struct S)", "limit"},
             {"struct S { char c[1 << 28]; }; void f(struct S, int)", "limit"},
             {"struct K {}; auto f(K)", "deduced"}}) {
        const auto functions = import_all(declaration + "; int g(int);");
        EXPECT_THAT(functions[0].error, HasSubstr(cause)) << declaration;
        EXPECT_EQ(sizes_of(functions[1]), "4") << declaration;
    }
}

TEST(Parameters, AreWhatACallPasses) {
    EXPECT_EQ(sizes_of(import_last("void f(char a[100], int g(void), va_list v, int n, double m[n][n])")), "8 8 8 4 8");
    EXPECT_EQ(sizes_of(import_last("void f(va_list v)", "arm64")), "32");
    EXPECT_EQ(sizes_of(import_last("int f(c, x) char c; float x; { return c; }")), "4 8");
    EXPECT_EQ(sizes_of(import_last("int f(); int f(short);")), "2");
    EXPECT_FALSE(import_last("int f()").has_prototype);
    EXPECT_EQ(import_last("typedef union { int *i; long *l; } U __attribute__((transparent_union)); void f(U)")
                  .signature.params[0]
                  ->kind,
              Kind::pointer);
    EXPECT_EQ(import_last("void f(_Atomic float)").signature.params[0]->kind, Kind::floating);

    const Declaration variadic = import_last("struct P { char c[3]; }; int f(int, ...)", "linux64",
                                             {.varargs = "float, char, bool, struct P, char[9], _Float16"});
    EXPECT_EQ(sizes_of(variadic), "4 8 4 4 3 8 2");
    EXPECT_EQ(variadic.signature.named_count, 1);
    EXPECT_EQ(variadic.params[1].type, "double");
    EXPECT_EQ(variadic.params[1].promoted_from, "float");
}

TEST(Parameters, LeadToWhatTheyPointTo) {
    const Declaration function = import_last(
        "struct N { struct N *next; }; typedef int __register F(char c); void f(const struct N *, F *)", "linux32");
    const TypeOrigin& node = *function.signature.params[0]->origin;
    EXPECT_TRUE(node.pointee_is_const);
    EXPECT_EQ(node.pointee->fields[0].type->origin->pointee, node.pointee);
    const Declaration& callback = *function.signature.params[1]->origin->callback;
    EXPECT_EQ(sizes_of(callback), "1");
    EXPECT_EQ(callback.signature.convention, x86_register);
}

TEST(UsualNames, NeverClashWithTheSourcesOwn) {
    EXPECT_EQ(
        sizes_of(import_last("void f(bool, uint16_t, size_t, wchar_t, __m256, double complex, unsigned __int64)")),
        "1 2 8 4 32 16 8");
    EXPECT_EQ(sizes_of(import_last("typedef int bool; typedef char uint32_t; void f(bool, uint32_t, size_t)")),
              "4 1 8");
    EXPECT_EQ(sizes_of(import_last("#include <stdio.h>\nvoid f(uint64_t, size_t, FILE *, int_fast16_t, div_t)")),
              "8 8 8 8 8");
    EXPECT_EQ(sizes_of(import_last("struct FILE { char c; }; struct POINT { short s; }; void f(FILE, POINT)")), "1 2");
    EXPECT_EQ(sizes_of(import_last("void f(std::size_t, std::uint8_t)", "macos-arm64")), "8 1");
}

TEST(Language, IsCWhenTheTextIsValidC) {
    EXPECT_EQ(import_last("bool f(wchar_t)").link_name.text, "f");
    EXPECT_EQ(import_last("bool f(wchar_t)").cxx_link_name->text, "_Z1fw");
    EXPECT_EQ(import_last("struct P { int x; }; void f(P)").link_name.text, "_Z1f1P");
    EXPECT_EQ(import_last("int f(long a) { return static_cast<int>(a); }").link_name.text, "_Z1fl");
    EXPECT_EQ(import_last("int f(int) // no semicolon").name, "f");
}

TEST(Selection, PicksByAnyEndOfAName) {
    const std::string text = R"(
        #include <ctype.h>
        namespace n { struct K { K(); ~K(); int m(); int m(int); K& operator+=(int); void gone() = delete; friend void pal(K&); }; }
        int m(); int m();
        template <class T> struct Box { T get(); };
        template struct Box<int>;
        template <class T> T twice(T);
        extern template char twice(char);
        typedef int (*Callback)(short);
        struct Table { int (*entry)(char); };)";
    EXPECT_THAT(names_of(import_all(text)), ElementsAre("n::K::K", "n::K::~K", "n::K::m", "n::K::m", "n::K::operator+=",
                                                        "n::pal", "m", "Box<int>::get", "twice<char>"));
    const auto picked = [&](const std::string& name) {
        return names_of(import_all(text, "linux64", {.names = {name}}));
    };
    EXPECT_THAT(picked("m"), ElementsAre("n::K::m", "n::K::m", "m"));
    EXPECT_THAT(picked("K::m"), ElementsAre("n::K::m", "n::K::m"));
    EXPECT_THAT(picked("::m"), ElementsAre("m"));
    EXPECT_THAT(picked("operator +="), ElementsAre("n::K::operator+="));
    EXPECT_THAT(picked("Box::get"), ElementsAre("Box<int>::get"));
    EXPECT_THAT(picked("isalpha"), ElementsAre("isalpha"));
    EXPECT_THAT(picked("Callback"), ElementsAre("Callback"));
    EXPECT_THAT(picked("Table::entry"), ElementsAre("Table::entry"));
    EXPECT_EQ(import_last("#include <windows.h>", "win32", {.names = {"CreateFile"}}).name, "CreateFileA");
}

TEST(Classes, NameTheMemberThatMakesThemNontrivial) {
    for (const auto& [definition, member] : std::vector<std::pair<std::string, std::string>>{
             {"struct C { C(int); ~C() = default; }", ""},
             {"struct C { ~C(); }", "destructor C::~C()"},
             {"struct C { C(const C&); }", "copy constructor C::C(const C &)"},
             {"struct C { C(C&&); }", "move constructor C::C(C &&)"},
             {"struct C { C(const C&) = delete; }", "deleted copy constructor C::C(const C &)"},
             {"struct C { virtual void v(); }", "virtual method C::v"},
             {"struct B {}; struct C : virtual B {}", "virtual base B"},
             {"struct H { ~H(); }; struct M : H {}; struct C { M m[2]; }", "destructor H::~H(), through member m"}}) {
        EXPECT_EQ(import_last(definition + "; void f(C)").signature.params[0]->origin->nontrivial_member, member)
            << definition;
    }
    EXPECT_THAT(import_last("void f(std::unique_ptr<int>)").signature.params[0]->origin->nontrivial_member,
                HasSubstr("~unique_ptr"));
}

TEST(Classes, HaveSlotsAndHiddenParameters) {
    // Itanium gives a destructor two slots. Microsoft gives it one, and lists overloads backwards.
    const std::string text = "struct K { virtual ~K(); virtual void m(); virtual void m(int); };";
    EXPECT_EQ(import_last(text).virtual_slot, 3);
    EXPECT_EQ(import_last(text, "win64").virtual_slot, 1);
    EXPECT_EQ(import_last("struct B {}; struct D : virtual B { D(char); };", "win32").params.back().name,
              "is_most_derived");
    EXPECT_EQ(sizes_of(import_last("struct B {}; struct D : virtual B { D(char); };", "mingw32")), "4 1");
}

TEST(Targets, GoByAnySpelling) {
    for (const auto& [spelling, name] :
         std::vector<std::pair<std::string, std::string>>{{"x86_64-unknown-linux-gnu", "x86_64-linux-gnu"},
                                                          {"amd64-linux", "x86_64-linux-gnu"},
                                                          {"x86_64-redhat-linux", "x86_64-linux-gnu"},
                                                          {"i386-pc-linux-gnu", "i686-linux-gnu"},
                                                          {"i686-pc-win32", "i686-windows-msvc"},
                                                          {"x86_64-pc-windows-msvc19.29", "x86_64-windows-msvc"},
                                                          {"x86_64-w64-mingw32", "x86_64-windows-gnu"},
                                                          {"aarch64-apple-darwin23.1.0", "arm64-apple-macos"},
                                                          {"x86_64-apple-macosx10.15", "x86_64-apple-macos"},
                                                          {"arm-none-eabi", "thumbv7em-none-eabi"},
                                                          {"thumbv7em-unknown-none-eabihf", "thumbv7em-none-eabihf"},
                                                          {"armv7-unknown-linux-gnueabihf", "arm-linux-gnueabihf"},
                                                          {"arm64-windows", "aarch64-windows-msvc"},
                                                          {"Win64", "x86_64-windows-msvc"},
                                                          {"riscv64gc-unknown-linux-gnu", "riscv64-linux-gnu"},
                                                          {"aarch64", "aarch64-linux-gnu"},
                                                          {"armv5te-unknown-linux-gnueabi", "arm-linux-gnueabi"},
                                                          {"aarch64-none-linux-gnu", "aarch64-linux-gnu"},
                                                          {"x86_64-w64-mingw32ucrt", "x86_64-windows-gnu"},
                                                          {"i686-pc-windows-gnullvm", "i686-windows-gnu"},
                                                          {"x86_64-linux-gnux32", ""},
                                                          {"aarch64_be-linux-gnu", ""},
                                                          {"arm64ec-windows-msvc", ""},
                                                          {"x86_64-pc-cygwin", ""},
                                                          {"arm64-apple-ios", ""},
                                                          {"arm-lnux-eabi", ""},
                                                          {"aarch64-linux-android", ""},
                                                          {"riscv32-linux-gnu", ""},
                                                          {"", ""}}) {
        const Target* target = match_target(spelling);
        EXPECT_EQ(target != nullptr ? target->name : "", name) << spelling;
    }
    for (const Target& target : targets) EXPECT_EQ(match_target(target.name), &target);
}

TEST(Targets, ARefusalSuggestsNoOtherAbi) {
    const std::vector<std::pair<std::string, std::string>> cases{{"thumbv6m-none-eabi", "thumbv7em-none-eabi"},
                                                                 {"thumbv7m-none-eabi", "thumbv7em-none-eabi"},
                                                                 {"thumbv8m.main-none-eabihf", "thumbv7em-none-eabihf"},
                                                                 {"armv7r-none-eabi", "thumbv7em-none-eabi"},
                                                                 {"armv4t-linux-gnueabi", "arm-linux-gnueabi"},
                                                                 {"armv6-linux-gnueabihf", "arm-linux-gnueabihf"},
                                                                 {"i586-linux-gnu", "i686-linux-gnu"},
                                                                 {"arm64e-apple-macos", "arm64-apple-macos"},
                                                                 {"x86_64-linx-gnu", "x86_64-linux-gnu"},
                                                                 {"armv7hl-redhat-linux-gnueabi", ""},
                                                                 {"arm-linux-gnueabih", ""},
                                                                 {"x86_64-alpine-linux", ""},
                                                                 {"x86_64-linux-musl", ""},
                                                                 {"x86_64-unknown-linux-none", ""},
                                                                 {"x86_64-pc-windows-msvc-elf", ""},
                                                                 {"x86_64-linux-gnu-ucrt", ""},
                                                                 {"i686-mingw32ce", ""},
                                                                 {"armeb", ""},
                                                                 {"armeb-linux-gnueabi", ""},
                                                                 {"riscv32", ""},
                                                                 {"osx-arm64", ""},
                                                                 {"cortex-m0", ""},
                                                                 {"win-arm", ""}};
    for (const auto& [spelling, suggested] : cases) {
        EXPECT_EQ(match_target(spelling), nullptr) << spelling;
        const std::string why = why_no_target(spelling);
        if (suggested.empty()) {
            EXPECT_EQ(why, "unknown target '" + spelling + "'.");
        } else {
            EXPECT_NE(why.find(suggested), std::string::npos) << why;
        }
    }
}

}  // namespace
}  // namespace convoke::testing
