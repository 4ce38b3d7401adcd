// Microsoft's and Apple's linkers do not run here. Their lines follow the wording of public build logs.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "commands/why/why.hpp"
#include "support/process.hpp"

namespace convoke::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::ElementsAreArray;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

std::vector<std::string> symbols_in(std::string_view log) {
    std::vector<std::string> symbols;
    for (const LinkMessage& message : read_link_log(log)) symbols.push_back(message.symbol);
    return symbols;
}

const std::string cxx_name = R"x("public: int __thiscall Shape::area(int)const " (?area@Shape@@QBEHH@Z))x";
const std::string cxx_caller = R"x("void __cdecl draw(void)" (?draw@@YAXXZ))x";

TEST(Log, MicrosoftInEachLanguage) {
    const std::vector<std::string> sentences{
        "LNK2019: unresolved external symbol {0} referenced in function {1}",
        "LNK2001: unresolved external symbol {0}",
        "LNK2019: Verweis auf nicht aufgelöstes externes Symbol \"{0}\" in Funktion \"{1}\".",
        "LNK2019: Verweis auf nicht aufgel\x94stes externes Symbol \"{0}\" in Funktion \"{1}\".",
        "LNK2001: Nicht aufgelöstes externes Symbol \"{0}\".",
        "LNK2019: symbole externe non résolu {0} référencé dans la fonction {1}",
        "LNK2019: símbolo externo {0} sin resolver al que se hace referencia en la función {1}",
        "LNK2019: riferimento al simbolo esterno {0} non risolto nella funzione {1}",
        "LNK2019: símbolo externo não resolvido, {0}, referenciado na função {1}",
        "LNK2019: nierozpoznany symbol zewnętrzny {0} przywołany w funkcji {1}",
        "LNK2019: Nerozpoznaný externí symbol {0} odkazovaný ve funkci {1}",
        "LNK2019: çözümlenmemiş dış sembol {0} için {1} işlevinde başvuruldu",
        "LNK2019: ссылка на неразрешенный внешний символ {0} в функции {1}",
        "LNK2019: ?????? ?? ????????????? ??????? ?????? {0} ? ??????? {1}",
        "LNK2019: 未解決の外部シンボル {0} が関数 {1} で参照されました",
        "LNK2001: 外部シンボル \"{0}\" は未解決です",
        "LNK2019: \x96\xa2\x89\xf0\x8c\x88\x82\xcc\x8a\x4f\x95\x94 {0} \x82\xaa {1}",
        "LNK2019: 无法解析的外部符号 {0}，函数 {1} 中引用了该符号",
        "LNK2019: 在函式 {1} 中參考了無法解析的外部符號 {0}",
        "LNK2019: {0}{1} 함수에서 참조되는 확인할 수 없는 외부 기호",
        "LNK2001: 확인할 수 없는 외부 기호 {0}",
    };
    const std::vector<std::array<std::string, 3>> names{{"_sum@12", "_main", "_sum@12"},
                                                        {"sum", "main", "sum"},
                                                        {"__imp_Sleep", cxx_caller, "__imp_Sleep"},
                                                        {"@fast@8", cxx_caller, "@fast@8"},
                                                        {cxx_name, "_main", "?area@Shape@@QBEHH@Z"},
                                                        {cxx_name, cxx_caller, "?area@Shape@@QBEHH@Z"}};
    for (const std::string& sentence : sentences) {
        for (const auto& [name, caller, expected] : names) {
            const std::string line = "main.obj : error " + fmt::format(fmt::runtime(sentence), name, caller);
            EXPECT_THAT(symbols_in(line), ElementsAre(expected)) << line;
        }
    }
}

TEST(Log, WhatToolsPutAroundAMessage) {
    for (const std::string_view log : {
             "  12>main.obj : error LNK2001: unresolved external symbol _sum@12 [C:\\my app\\app.vcxproj]\r\n",
             "Error\tLNK2019\tunresolved external symbol _sum@12 referenced in function "
             "_main\tapp\tC:\\main.obj\t1\t\n",
             "2026-01-02T03:04:05.0000000Z ##[error]main.obj(0,0): Error LNK2001: unresolved external symbol _sum@12\n",
             "\033[0m\033[1mlld-link: \033[0;1;31merror: \033[0mundefined symbol: _sum@12\033[K\n",
             "lld-link : error : undefined symbol: _sum@12 [C:\\app\\app.vcxproj]\n",
             "[3/4] Linking\rmain.o:main.c:(.text+0x1): undefined reference to \u2018_sum@12\u2019\n",
             "ld: main.c:(.text+0x1)\u00A0: référence indéfinie vers «\u00A0_sum@12\u00A0»\n",
             "ld: main.c:(.text+0x1): `_sum@12' に対する定義されていない参照です\n",
         }) {
        EXPECT_THAT(symbols_in(log), ElementsAre("_sum@12")) << log;
    }
    EXPECT_THAT(
        symbols_in("app.exe : fatal error LNK1120: 2 unresolved externals\nmore undefined references to `f' follow\n"),
        IsEmpty());
}

