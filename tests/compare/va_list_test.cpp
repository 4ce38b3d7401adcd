#include "lower/va_list.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <random>

#include "compare/answer.hpp"
#include "declaration/call.hpp"
#include "import/source.hpp"
#include "lower/rules.hpp"

namespace convoke::testing::va_list_test {
namespace {

constexpr std::string_view definitions = R"(
typedef struct { float x, y, z; } Floats;
typedef struct { double d; long long n; } Mixed;
typedef struct { long long a, b; } Pair;
typedef struct { int a[7]; } Large;
)";

constexpr auto type_names = std::to_array<std::string_view>(
    {"int", "long long", "void *", "double", "double", "Floats", "Mixed", "Pair", "Large"});
constexpr std::size_t trials = 40;

constexpr std::string_view helpers = R"(
static int byte_of(int value, int offset) { return 1 + (value * 29 + offset) % 120; }
static void fill(void *to, int size, int value) { for (int i = 0; i < size; ++i) ((char *)to)[i] = byte_of(value, i); }
static int holds(char *at, int size, int value, int offset) {
    for (int i = 0; i < size; ++i) if (at[i] != byte_of(value, offset + i)) return 0;
    return 1;
}
static int failed;
)";

/// A variadic function that looks for each argument where the model says, without `va_arg`.
std::string callee_of(const Call& call, std::size_t number) {
    const Declaration& function = call.function;
    const Signature& signature = function.signature;
    const VaList list = va_list_of(signature, function.target, call.plan);
    std::vector<std::string> facts{fmt::format("sizeof ap == {}", list.size)};
    for (const VaListField& field : list.fields()) {
        if (field.start) facts.push_back(fmt::format("*(int *)((char *)&ap + {}) == {}", field.offset, *field.start));
    }
    for (std::uint32_t index = signature.named_count; index < signature.params.size(); ++index) {
        const VaArg arg = va_arg_of(signature, function.target, call.plan, index);
        const Value& value = call.plan.params[index];
        EXPECT_FALSE(arg.reads().empty());
        for (const VaRead& read : arg.reads()) {
            const auto base = std::ranges::find(list.fields(), read.base, &VaListField::name);
            const std::string at = fmt::format("(*(char **)((char *)&ap + {}) + {})", base->offset, read.offset);
            facts.push_back(value.is_indirect()
                                ? fmt::format("holds(*(char **){}, {}, {}, 0)", at, value.type->size, index)
                                : fmt::format("holds({}, {}, {}, {})", at, read.piece.size, index, read.piece.offset));
        }
    }
    return fmt::format(
        "{{ __builtin_va_list ap; __builtin_va_start(ap, p{}); if (!({})) failed = {}; "
        "__builtin_va_end(ap); static {} result; return result; }}\n",
        signature.named_count - 1, fmt::join(facts, " && "), number + 1, function.result_type);
}

/// Defines `int check(void)`, which returns 0 or the number of a trial that failed.
std::string program_for(const Target& target) {
    std::mt19937 random(11);
    const auto any_type = [&] { return type_names[random() % type_names.size()]; };
    std::vector<std::string> prototypes;
    std::string declarations(definitions);
    for (std::size_t number = 0; number < trials; ++number) {
        std::vector<std::string> params(1 + random() % 10);
        for (std::size_t index = 0; index < params.size(); ++index)
            params[index] = fmt::format("{} p{}", any_type(), index);
        prototypes.push_back(fmt::format("{} f{}({}, ...)", any_type(), number, fmt::join(params, ", ")));
        declarations += prototypes.back() + ";\n";
    }
    const std::string varargs =
        "double, int, Pair, Floats, long long, Large, Mixed, double, void *, Floats, Pair, double";

    std::string text = declarations + std::string(helpers);
    std::string calls;
    std::size_t number = 0;
    for (Declaration& function : import_source({.text = declarations}, {.varargs = varargs}, target)) {
        const Call call = plan_call(std::move(function));
        text += prototypes[number] + callee_of(call, number);
        std::vector<std::string> names;
        calls += '{';
        for (const Parameter& parameter : call.function.params) {
            calls += fmt::format("static {0} a{1}; fill(&a{1}, sizeof a{1}, {1});", parameter.type, names.size());
            names.push_back(fmt::format("a{}", names.size()));
        }
        // Clang's callers do not split a struct between x7 and the stack, though its va_arg and Microsoft's ABI do.
        const bool is_split = std::ranges::count(call.plan.params, Rule::windows_arm64_split, &Value::rule) != 0;
        calls += is_split ? "}" : fmt::format("f{}({}); }}\n", number, fmt::join(names, ", "));
        ++number;
    }
    return text + fmt::format("int check(void) {{ {} return failed; }}\n", calls);
}

std::string main_calling(std::string_view attribute) {
    return fmt::format("#include <stdio.h>\nint {} check(void);\nint main(void) {{ printf(\"%d\", check()); }}",
                       attribute);
}

TEST(VaList, MatchesGcc) {
    const Machine soft_float{"arm-linux-gnueabi", "qemu-arm"};
    for (const Machine& machine : {x86_32_linux, x86_64_linux, arm32_linux, soft_float, arm64_linux, riscv_linux}) {
        const ScratchFolder folder;
        const std::string source = folder.write("check.c", program_for(*find_target(machine.target)));
        EXPECT_EQ(machine.run(folder, {source, folder.write("main.c", main_calling(""))}), "0") << machine.target;
    }
}

TEST(VaList, MatchesClangForAppleAndMicrosoft) {
    struct Row {
        const char* target;
        const char* triple;
        const Machine& machine;
        const char* attribute = "";
    };
    for (const Row& row :
         {Row{"arm64-apple-macos", "arm64-apple-macos", arm64_linux},
          Row{"aarch64-windows-msvc", "aarch64-pc-windows-msvc", arm64_linux},
          Row{"x86_64-windows-msvc", "x86_64-pc-windows-msvc", x86_64_linux, "__attribute__((ms_abi))"}}) {
        const ScratchFolder folder;
        // The copies of structs must not call the C library, whose convention is another.
        const std::string source = folder.write("check.c", program_for(*find_target(row.target)));
        output_of({"clang-19", fmt::format("--target={}", row.triple), "-w", "-O1", "-fno-inline", "-fno-builtin",
                   "-fno-stack-protector", "-mno-stack-arg-probe", "-fno-asynchronous-unwind-tables", "-S",
                   "-emit-llvm", "-o", folder / "check.ll", source});
        output_of({"llc-19", fmt::format("-mtriple={}-elf", row.triple), "-O1", "-filetype=obj", "-o",
                   folder / "check.o", folder / "check.ll"});
        EXPECT_EQ(row.machine.run(folder, {folder / "check.o", folder.write("main.c", main_calling(row.attribute))}),
                  "0")
            << row.target;
    }
}

}  // namespace
}  // namespace convoke::testing::va_list_test
