// convoke::headers as a language binding needs it: it lists what a header has, and never harms its host.

#include <gmock/gmock.h>
#include <netinet/in.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cfloat>
#include <climits>
#include <convoke/headers.hpp>
#include <csignal>
#include <map>

#include "support/process.hpp"

namespace convoke::testing::reflection {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

std::vector<std::string> own_names(const HeaderLibrary& header, convoke_sort sort) {
    std::vector<std::string> names;
    for (const convoke_declared& one : header.list()) {
        if (one.is_own != 0 && one.sort == sort)
            names.emplace_back(sort == CONVOKE_SORT_FUNCTION ? one.overload : one.name);
    }
    return names;
}

const convoke_declared_type& type_named(const HeaderLibrary& header, const char* name) {
    const convoke_declared* found = header.find(CONVOKE_SORT_TYPE, name);
    if (found == nullptr) throw std::out_of_range(name);
    return *found->type;
}

std::string repeated(std::string_view text, int times) {
    std::string all;
    while (times-- > 0) all += text;
    return all;
}

TEST(Reflection, AgreesWithTheCompilerOnSystemHeaders) {
    const HeaderLibrary libc(
        "libc.so.6",
        "#include <float.h>\n#include <limits.h>\n#include <netinet/in.h>\n#include <stdio.h>\n"
        "#include <sys/ioctl.h>\n#include <sys/mman.h>\n#include <sys/stat.h>\n#include <unistd.h>");
#define EXPECT_CONSTANT(name) EXPECT_EQ(libc.constant<decltype(+(name))>(#name), name)
    EXPECT_CONSTANT(EOF);
    EXPECT_CONSTANT(LLONG_MIN);
    EXPECT_CONSTANT(ULONG_MAX);
    EXPECT_CONSTANT(LDBL_EPSILON);
    EXPECT_CONSTANT(FLT_MAX);
    EXPECT_CONSTANT(S_IRWXU);
    EXPECT_CONSTANT(TIOCGPTN);
    EXPECT_CONSTANT(INADDR_LOOPBACK);
    EXPECT_CONSTANT(IPPROTO_TCP);
    EXPECT_CONSTANT(_SC_PAGESIZE);
    EXPECT_CONSTANT(MAP_FAILED);
    EXPECT_STREQ(libc.constant<const char*>("P_tmpdir"), P_tmpdir);
    EXPECT_THROW(std::ignore = libc.constant<short>("LLONG_MIN"), HeaderError);

    const convoke_declared_type& status = type_named(libc, "stat");
    std::map<std::string, std::size_t> offsets;
    for (const convoke_member& member : std::span(status.members, status.count)) offsets[member.name] = member.offset;
    EXPECT_EQ(status.size, sizeof(struct stat));
    EXPECT_EQ(offsets.at("st_size"), offsetof(struct stat, st_size));
    EXPECT_EQ(libc.find(CONVOKE_SORT_FUNCTION, "stat")->type->members[1].type->element, &status);

    EXPECT_EQ(&libc.variable<int>("optind"), &optind);
    EXPECT_EQ(libc.variable<FILE*>("stdout"), stdout);
    EXPECT_THAT([&] { std::ignore = libc.variable<short>("optind"); }, ThrowsMessage<HeaderError>(HasSubstr("as int")));
    EXPECT_THAT([&] { std::ignore = libc.variable<int>("optnid"); },
                ThrowsMessage<HeaderError>(HasSubstr("'optind'?")));
}

TEST(Reflection, ListsACHeaderThatHasNoFunction) {
    const HeaderLibrary header(nullptr, R"(
        typedef struct node { struct node* next; unsigned low : 3, high : 9; char tail[]; } node;
        typedef struct secret* handle;
        typedef int visit(const node* at, ...);
        enum colour { red = -1, green = 7 };
        enum { loose = 3 };
        static const double half = 1.0 / 2;
        extern const char version[];
        #define SHIFTED(n) (1 << (n))
        #define FLAG (SHIFTED(green) | loose)
        #define SIZE sizeof(node)
        #define NAME "a" "b"
        #define NARROW ((unsigned char)0x1ff)
        #define API extern
        #define EMPTY
        #define OPEN SHIFTED(
        #define PAIR 1, 2
        #define ADDRESS version
        #define BROKEN (1 / 0)
        #define UNKNOWN (nowhere + 1)
        #define TRAP _Pragma("clang __debug crash") 1
        #define LAST 9)");
    EXPECT_THAT(own_names(header, CONVOKE_SORT_TYPE),
                ::testing::ElementsAre("node", "secret", "handle", "visit", "colour"));
    EXPECT_THAT(own_names(header, CONVOKE_SORT_CONSTANT),
                ::testing::ElementsAre("red", "green", "loose", "half", "FLAG", "SIZE", "NAME", "NARROW", "LAST"));
    EXPECT_THAT(own_names(header, CONVOKE_SORT_VARIABLE), ::testing::ElementsAre("version"));
    EXPECT_EQ(header.constant<int>("FLAG"), 131);
    EXPECT_EQ(header.constant<int>("red"), -1);
    EXPECT_EQ(header.constant<int>("NARROW"), 255);
    EXPECT_EQ(header.constant<float>("half"), 0.5F);
    EXPECT_STREQ(header.constant<const char*>("NAME"), "ab");

    const convoke_declared_type& node = type_named(header, "node");
    ASSERT_EQ(node.count, 4U);
    EXPECT_EQ(node.members[0].type->element, &node);
    EXPECT_EQ(std::tuple(node.members[2].offset, node.members[2].bit_offset, node.members[2].bit_width),
              std::tuple(8U, 3U, 9U));
    EXPECT_EQ(type_named(header, "handle").element->category, CONVOKE_CATEGORY_OPAQUE);
    EXPECT_TRUE(type_named(header, "visit").is_variadic &&
                type_named(header, "visit").members[0].type->element_is_const);
    EXPECT_EQ(type_named(header, "colour").enumerators[1].value, 7);
    EXPECT_EQ(header.find(CONVOKE_SORT_VARIABLE, "version")->type->category, CONVOKE_CATEGORY_ARRAY);
    EXPECT_EQ(header.find(CONVOKE_SORT_TYPE, "red"), nullptr);
}

TEST(Reflection, ListsCxxByQualifiedNames) {
    const HeaderLibrary header(nullptr, R"(
        namespace geo {
        enum class Unit : unsigned char { metre = 200 };
        constexpr long twice(long n) { return 2 * n; }
        inline constexpr const char* label = "geo";
        template <typename T> struct Box { T value; static const int unseen = 1; };
        using Boxed = Box<short>;
        struct Shape : Boxed {
            static constexpr long sides = twice(2);
            static int made;
            double area(int) const;
            double area(double);
        private:
            void hidden();
        };
        }
        #define SIDES (geo::Shape::sides + geo::twice(1)))");
    EXPECT_THAT(own_names(header, CONVOKE_SORT_FUNCTION),
                ::testing::ElementsAre("geo::twice(long)", "geo::Shape::area(int) const", "geo::Shape::area(double)"));
    EXPECT_THAT(own_names(header, CONVOKE_SORT_CONSTANT),
                ::testing::ElementsAre("geo::Unit::metre", "geo::label", "geo::Shape::sides", "SIDES"));
    EXPECT_THAT(own_names(header, CONVOKE_SORT_VARIABLE), ::testing::ElementsAre("geo::Shape::made"));
    EXPECT_EQ(header.constant<int>("SIDES"), 6);
    EXPECT_EQ(header.constant<int>("geo::Unit::metre"), 200);
    EXPECT_STREQ(header.constant<const char*>("geo::label"), "geo");
    EXPECT_EQ(type_named(header, "geo::Shape").members[0].kind, CONVOKE_FIELD_BASE);
    EXPECT_EQ(header.find(CONVOKE_SORT_FUNCTION, "geo::Shape::area")->type->role, CONVOKE_METHOD);
    EXPECT_THAT([&] { std::ignore = header.function("twice"); },
                ThrowsMessage<HeaderError>(HasSubstr("without a library")));
}

TEST(Reflection, FindsFunctionsThroughMacrosAndPartialNames) {
    const HeaderLibrary libc("libc.so.6", R"(
        namespace c { extern "C" int abs(int); template <typename T> T same(T); }
        #define magnitude abs
        #define twice(n) abs(2 * (n)))");
    for (const char* name : {"c::abs", "::c::abs", "abs", "magnitude"}) EXPECT_EQ(libc.function(name).call<int>(-2), 2);
    const std::pair<const char*, const char*> refusals[] = {{"d::abs", "Did you mean 'c::abs'?"},
                                                            {"asb", "Did you mean 'abs'?"},
                                                            {"twice", "is a macro"},
                                                            {"same", "is a template"},
                                                            {"", "no function"}};
    for (const auto& refusal : refusals)
        EXPECT_THAT([&] { std::ignore = libc.function(refusal.first); },
                    ThrowsMessage<HeaderError>(HasSubstr(refusal.second)));
}

TEST(Host, SurvivesWhateverTheHeaderHolds) {
    struct sigaction own{};
    struct sigaction previous{};
    own.sa_handler = [](int) { _exit(1); };
    sigaction(SIGSEGV, &own, &previous);
    const auto ignoring = std::signal(SIGCHLD, SIG_IGN);

    for (const char* request :
         {"crash", "parser_crash", "assert", "llvm_fatal_error", "llvm_unreachable", "overflow_stack"})
        EXPECT_NE(HeaderLibrary(nullptr, "#pragma clang __debug " + std::string(request) + "\nint x;")
                      .find(CONVOKE_SORT_VARIABLE, "x"),
                  nullptr);
    std::string doubling = "#define M0 1 +\n";
    for (int level = 0; level < 30; ++level)
        doubling += "#define M" + std::to_string(level + 1) + repeated(" M" + std::to_string(level), 2) + "\n";
    EXPECT_NO_THROW(HeaderLibrary(nullptr, doubling));
    const std::pair<std::string, const char*> refusals[] = {
        {"int f(int a[" + repeated("!", 200'000) + "1]);", "could not finish"},
        {doubling + "#if M30 1\n#endif", "tokens"}};
    for (const auto& refusal : refusals) {
        EXPECT_THAT([&] { HeaderLibrary(nullptr, refusal.first); },
                    ThrowsMessage<HeaderError>(HasSubstr(refusal.second)))
            << refusal.first.substr(0, 40);
    }
    EXPECT_EQ(HeaderLibrary("libc.so.6", "int abs(int);").function("abs").call<int>(-1), 1);

    EXPECT_EQ(std::signal(SIGCHLD, ignoring), SIG_IGN);
    struct sigaction after{};
    sigaction(SIGSEGV, &previous, &after);
    EXPECT_EQ(after.sa_handler, own.sa_handler);
}

TEST(Host, LoadsABindingAsAModule) { EXPECT_EQ(run({BINDING_HOST, BINDING_MODULE}).out, "3000 1\n"); }

}  // namespace
}  // namespace convoke::testing::reflection
