#include "import/symbol.hpp"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include "compare/answer.hpp"
#include "declaration/places.hpp"
#include "import/source.hpp"

namespace convoke::testing::symbol_test {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

const Target& linux64 = *find_target("x86_64-linux-gnu");

std::string places_of(const Call& call) {
    std::string text;
    for (const Value& value : call.plan.params) text += place_names(value, call.function.target.architecture) + "; ";
    return text + fmt::format("pops {}", call.plan.callee_pops);
}

/// `name | convention | target | N | placement`, where a placement that is only assumed starts with `~`.
std::string summary(const std::string& symbol, const char* target = nullptr) {
    const SymbolReport report =
        explain_symbol(symbol, target != nullptr ? *find_target(target) : linux64, target != nullptr);
    if (!report.error.empty()) return "error: " + report.error;
    return fmt::format("{} | {} | {} | {} | {}", report.name, convention_name(report), report.target.name,
                       report.argument_bytes ? std::to_string(*report.argument_bytes) : "-",
                       report.call ? (report.is_decided() ? "" : "~") + places_of(*report.call) : "-");
}

TEST(Symbol, ReadsNamesWithoutATarget) {
    const std::vector<std::pair<std::string, std::string>> cases = {
        {"_f", "f | cdecl | i686-windows-msvc | - | -"},
        {"f", "f | sysv64 | x86_64-linux-gnu | - | -"},
        {"_f@8", "f | stdcall | i686-windows-msvc | 8 | -"},
        {"f@8", "f | stdcall | i686-windows-msvc | 8 | -"},
        {"@f@16", "f | fastcall | i686-windows-msvc | 16 | -"},
        {"f@@20", "f | vectorcall | i686-windows-msvc | 20 | -"},
        {"SUM", "SUM | pascal | i686-windows-msvc | - | -"},
        {"_ZwClose@4", "ZwClose | stdcall | i686-windows-msvc | 4 | -"},
        {"__imp__f@8", "f | stdcall | i686-windows-msvc | 8 | -"},
        {"_imp__f@8", "f | stdcall | i686-windows-msvc | 8 | -"},
        {"__imp_@f@8", "f | fastcall | i686-windows-msvc | 8 | -"},
        {"__imp__f", "f | cdecl | i686-windows-msvc | - | -"},
        {"__imp_GetDC", "GetDC | win64 | x86_64-windows-msvc | - | -"},
        {"memcpy@@GLIBC_2.14", "memcpy | sysv64 | x86_64-linux-gnu | - | -"},
        {"_exit@GLIBC_2.2.5", "_exit | sysv64 | x86_64-linux-gnu | - | -"},
        {"?f@@YAHXZ", "f | cdecl | i686-windows-msvc | - | pops 0"},
        {"__imp_?f@@YGHHN@Z", "f | stdcall | i686-windows-msvc | - | stack +0; stack +4; pops 12"},
        {"?m@K@@QAEHH@Z", "K::m | thiscall | i686-windows-msvc | - | ecx; stack +0; pops 4"},
        {"?m@K@@QEAAHH@Z", "K::m | win64 | x86_64-windows-msvc | - | rcx; rdx; pops 0"},
        {"?size@View@@QAG?AUSize@@XZ", "View::size | stdcall | i686-windows-msvc | - | stack +0; pops 8"},
        {"?f@@YAXUS@@@Z", "f | cdecl | i686-windows-msvc | - | -"},
        {"?f@@YA?AUS@@XZ", "f | cdecl | i686-windows-msvc | - | -"},
        {"?equal_to@Collator@icu_78@@QEBA@XZ", "icu_78::Collator::equal_to | win64 | x86_64-windows-msvc | - | -"},
        {"?f@@YA?A?<auto>@@XZ", "f | cdecl | i686-windows-msvc | - | -"},
        {"?f@@YGXW4E@@H@Z", "f | stdcall | i686-windows-msvc | - | ~stack +0; stack +4; pops 8"},
        {"??0K@@QAE@H@Z", "K::K | thiscall | i686-windows-msvc | - | ~ecx; stack +0; pops 4"},
        {"??0K@@QAA@M@Z", "K::K | cdecl | i686-windows-msvc | - | -"},
        {"??1K@@QAE@XZ", "K::~K | thiscall | i686-windows-msvc | - | ecx; pops 0"},
        {"?m@K@@QEAAXPAH@Z", "K::m | win64 | x86_64-windows-msvc | - | -"},
        {"?m@K@@QEAA?AT__m128@@XZ", "K::m | win64 | x86_64-windows-msvc | - | -"},
        {"?m@K@@QEAQ?AUS@@XZ", "K::m | vectorcall | x86_64-windows-msvc | - | -"},
        {"?f@@YAXP8K@@EAAXXZ@Z", "f | win64 | x86_64-windows-msvc | - | -"},
        {"?f@@YAXP6APEAXXZ@Z", "f | win64 | x86_64-windows-msvc | - | rcx; pops 0"},
        {"?f@?$K@PEAH@@SAXH@Z", "K<int *>::f | win64 | x86_64-windows-msvc | - | rcx; pops 0"},
        {"__real@40000000", "__real@40000000 | none | i686-windows-msvc | - | -"},
        {"_ZN1KC2Ed", "K::K | sysv64 | x86_64-linux-gnu | - | ~rdi; xmm0; pops 0"},
        {"_ZN1KD0Ev", "K::~K | sysv64 | x86_64-linux-gnu | - | rdi; pops 0"},
        {"_ZGTtN1KC1Ed", "K::K | unknown | x86_64-linux-gnu | - | -"},
        {"_ZN1KC4Ed", "K::K | unknown | x86_64-linux-gnu | - | -"},
        {"?count@@3HA", "count | none | i686-windows-msvc | - | -"},
        {"??_7K@@6B@", "K::`vftable' | none | i686-windows-msvc | - | -"},
        {"??_7D@@6BB@@@", "D::`vftable' | none | i686-windows-msvc | - | -"},
        {"_Z1fIiEDaT_", "f<int> | sysv64 | x86_64-linux-gnu | - | ~rdi; pops 0"},
        {"_Z7acquirei", "acquire | sysv64 | x86_64-linux-gnu | - | ~rdi; pops 0"},
        {"_ZN1K1mEi", "K::m | sysv64 | x86_64-linux-gnu | - | ~rdi; rsi; pops 0"},
        {"_ZN1KC1Ed", "K::K | sysv64 | x86_64-linux-gnu | - | rdi; xmm0; pops 0"},
        {"_Z1fIJidEEvDpT_", "f<int, double> | sysv64 | x86_64-linux-gnu | - | rdi; xmm0; pops 0"},
        {"_Z1f1S", "f | sysv64 | x86_64-linux-gnu | - | -"},
        {"_Z1f6size_t", "f | sysv64 | x86_64-linux-gnu | - | -"},
        {"_Z1fi.constprop.0", "f | unknown | x86_64-linux-gnu | - | -"},
        {"_ZTV1K", "vtable for K | none | x86_64-linux-gnu | - | -"},
        {"__Z1fi", "f | aapcs64 | arm64-apple-macos | - | ~x0; pops 0"},
        {"__ZN2ns1fEi@4", "ns::f | stdcall | i686-windows-gnu | 4 | ~stack +0; pops 4"},
        {"_ZN1K1mEi@8", "K::m | stdcall | i686-windows-gnu | 8 | ~stack +0; stack +4; pops 8"},
        {"__imp__Z1fi", "f | win64 | x86_64-windows-gnu | - | ~rcx; pops 0"},
        {"_ZN4core3fmt5write17h0123456789abcdefE",
         "core::fmt::write::h0123456789abcdef | unknown | x86_64-linux-gnu | - | -"},
    };
    for (const auto& [symbol, expected] : cases) EXPECT_EQ(summary(symbol), expected) << symbol;
}

TEST(Symbol, TheTargetSettlesWhatTheNameLeavesOpen) {
    EXPECT_EQ(summary("_f", "arm64-apple-macos"), "f | aapcs64 | arm64-apple-macos | - | -");
    EXPECT_EQ(summary("_f", "x86_64-linux-gnu"), "_f | sysv64 | x86_64-linux-gnu | - | -");
    EXPECT_EQ(summary("f", "i686-windows-msvc"), "f | unknown | i686-windows-msvc | - | -");
    EXPECT_EQ(summary("_Z3_mk_config", "i686-windows-msvc"), "Z3_mk_config | cdecl | i686-windows-msvc | - | -");
    EXPECT_EQ(summary("mix@@56", "x86_64-windows-msvc"), "mix | vectorcall | x86_64-windows-msvc | 56 | -");
    EXPECT_EQ(summary("?f@@YAHH@Z", "aarch64-windows-msvc"), "f | aapcs64 | aarch64-windows-msvc | - | x0; pops 0");
    EXPECT_EQ(summary("?table@@3QBEB", "x86_64-windows-msvc"), "table | none | x86_64-windows-msvc | - | -");
    EXPECT_EQ(summary("?f@@YGHH@Z", "x86_64-windows-msvc"), "f | stdcall | i686-windows-msvc | - | stack +0; pops 4");
}

TEST(Symbol, TakesNamesAsLinkersQuoteThem) {
    for (const char* pasted :
         {"`_f@8'", "'_f@8'", "\"_f@8\",", "\u2018_f@8\u2019", " _f@8\r\n", "00000010 T _f@8", "U _f@8"}) {
        EXPECT_EQ(summary(pasted), summary("_f@8")) << pasted;
    }
    for (const char* pasted : {"(?f@@YAHXZ)", "\"int __cdecl f(void)\" (?f@@YAHXZ) referenced in function _main"}) {
        EXPECT_EQ(summary(pasted), summary("?f@@YAHXZ")) << pasted;
    }
}

TEST(Symbol, RefusesWhatIsNoSymbol) {
    for (const char* bad : {"", "?f@@YA", "?f@@YAHXZjunk", "_ZN1K1m", "_ZGVbN2v_cos", "int f(void)", "_f@7", "@8",
                            "__imp_", "_f@99999999999"}) {
        EXPECT_THAT(summary(bad), ::testing::StartsWith("error")) << bad;
    }
    for (const char* managed : {"?GetHashCode@Object@Platform@@QE$AAAHXZ", "?f@@YAXP$AAVS@@@Z", "?f@@$$FYAHXZ"})
        EXPECT_THAT(summary(managed), HasSubstr("C++/CX")) << managed;
    for (const char* emulated : {"#foo", "?f@@$$hYAHXZ", "__imp_aux_foo", "$iexit_thunk$cdecl$v$v"})
        EXPECT_THAT(summary(emulated), HasSubstr("Arm64EC")) << emulated;
    EXPECT_THAT(summary("_Z1f" + std::string(20000, 'P') + "i"), HasSubstr("longer than"));
    std::string doubling = "_Z1f1A1BIS_S_E";
    for (const char last : std::string("123456789ABCDEFGHIJKLMNOPQRSTUVW"))
        doubling += fmt::format("S0_IS{0}_S{0}_E", last);
    EXPECT_THAT(summary(doubling), HasSubstr("expands"));
    std::string tenfold = "?f@@YAXPAH";
    for (const char last : std::string("012345678")) tenfold += "P6AX" + std::string(10, last) + "@Z";
    EXPECT_THAT(summary(tenfold + "@Z"), HasSubstr("expands"));
}

TEST(Symbol, JsonHasTheFixedKeysAndAnswersTheOthersAfterAnError) {
    const Answer answer({"symbol", "?f@@YAHXZ", "-", "?bad"}, {.input = "_g@8\r\n\r\n_Z1hi\n"});
    EXPECT_EQ(answer.outcome.status, 2);
    EXPECT_THAT(answer.column("symbols", "symbol"), ElementsAre("?f@@YAHXZ", "_g@8", "_Z1hi", "?bad"));
    EXPECT_THAT(answer.column("symbols", "declaration"), ElementsAre("int __cdecl f(void)", "null", "h(int)", "null"));
    const auto entry = [&](std::size_t index) { return *(*answer.json.getArray("symbols"))[index].getAsObject(); };
    EXPECT_EQ(entry(0).getObject("plan")->getString("convention"), "cdecl");
    EXPECT_THAT(answer.outcome.out, HasSubstr(R"("argument_bytes": null)"));
    EXPECT_EQ(entry(1).getInteger("argument_bytes"), 8);
    EXPECT_THAT(answer.outcome.out, HasSubstr(R"("plan": null)"));
    EXPECT_EQ(entry(2).getObject("plan"), nullptr);
    EXPECT_NE(entry(2).getObject("assumed_plan"), nullptr);
}

constexpr std::string_view definitions = R"(
struct K { K(int, double); ~K(); int m(char, long long) const; virtual float v(K &, float); int operator+(short); };
K::K(int, double) {}
K::~K() {}
int K::m(char, long long) const { return 0; }
float K::v(K &, float) { return 0; }
int K::operator+(short) { return 0; }
void scalars(bool, wchar_t, unsigned long, long double, char16_t, float, decltype(nullptr)) {}
void pointers(int (*)(char *), const int (&)[3], K &&, void **) {}
int variadic(const char *, double, ...) { return 0; }
extern "C" int c_plain(int) { return 0; }
#ifdef _WIN32
int __stdcall cxx_stdcall(char, double) { return 0; }
int __fastcall cxx_fastcall(int, long long, int) { return 0; }
extern "C" int __stdcall c_stdcall(char, double) { return 0; }
extern "C" int __fastcall c_fastcall(int, int, int) { return 0; }
#endif
#ifdef _MSC_VER
extern "C" int __vectorcall c_vectorcall(int, double) { return 0; }
int __vectorcall cxx_vectorcall(int, double) { return 0; }
#endif
)";

