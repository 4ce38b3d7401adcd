#include <fmt/format.h>
#include <gmock/gmock.h>

#include "import/source.hpp"
#include "report/machine.hpp"
#include "report/members.hpp"
#include "report/picture/steps.hpp"
#include "support/process.hpp"

namespace convoke::testing {
namespace {

std::vector<Call> calls_in(const std::string& text, const Target& target) {
    std::vector<Call> calls;
    for (Declaration& function : import_source({.text = text}, {}, target))
        calls.push_back(plan_call(std::move(function)));
    return calls;
}

TEST(Members, NameEveryByte) {
    const std::vector<std::pair<std::string, std::string>> samples = {
        {"struct S { char c; struct { int x, y; } at; }", "c 1, padding 3, at.x 4, at.y 4, "},
        {"struct S { unsigned a : 3, b : 7, : 0; short s; }", "a:3 b:7 2, padding 2, s 2, padding 2, "},
        {"struct S { union { int i; float f; } u; char t[2]; }", "u.{i|f} 4, t[0] 1, t[1] 1, padding 2, "},
        {"struct S { struct { int x; }; _Complex float z; }", "x 4, z.real 4, z.imag 4, "},
        {"struct S { char name[1000000]; int n; }", "name[0..999999] 1000000, n 4, "},
        {"struct S { char a, b, c, d, e, f, g, h, i, j, k, l, m, n, o; }",
         "a 1, b 1, c 1, d 1, e 1, f 1, g 1, h 1, i 1, j 1, k 1, l 1, ... 3, "},
        {"struct E {}; struct B { int b; }; struct S : E, B { int s; }", "b 4, s 4, "},
    };
    for (const auto& [definition, expected] : samples) {
        const std::vector<Call> calls =
            calls_in(definition + "; void f(struct S s);", *find_target("x86_64-linux-gnu"));
        const Type& type = *calls.back().plan.params[0].type;
        std::string names;
        for (const FieldRange& member : members_in(type, 0, type.size))
            names += fmt::format("{} {}, ", member.name(), member.size);
        EXPECT_EQ(names, expected);
    }
}

TEST(Diagram, AccountsForEveryStackByteAndRestoresThePointer) {
    const std::string source = R"(
        struct Odd { char a[3]; }; struct Mixed { char c; double d; }; struct Huge { long a[5000]; int n; };
        struct Wide { _Alignas(16) int a; };
        struct Huge f(char a, struct Odd b, long long c, struct Mixed d, float e, struct Huge g, short h, long double i,
                      int j, int k, char l, char m, struct Odd n, struct Wide o, short p);
        int __stdcall g(struct Mixed a, char b);
        void h(void);)";
    for (const Target& target : targets) {
        for (const Call& call : calls_in(source, target)) {
            SCOPED_TRACE(fmt::format("{} on {}", call.function.name, target.name));
            ASSERT_TRUE(call.is_lowered()) << call.function.error;
            const Diagram diagram(call);
            std::int64_t end = reserved_bytes(call);
            for (const Box& row : diagram.stack) {
                EXPECT_EQ(*row.stack + row.size(), end) << row.cells.front().text;
                end = *row.stack;
            }
            const Timeline timeline = timeline_of(diagram, diagram);
            EXPECT_EQ(timeline.steps.back().stack_pointer, reserved_bytes(call));
            for (std::size_t index = 0; index < call.plan.params.size(); ++index) {
                EXPECT_THAT(timeline.steps[timeline.placed[index]].title,
                            ::testing::HasSubstr(" " + diagram.values[index].name + ":"));
            }
        }
    }
}

TEST(Diagram, PushesInTheConventionsOrder) {
    const auto titles = [](const std::string& keyword) {
        const Call call = calls_in("int " + keyword + " f(int a, int b);", *find_target("i686-windows-msvc")).front();
        const Diagram diagram(call);
        const std::vector<Step> steps = timeline_of(diagram, diagram).steps;
        return steps[1].title + ", " + steps[2].title;
    };
    EXPECT_EQ(titles("__stdcall"), "Push b: stack +4, Push a: stack +0");
    EXPECT_EQ(titles("__pascal"), "Push a: stack +4, Push b: stack +0");
}

struct Frame {
    Target target;
    std::vector<std::string> compiler;
    /// As llvm-dwarfdump calls the frame pointer.
    std::string frame_pointer;
};

const std::vector<Frame>& frames() {
    static const std::vector<Frame> all = {
        {*find_target("i686-linux-gnu"), {"clang-19", "--target=i686-linux-gnu", "-masm=intel"}, "EBP"},
        {*find_target("x86_64-linux-gnu"), {"clang-19", "--target=x86_64-linux-gnu", "-masm=intel"}, "RBP"},
        {*find_target("thumbv7em-none-eabi"), {"arm-none-eabi-gcc", "-mcpu=cortex-m4"}, "R7"},
        {*find_target("arm-linux-gnueabi"), {"arm-linux-gnueabi-gcc"}, "R11"},
        {*find_target("arm-linux-gnueabihf"), {"arm-linux-gnueabihf-gcc"}, "R7"},
        {find_target("arm-linux-gnueabihf")->with(Compiler::clang),
         {"clang-19", "--target=arm-linux-gnueabihf"},
         "R11"},
        {*find_target("aarch64-linux-gnu"), {"clang-19", "--target=aarch64-linux-gnu"}, "W29"},
        {*find_target("riscv64-linux-gnu"), {"riscv64-linux-gnu-gcc"}, "X8"},
    };
    return all;
}

/// DWARF's canonical frame address is the stack pointer before the call, which is `stack` offset 0.
TEST(Machine, FramesAndInstructionsAgreeWithCompilers) {
    const ScratchFolder folder;
    for (const Frame& frame : frames()) {
        SCOPED_TRACE(frame.target.name);
        const Machine machine = machine_of(frame.target);
        const std::string code = fmt::format("{}; {}; {}; {} g; {}; {}", machine.prologue, machine.move_stack(-16),
                                             machine.move_stack(70004), machine.call, machine.epilogue, machine.ret);
        std::vector<std::string> command = frame.compiler;
        command.insert(command.end(),
                       {"-g", "-c", "-fno-omit-frame-pointer", "-o", folder / "f.o",
                        folder.write("f.c", "void g(void); void f(void) { g(); } __asm__(\"" + code + "\");")});
        const Outcome compiled = run(command);
        ASSERT_EQ(compiled.status, 0) << compiled.err;
        const std::string offset = machine.frame_offset == 0 ? "" : fmt::format("+{}", -machine.frame_offset);
        EXPECT_THAT(run({"llvm-dwarfdump-19", "--debug-frame", folder / "f.o"}).out,
                    ::testing::HasSubstr(fmt::format("CFA={}{}:", frame.frame_pointer, offset)));
    }
}

}  // namespace
}  // namespace convoke::testing
