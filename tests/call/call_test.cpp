#include <gmock/gmock.h>
#include <llvm/Support/JSON.h>

#include "support/process.hpp"

namespace convoke::testing {
namespace {

using ::testing::HasSubstr;
using Words = std::vector<std::string>;

/// `words` are a function and its arguments. The function is in the subject library, or in the shop library's
/// namespace, or after `HEADER.h` in the C library.
Outcome call(Words words) {
    Words command = {"call", SUBJECT_LIBRARY, source_folder() / "tests/call/subject/subject.cpp", "--function"};
    if (words[0].ends_with(".h")) {
        command = {"call", "libm.so.6", "#include <" + words[0] + ">", "--function"};
        words.erase(words.begin());
    }
    if (words[0].starts_with("shop::"))
        command = {"call", SHOP_LIBRARY, source_folder() / "tests/call/subject/shop.hpp", "--function"};
    command.insert(command.end(), words.begin(), words.end());
    return run_convoke(command, {.environment = {"TRACE_TICKETS=1"}});
}

struct Row {
    Words words;
    std::string expected;
};

void expect_output(const std::vector<Row>& rows) {
    for (const Row& row : rows) {
        const Outcome outcome = call(row.words);
        EXPECT_EQ(outcome.out, row.expected + "\n") << ::testing::PrintToString(row.words) << outcome.err;
        EXPECT_EQ(outcome.status, 0);
    }
}

void expect_failure(int status, const std::vector<Row>& rows) {
    for (const Row& row : rows) {
        const Outcome outcome = call(row.words);
        EXPECT_THAT(outcome.err, HasSubstr(row.expected)) << ::testing::PrintToString(row.words);
        EXPECT_EQ(outcome.status, status) << row.expected;
    }
}

TEST(Call, Numbers) {
    expect_output({
        {{"math.h", "pow", "2", "10"}, "1024"},
        {{"math.h", "fmax", "-.5", "-inf"}, "-0.5"},
        {{"math.h", "copysign", "1e300", "-0"}, "-1e+300"},
        {{"math.h", "sqrtl", "2"}, "1.4142135623730950488"},
        {{"math.h", "powl", "10", "3"}, "1000"},
        {{"complex.h", "csqrt", "-4"}, "0+2i"},
        {{"complex.h", "conjl", "1 + 2e-3i"}, "1-0.002i"},
        {{"complex.h", "cabsf", "{3, 4}"}, "5"},
        {{"same_byte", "0xff"}, "255"},
        {{"same_char", "'\\x41'"}, "'A' (65)"},
        {{"negate", "false"}, "true"},
        {{"same_unsigned", "18446744073709551615"}, "18446744073709551615"},
        {{"same_unsigned", "0644"}, "420"},
        {{"halve", "-170141183460469231731687303715884105728"}, "-85070591730234615865843651857942052864"},
        {{"same_float", "0.1"}, "0.1"},
        {{"third", "1"}, "0.3333333333333333333333333333333333"},
        {{"same_colour", "red"}, "red (-1)"},
        {{"same_colour", "green|blue"}, "5"},
        {{"fcntl.h", "open", "/nowhere/at/all", "O_RDONLY | O_CLOEXEC"}, "-1"},
        {{"sys/mman.h", "munmap", "null", "PROT_NONE"}, "-1"},
    });
}

TEST(Call, Aggregates) {
    expect_output({
        {{"stdlib.h", "ldiv", "-17", "5"}, "{.quot = -3, .rem = -2}"},
        {{"twice", "{1, 2.5, -3}"}, "{2, 5, -6, 0}"},
        {{"same_bits", "{.u = 0x3f800000}"}, "{.f = 1, .u = 1065353216}"},
        {{"same_record", R"({{1.5, 2}, "a, }b", tags, [7, 8], 5, -8, {0}})"},
         R"({.at = {.x = 1.5, .n = 2}, .label = "a, }b", .tag = "tags", .pair = {7, 8}, .small = 5, .signed_bits = -8, .whole = 0, .part = 0})"},
        {{"same_record", "{.part = 2, .at.n = 3, .small = 1, 7,}"},
         R"({.at = {.x = 0, .n = 3}, .label = null, .tag = "", .pair = {0, 0}, .small = 1, .signed_bits = 7, .whole = 1073741824, .part = 2})"},
        {{"windows", "1", "0.5", "{2, 10}", "0.25", "100"}, "{.x = 2.75, .n = 111}"},
    });
}