TEST(Symbol, AgreesWithTheSourceOfRealObjectFiles) {
    for (const Target& target : targets) {
        SCOPED_TRACE(target.name);
        const ScratchFolder folder;
        std::vector<std::string> command{"clang++-19", fmt::format("--target={}", target.name)};
        if (target.compiler == Compiler::gcc && target.system != System::bare_metal) {
            const bool is_windows = target.system == System::windows;
            command = {is_windows ? fmt::format("{}-w64-mingw32-g++", target.name.substr(0, target.name.find('-')))
                                  : fmt::format("{}-g++", target.name)};
        }
        if (target.architecture == Architecture::x86_32) command.emplace_back("-msse2");
        command.insert(command.end(), {"-w", "-c", "-o", folder / "a.o", folder.write("a.cpp", definitions)});
        output_of(command);
        const std::string listing = output_of({"llvm-nm-19", "--extern-only", "--just-symbol-name", folder / "a.o"});
        std::vector<std::string> symbols;
        for (const llvm::StringRef line : llvm::split(llvm::StringRef(listing).trim(), '\n')) {
            if (line == "@feat.00" || line.starts_with(".") || line.starts_with("__real")) continue;
            symbols.push_back(line.str());
            EXPECT_EQ(explain_symbol(line, target, true).error, "") << line.str();
        }

        const auto functions = import_source({.text = std::string(definitions), .language = Language::cxx}, {}, target);
        EXPECT_GE(functions.size(), 9U);
        for (const Declaration& function : functions) {
            const Call call = plan_call(function);
            EXPECT_THAT(symbols, Contains(call.symbol));
            const SymbolReport report = explain_symbol(call.symbol, target, true);
            EXPECT_EQ(report.name, function.name);
            EXPECT_EQ(report.target, target) << call.symbol;
            EXPECT_EQ(convention_name(report), name_of(call.plan.convention)) << call.symbol;
            if (function.name.starts_with("c_")) continue;
            ASSERT_TRUE(report.call) << call.symbol << ": " << report.obstacle;
            EXPECT_EQ(places_of(*report.call), places_of(call)) << call.symbol;
        }
    }
}

}  // namespace
}  // namespace convoke::testing::symbol_test