const std::vector<std::string> build_log{
    "Build started.",
    "main.obj : error LNK2019: unresolved external symbol " + cxx_name + " referenced in function " + cxx_caller +
        " [C:\\work\\app.vcxproj]",
    "C:\\work\\a rather long folder\\build\\objects\\main.obj : error LNK2019: unresolved external symbol "
    "__imp__CreateSomethingWithALongName@28 referenced in function _main",
    "other.obj : error LNK2001: unresolved external symbol "
    "_a_variable_with_a_name_that_is_long_enough_to_cross_the_edge_of_a_console",
    "app.exe : fatal error LNK1120: 3 unresolved externals",
    "Done"};
const std::vector<std::string> build_symbols{
    "?area@Shape@@QBEHH@Z", "__imp__CreateSomethingWithALongName@28",
    "_a_variable_with_a_name_that_is_long_enough_to_cross_the_edge_of_a_console"};

TEST(Log, WrappedAtAnyWidth) {
    enum class Wrap : std::uint8_t { anywhere, after_space, for_space };
    for (const Wrap wrap : {Wrap::anywhere, Wrap::after_space, Wrap::for_space}) {
        for (std::size_t width = 76; width < 200; ++width) {
            std::string log;
            for (std::string_view rest : build_log) {
                while (rest.size() > width) {
                    const std::size_t space = wrap == Wrap::anywhere ? rest.npos : rest.rfind(' ', width - 1);
                    log += std::string(rest.substr(0, space == rest.npos          ? width
                                                      : wrap == Wrap::after_space ? space + 1
                                                                                  : space)) +
                           "\r\n";
                    rest.remove_prefix(space == rest.npos ? width : space + 1);
                }
                log += std::string(rest) + "\r\n";
            }
            ASSERT_THAT(symbols_in(log), ElementsAreArray(build_symbols)) << log;
        }
    }
}

TEST(Log, AsPowerShellSavesIt) {
    std::string bytes = "\xff\xfe";
    for (const char c : fmt::format("{}\r\n", fmt::join(build_log, "\r\n"))) bytes += {c, '\0'};
    const ScratchFolder folder;
    const Outcome outcome = run_convoke({"why", folder.write("build.log", bytes)});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.out, HasSubstr("public: int __thiscall Shape::area(int) const"));
    EXPECT_THAT(outcome.out, HasSubstr("CreateSomethingWithALongName, stdcall with 28 bytes"));
}

TEST(Log, NamesTellTheWidthOfAWindowsLink) {
    const auto width = [](std::string_view log) { return read_link_log(log).at(0).platform.pointer_size; };
    EXPECT_EQ(width("m.obj : error LNK2001: unresolved external symbol sum"), 8U);
    EXPECT_EQ(width("m.obj : error LNK2019: unresolved external symbol _sum referenced in function _main"), 4U);
    EXPECT_EQ(width("m.obj : error LNK2019: unresolved external symbol _sum referenced in function main"), 8U);
    EXPECT_EQ(width("m.obj : error LNK2001: unresolved external symbol _sum"), 0U);
    EXPECT_EQ(width("exports.def : error LNK2001: unresolved external symbol sum"), 0U);
}

TEST(Log, Apple) {
    EXPECT_THAT(symbols_in(R"x(Undefined symbols for architecture arm64:
  "_sum", referenced from:
      _main in main.o
  "Shape::area(int) const", referenced from:
      draw() in libdraw.a(draw.o)
ld: Undefined symbols:
  scale(char const*, int), referenced from:
      _main in main.o
ld: symbol(s) not found for architecture arm64)x"),
                ElementsAre("_sum", "Shape::area(int) const", "scale(char const*, int)"));
}

TEST(Log, WhatTheLinkerSaysIsEnough) {
    const std::vector<std::pair<std::string, std::vector<Cause>>> cases{
        {"ld: warning: resolving _f@8 by linking to _f", {Cause::convention}},
        {"ld: m.o: undefined reference to symbol 'f@@V1'\nld: ./libl.so: error adding symbols: DSO missing from "
         "command line",
         {Cause::not_linked}},
        {"ld: a.out: hidden symbol `h' in l.o is referenced by DSO", {Cause::not_exported}},
        {"ld.lld: error: undefined symbol: f(int)\n>>> referenced by m.o:(main)\n>>> did you mean: extern \"C\" f\n>>> "
         "defined in: l.o",
         {Cause::linkage}},
        {"m.obj : error LNK2019: unresolved external symbol _f@8 referenced in function _main\n"
         "  Hint on symbols that are defined and could potentially match:\n    _f@12\n",
         {Cause::parameters}},
        {"l.obj : fatal error LNK1112: module machine type 'x86' conflicts with target machine type 'x64'",
         {Cause::architecture}},
        {"ld: skipping incompatible ./libl.a when searching for -ll\nld: cannot find -ll: No such file or directory",
         {Cause::architecture}},
        {"ld: skipping incompatible /usr/lib32/libc.so when searching for -lc", {}},
        {"ld: warning: ignoring file 'libl.a[2](l.o)': found architecture 'x86_64', required architecture 'arm64'\n"
         "Undefined symbols for architecture arm64:\n  \"_f\", referenced from:",
         {Cause::architecture, Cause::unknown}},
    };
    for (const auto& [log, expected] : cases) {
        std::vector<Cause> causes;
        for (const LinkError& error : explain_link_log(log, {}).errors) causes.push_back(error.cause);
        EXPECT_EQ(causes, expected) << log;
    }
}

}  // namespace
}  // namespace convoke::testing