TEST(Call, Pointers) {
    expect_output({
        {{"string.h", "strlen", ""}, "0"},
        {{"string.h", "strlen", "[1,2]"}, "5"},
        {{"string.h", "strlen", "--", "--all"}, "5"},
        {{"string.h", "strlen", "out"}, "3"},
        {{"string.h", "strlen", "\"null\""}, "4"},
        {{"string.h", "strchr", R"("a\tb\377")", "9"}, R"("\tb\xff")"},
        {{"string.h", "strchr", "abc", "'z'"}, "null"},
        {{"string.h", "strcat", "out:8=ab", "cd"}, "\"abcd\"\ndest = \"abcd\""},
        {{"string.h", "memcmp", "123", "{49, 50, 51}", "3"}, "0"},
        {{"strings.h", "bzero", "{1, 2, 3}", "2"}, "s = {0, 0, 3}"},
        {{"wchar.h", "wcschr", "h\u00E9llo", "0xe9"}, "L\"\u00E9llo\""},
        {{"math.h", "frexp", "8", "out"}, "0.5\nexponent = 4"},
        {{"stdlib.h", "strtol", "12z", "out", "10"}, "12\nendptr = \"z\""},
        {{"scale", "[{1, 1}, {2, 2}]", "2", "3"}, "points = {{.x = 3, .n = 1}, {.x = 6, .n = 2}}"},
        {{"scale", "{1, 1}", "1", "3"}, "points = {.x = 3, .n = 1}"},
        {{"length_of_second", "{a, bcd, null}"}, "3"},
        {{"apply", "real_name", "4"}, "5"},
        {{"wild_text"}, "0x10"},
    });
    EXPECT_THAT(call({"time.h", "gmtime", "{86400}"}).out, HasSubstr(".tm_mday = 2, .tm_mon = 0, .tm_year = 70"));
}

TEST(Call, Variadics) {
    expect_output({
        {{"stdio.h", "printf", "%d %s %.1f %ld %u %Lg %c %p", "-3", "hi", "1.5f", "5000000000", "0xffffffff", "2.5L",
          "'x'", "null"},
         "-3 hi 1.5 5000000000 4294967295 2.5 x (nil)\n43"},
        {{"stdio.h", "printf", "--varargs", "float, const char *, long", "\"%.9f %s %ld\\n\"", "0.1", "7", "SEEK_END"},
         "0.100000001 7 2\n16"},
        {{"stdio.h", "sscanf", "12 ab 2.5", "%d %s %lf", "out=0", "out:8", "out=0.0"},
         "3\nargument 3 = 12\nargument 4 = \"ab\"\nargument 5 = 2.5"},
    });
}

TEST(Call, Symbols) {
    expect_output({
        {{"renamed", "1"}, "2"},
        {{"overloaded", "3"}, "-3"},
        {{"overloaded", "3", "4"}, "12"},
        {{"Counter::add", "{5}", "2"}, "7\nthis = {.count = 7}"},
        {{"Dial::read", "{5}"}, "5\nthis = {.vptr = null, .position = 5}"},
    });
}

