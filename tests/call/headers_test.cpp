// Header import as a library.

#include <gmock/gmock.h>

#include <convoke/headers.hpp>

#include "subject/shop.hpp"
#include "support/process.hpp"

namespace convoke::testing {
namespace {

using std::string;

const HeaderLibrary& shop_library() {
    static const HeaderLibrary library(SHOP_LIBRARY, source_folder() / "tests/call/subject/shop.hpp");
    return library;
}

ImportedFunction in_shop(const string& name) { return shop_library().function("shop::" + name); }

void expect_refusal(const std::function<void()>& action, const char* message) {
    EXPECT_THAT(action, ::testing::ThrowsMessage<HeaderError>(::testing::HasSubstr(message)));
}

TEST(Headers, ConvertArgumentsAsTheDeclarationAsks) {
    const string long_text(40, 'x');
    EXPECT_EQ(in_shop("join").call<string>(long_text, "ab", 2L), long_text + "abab");
    string text = "hey";
    in_shop("shout").call(text, nullptr);
    EXPECT_EQ(text, "hey!");
    EXPECT_EQ(in_shop("motto").call<const string&>(), "open");
    EXPECT_EQ(in_shop("kind(double)").call<string>(1), "double");
    EXPECT_EQ(in_shop("kind(const std::string&)").call<string>(""), "string");
    EXPECT_EQ(in_shop("restock").call<shop::Item>(shop::Item{{"a", long_text}, 1}, -3).count, -2);
    EXPECT_THROW(in_shop("parse").call("junk"), std::invalid_argument);
}

TEST(Headers, CallAnInterfaceThatHasNoSymbols) {
    void* till = in_shop("open_till").call<void*>();
    EXPECT_EQ(in_shop("Till::receipt").call<string>(till, "Ada", 12), "Ada owes 12");
}

TEST(Headers, UseTheLibrarysCopyingAndDestructors) {
    struct Numbers {
        int first, second;
    };
    struct Number {
        int value;
    };
    EXPECT_EQ(in_shop("length").call<int>(Numbers{2, 7}), 5);
    EXPECT_THROW(in_shop("length").call(Numbers{2, -7}), int);
    in_shop("next").call(Number{1});
    EXPECT_EQ(in_shop("tickets_alive").call<int>(), 0);
}

TEST(Headers, BorrowWhatTheLibraryDoesNotExport) {
    expect_refusal([] { in_shop("sum"); }, "does not export the copy constructor of 'std::vector<int>'");
    shop_library().define<std::vector<int>>("std::vector<int>");
    EXPECT_EQ(in_shop("sum").call<int>(std::vector{1, 20, 300}), 321);
    expect_refusal([] { in_shop("sum").call(std::vector{1.5}); }, "argument 1");
}

TEST(Headers, DescribeAFunctionThatOutlivesThem) {
    const ImportedFunction function =
        HeaderLibrary("libm.so.6", "REAL ldexp(REAL value, int)", {.flags = {"-DREAL=double"}}).function("ldexp");
    EXPECT_STREQ(function->params[0].name, "value");
    EXPECT_EQ(function->params[1].kind, CONVOKE_I32);
    EXPECT_EQ(function->result.kind, CONVOKE_F64);
    EXPECT_EQ(function.call<double>(1.5F, 'A' - 63), 6);
}

TEST(Headers, HoldPointersAgainstWhatTheyLeadTo) {
    const HeaderLibrary libc("libc.so.6", "#include <stdlib.h>\n#include <math.h>\n#include <time.h>");
    const ImportedFunction split = libc.function("frexp");
    int exponent = 0;
    EXPECT_EQ(split.call<double>(8, &exponent), 0.5);
    EXPECT_EQ(exponent, 4);
    EXPECT_EQ(split.call<double>(8, static_cast<void*>(&exponent)), 0.5);
    short narrow[2] = {};
    float real = 0;
    unsigned natural = 0;
    int* indirect = &exponent;
    expect_refusal([&] { split.call(8, narrow); },
                   "argument 2 of `double frexp(double __x, int *__exponent)` is a pointer to int16_t");
    expect_refusal([&] { split.call(8, &real); }, "argument 2");
    expect_refusal([&] { split.call(8, &natural); }, "argument 2");
    expect_refusal([&] { split.call(8, &indirect); }, "argument 2");
    expect_refusal([&] { split.call(8, &std::as_const(exponent)); }, "argument 2");
    expect_refusal([&] { libc.function("strtol").call("1", &indirect, 10); }, "argument 2");
    expect_refusal([&] { libc.function("getenv").call<int*>("PATH"); }, "does not return");

    struct Moment {
        long seconds, nanoseconds;
    } moment{};
    struct Reals {
        double first, second;
    } reals{};
    EXPECT_EQ(libc.function("clock_gettime").call<int>(CLOCK_REALTIME, &moment), 0);
    EXPECT_GT(moment.seconds, 0);
    expect_refusal([&] { libc.function("clock_gettime").call(0, &reals); }, "argument 2");
    EXPECT_EQ(libc.function("ldiv").call<Moment>(7, 2).nanoseconds, 1);
    expect_refusal([&] { libc.function("ldiv").call<Reals>(7, 2); }, "does not return");

    int numbers[] = {2, 1};
    const ImportedFunction sort = libc.function("qsort");
    sort.call(numbers, 2, sizeof(int), +[](const int* left, const int* right) { return *left - *right; });
    EXPECT_EQ(numbers[0], 1);
    expect_refusal([&] { sort.call(numbers, 2, sizeof(int), +[](double) { return 0; }); }, "argument 4");
}

}  // namespace

struct Front {
    int front;
};
struct Back {
    int back;
};
struct Whole : Front, Back {};

namespace {

TEST(Headers, FindABaseInsideAnObject) {
    const HeaderLibrary libc("libc.so.6", R"(
        namespace convoke::testing { struct Front { int front; }; struct Back { int back; }; struct Whole : Front, Back {}; }
        extern "C" void* memset(convoke::testing::Back*, int, unsigned long);)");
    Whole whole{{1}, {2}};
    libc.function("memset").call(&whole, 0, sizeof(Back));
    EXPECT_EQ(std::pair(whole.front, whole.back), std::pair(1, 0));
    expect_refusal([&] { libc.function("memset").call(static_cast<Front*>(&whole), 0, 0); }, "argument 1");
}

TEST(Headers, RefuseWhatDoesNotFit) {
    const ImportedFunction join = in_shop("join");
    expect_refusal([&] { join.call("a", "b"); }, "must be 3, not 2");
    expect_refusal([&] { join.call("a", 1, 1); }, "argument 2");
    expect_refusal([&] { join.call("a", "b", 1.5); }, "argument 3");
    expect_refusal([&] { join.call("a", "b", 1L << 31); }, "argument 3");
    expect_refusal([&] { join.call<int>("a", "b", 1); }, "Ask for its result as std::string");
    expect_refusal([] { in_shop("motto").call<string>(); }, "does not return");
    expect_refusal([] { in_shop("shout").call("literal", nullptr); }, "argument 1");
    expect_refusal([] { in_shop("kind"); }, "shop::kind(long, float)");
    expect_refusal([] { in_shop("kind(char)"); }, "no shop::kind has these parameters");
    expect_refusal([] { in_shop("jion"); }, "Did you mean 'shop::join'?");
    expect_refusal([] { HeaderLibrary("libnowhere.so", "int f(void)"); }, "cannot load the library");
    expect_refusal([] { HeaderLibrary("libm.so.6", "nowhere.h"); }, "there is no file 'nowhere.h'");
    EXPECT_EQ(convoke_header_function(nullptr, "f", nullptr), nullptr);
}

}  // namespace
}  // namespace convoke::testing