TEST(Call, Strings) {
    expect_output({
        {{"shop::join", "longer than a string holds inside ", R"("\0{")", "2"},
         R"("longer than a string holds inside \x00{\x00{")"},
        {{"shop::join", "", "out", "1"}, R"("out")"},
        {{"shop::shout", "12", "out"}, "text = \"12!\"\ncopy = \"12\""},
        {{"shop::tail", "abcdef", "4"}, R"("ef")"},
        {{"shop::motto"}, R"("open")"},
    });
}

TEST(Call, Classes) {
    expect_output({
        {{"shop::Item::make", "pen"}, R"({.names = {"pen", "pen"}, .count = 1})"},
        {{"shop::Item::label", R"({{ink, ", red"}})", "1: "}, R"("1: ink, red")"},
        {{"shop::restock", "{.count = 2}", "3"}, R"({.names = {"", "+"}, .count = 5})"},
        {{"shop::next", "{4}"}, "copied 4\ndestroyed 4\ndestroyed 5\n{.number = 5}"},
    });
    expect_failure(2, {{{"shop::sum", "{}"}, "does not export the copy constructor of 'std::vector<int>'"}});
    expect_failure(1, {{{"shop::parse", "junk"}, "threw a C++ exception of type std::invalid_argument: stoi"}});
}

TEST(Call, Overloads) {
    expect_output({
        {{"shop::kind", "1"}, R"("int")"},
        {{"shop::kind", "1.5"}, R"("double")"},
        {{"shop::kind", "true"}, R"("bool")"},
        {{"shop::kind", "\"1\""}, R"("string")"},
        {{"shop::kind(long, long double)", "1", "2"}, R"("long double")"},
    });
    const std::string header = source_folder() / "tests/call/subject/shop.hpp";
    EXPECT_EQ(run_convoke({"call", SHOP_LIBRARY, header, "--function", "flip", "1"}).out, "0\n");
    expect_failure(2, {
                          {{"shop::Item::label", "prefix"}, "Give the object, and then one for each parameter"},
                          {{"shop::kind", "1", "2"}, "suit 2 overloads alike"},
                          {{"overloaded", "1", "2", "3"}, "overloaded(int, const int &)"},
                      });
}

TEST(Call, Guard) {
    expect_output({{{"divide", "--guard", "6", "3"}, "2"}, {{"shop::join", "--guard", "a", "b", "1"}, R"("ab")"}});
    const Outcome outcome = call({"spoils_rbx", "--guard", "--format", "json"});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("spoils_rbx broke its convention"));
    const llvm::json::Value document = llvm::cantFail(llvm::json::parse(outcome.out));
    EXPECT_THAT(document.getAsObject()->getString("violation").value().str(), HasSubstr("rbx"));
    EXPECT_EQ(document.getAsObject()->getObject("result")->getInteger("value"), 7);
}

TEST(Call, JsonIsAloneOnStandardOutput) {
    const Outcome outcome = call({"stdio.h", "printf", "--format", "json", "noise%n", "out=0"});
    EXPECT_EQ(outcome.err, "noise");
    const auto parsed = [](llvm::StringRef text) { return llvm::cantFail(llvm::json::parse(text)); };
    EXPECT_EQ(parsed(outcome.out),
              parsed(R"({"schema": 1, "name": "printf", "symbol": "printf", "errno": 0, "compiled": true,
        "result": {"type": "int", "value": 5, "text": "5"},
        "outputs": [{"name": "argument 2", "index": 1, "type": "int *", "value": 5, "text": "5"}]})"));
}

TEST(Call, RefusesBadInput) {
    expect_failure(2, {
                          {{"same_byte", "256"}, "from 0 to 255"},
                          {{"same_unsigned", "-1"}, "out of range"},
                          {{"negate", "2"}, "from 0 to 1"},
                          {{"same_float", "1e39"}, "out of range for float"},
                          {{"same_float", "1e"}, "Give a number"},
                          {{"divide", "1.5", "1"}, "argument 1 (a) of divide"},
                          {{"divide", "1"}, "takes 2 arguments, not 1"},
                          {{"same_colour", "gren"}, "Did you mean 'green'?"},
                          {{"same_record", "{.small = 8}"}, "3-bit field"},
                          {{"same_record", "{.lable = a}"}, "Did you mean 'label'?"},
                          {{"same_record", "{.tag = toolong}"}, "room for 4"},
                          {{"same_bits", "{1, 2}"}, "more values"},
                          {{"same_bits", "{1"}, "do not pair up"},
                          {{"consume", "{1}"}, "does not export the destructor of 'Owner'"},
                          {{"string.h", "strcpy", "out", "a"}, "out:256"},
                          {{"string.h", "strcpy", "out:99999999999", "a"}, "at most"},
                          {{"stdio.h", "printf", "--varargs", "char", "%c", "300"}, "out of range for char"},
                      });
    for (const auto& [words, message] : std::vector<Row>{
             {{"call", "libnowhere.so", "int f(void)"}, "cannot load the library 'libnowhere.so'"},
             {{"call", "/usr/include/stdio.h", "int f(void)"}, "invalid ELF header"},
             {{"call", "libc.so.6", "int nowhere(void)"}, "has no function 'nowhere'"},
             {{"call", "libc.so.6", "int environ(void)"}, "variable"},
             {{"call", "libc.so.6", "struct S { char a[1 << 28]; }; int getpid(struct S)", "{}"}, "ulimit -s"},
             {{"call", "libc.so.6", "int abs(int)", "--lang", "c++", "1"}, "extern \"C\""},
             {{"call", "libc.so.6", "int abs(int); long labs(long)", "1"}, "--function NAME"}}) {
        const Outcome outcome = run_convoke(words);
        EXPECT_THAT(outcome.err, HasSubstr(message));
        EXPECT_EQ(outcome.status, 2);
    }
}

std::string repeated(std::string_view text, int count) {
    std::string all;
    while (count-- > 0) all += text;
    return all;
}

TEST(Call, EachLimitCanBeReachedAndNotPassed) {
    // `getpid` ignores its arguments. Each command is given how far past the limit to go.
    const std::vector<std::pair<std::string, Words (*)(int)>> limits = {
        {"at most 268435456",
         [](int past) { return Words{"int getpid(char *)", "out:" + std::to_string((1 << 28) + past)}; }},
        {"limit of 268435456 bytes",
         [](int past) {
             return Words{"int getpid(const int *, long, const long *)", "out:67108862", "1",
                          "out:" + std::to_string(1 + past)};
         }},
        {"limit of 256 levels",
         [](int past) {
             return Words{"struct N { struct N *next; }; int getpid(struct N *)",
                          repeated("{", 256 + past) + "null" + repeated("}", 256 + past)};
         }},
        {"limit of 256 levels",
         [](int past) {
             return Words{"int getpid(int " + repeated("*", 256 + past) + ")", repeated("out=", 256 + past) + "1"};
         }},
        {"4096",
         [](int past) {
             Words words(4097 + static_cast<std::size_t>(past), "1");
             words.front() = "int getpid(int, ...)";
             return words;
         }},
    };
    for (const auto& [message, command] : limits) {
        for (const int past : {0, 1}) {
            Words words = command(past);
            words.insert(words.begin(), {"call", "libc.so.6"});
            const Outcome outcome = run_convoke(words);
            EXPECT_EQ(outcome.status, 2 * past) << words[2] << outcome.err;
            EXPECT_THAT(outcome.err, HasSubstr(past == 1 ? message : ""));
        }
    }
}

TEST(Call, MakesNoObjectOfZeroesThatAreNone) {
    const std::string source =
        "#include <list>\n#include <vector>\nstd::list<int> l; std::vector<int> v; extern \"C\" int "
        "getpid(std::list<int> &), getppid(std::vector<int> &);";
    for (const char* word : {"{}", "out"}) {
        const auto call_with = [&](const char* name) {
            return run_convoke({"call", "libc.so.6", source, "--lang", "c++", "--function", name, word});
        };
        EXPECT_THAT(call_with("getpid").err, HasSubstr("takes its constructor"));
        EXPECT_EQ(call_with("getppid").status, 0);
    }
}

TEST(Call, NarrowWideCharactersAreNumbers) {
    EXPECT_EQ(run_convoke({"call", "libc.so.6", "typedef unsigned short wchar_t; void bzero(wchar_t *s, long)",
                           "out:3=abc", "2"})
                  .out,
              "s = {0, 98, 99}\n");
}

TEST(Call, SaysWhenTheCalleeFails) {
    expect_failure(1, {
                          {{"string.h", "strlen", "null"}, "strlen crashed: a segmentation fault at address 0x0"},
                          {{"string.h", "strcpy", "out:4", "four"}, "past the end of a buffer"},
                          {{"divide", "1", "0"}, "division by zero"},
                          {{"endless", "0"}, "endless crashed"},
                          {{"stdlib.h", "abort"}, "aborted"},
                          {{"stdlib.h", "exit", "0"}, "ended the process with status 0"},
                          {{"throws"}, "threw a C++ exception of type int."},
                      });
}

}  // namespace
}  // namespace convoke::testing
