#include <fmt/format.h>
#include <fmt/ranges.h>
#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

#include <random>

#include "compare/answer.hpp"
#include "compare/diff.hpp"
#include "compare/leaves.hpp"
#include "compare/pairing.hpp"
#include "import/source.hpp"
#include "lower/conventions.hpp"

namespace convoke::testing::compare_test {
namespace {

constexpr std::string_view definitions = R"(
typedef struct { char a, b, c; } Bytes3;
typedef struct { float x, y; } Floats;
typedef struct { float t; int id; } Mixed;
typedef struct { double a, b, c; } Doubles;
typedef struct { int a[5]; } Ints;
typedef union { double d; int i; } Either;
typedef struct { char c; long long n; } Padded;
)";

/// Those before `Padded` have no padding, so every byte of theirs must travel.
constexpr auto type_names = std::to_array<std::string_view>(
    {"signed char", "unsigned short", "int", "unsigned", "long long", "void *", "float", "double", "Bytes3", "Floats",
     "Mixed", "Doubles", "Ints", "Either", "Padded", "long double"});
constexpr std::size_t dense_types = 14;

/// Every type of `type_names`, laid out for each target.
const std::vector<Declaration>& palettes() {
    static const std::vector<Declaration> all = [] {
        std::vector<Declaration> functions;
        functions.reserve(targets.size());
        const Source source{.text = fmt::format("{}void f({});", definitions, fmt::join(type_names, ", "))};
        for (const Target& target : targets) functions.push_back(import_source(source, {}, target).at(0));
        return functions;
    }();
    return all;
}

struct Shape {
    /// Indices into `type_names`. A result past the end is void.
    std::vector<std::size_t> params;
    std::size_t result;
    std::size_t convention;
};

Shape any_shape() {
    return {*rc::gen::container<std::vector<std::size_t>>(*rc::gen::inRange<std::size_t>(0, 13),
                                                          rc::gen::inRange<std::size_t>(0, type_names.size())),
            *rc::gen::inRange<std::size_t>(0, type_names.size() + 1), *rc::gen::inRange<std::size_t>(0, 11)};
}

Call call_of(const Shape& shape, const Declaration& palette) {
    Declaration function = palette;
    const auto types = std::make_shared<std::vector<const Type*>>();
    function.params.clear();
    for (const std::size_t index : shape.params) {
        types->push_back(palette.signature.params[index]);
        function.params.push_back(palette.params[index]);
    }
    const auto conventions = conventions_of(palette.target);
    if (shape.result < type_names.size()) function.signature.result = palette.signature.params[shape.result];
    function.signature.params = *types;
    function.signature.named_count = static_cast<std::uint32_t>(types->size());
    function.signature.convention = conventions[shape.convention % conventions.size()];
    function.storage = types;
    return plan_call(std::move(function));
}

void check_property(const std::function<void(const Declaration&)>& property) {
    rc::detail::TestParams parameters;
    parameters.seed = 20270102;
    parameters.maxSuccess = 1500;
    rc::detail::TestListenerAdapter listener;
    const auto result = rc::detail::checkTestable(
        [&] { property(palettes()[*rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, targets.size()))]); },
        rc::detail::TestMetadata{}, parameters, listener);
    std::ostringstream message;
    rc::detail::printResultMessage(result, message);
    EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << message.str();
}

TEST(Compare, EqualSidesHaveNoFinding) {
    check_property([](const Declaration& palette) {
        const Call call = call_of(any_shape(), palette);
        RC_PRE(call.is_lowered());
        RC_ASSERT(compare_calls(call, call).differences.empty());
    });
}

TEST(Compare, AParameterThatNobodyPassesIsAMismatch) {
    check_property([](const Declaration& palette) {
        Shape shape = any_shape();
        const Call shorter = call_of(shape, palette);
        shape.params.push_back(2);
        const Call longer = call_of(shape, palette);
        RC_PRE(shorter.is_lowered() && longer.is_lowered());
        RC_ASSERT(!compare_calls(shorter, longer).is_compatible());
        if (longer.plan.facts.pops == Side::caller) RC_ASSERT(compare_calls(longer, shorter).is_compatible());
    });
}

TEST(Compare, AccountsForEveryByteAndWordsEveryFinding) {
    check_property([](const Declaration& palette) {
        const Call caller = call_of(any_shape(), palette);
        const Call callee = call_of(any_shape(), palette);
        RC_PRE(caller.is_lowered() && callee.is_lowered());
        SoundPairs sound;
        const Diff diff = diff_declarations(caller.function, callee.function, sound);
        RC_ASSERT(diff.comparison.stack_drift == -compare_calls(callee, caller).stack_drift);
        RC_ASSERT(diff.is_compatible() == diff.comparison.is_compatible());
        RC_ASSERT(diff.is_compatible() || !diff.fixes.empty());
        for (const Difference& remark : diff.mismatches) RC_ASSERT(!remark.value.empty() && !remark.message.empty());
        for (const Reading& reading : diff.comparison.params) {
            std::uint32_t bytes = 0;
            for (const Transfer& transfer : reading.transfers) bytes += transfer.place.size;
            for (const Piece& piece : value_of(callee.plan, reading.reader).pieces()) bytes -= piece.size;
            RC_ASSERT(bytes == 0U);
            RC_ASSERT(reading.is_intact || !diff.is_compatible() || !reading.counterpart);
        }
    });
}

/// Writes C in which callers call callees through the wrong prototype, and which prints a line
/// wherever the bytes that arrive, or the stack pointer afterwards, differ from the comparison.
class Experiment {
public:
    explicit Experiment(const Target& target) : target_(target) {}

    void add(std::size_t number) {
        const std::string caller = prototype(fmt::format("caller{}", number));
        const std::string callee = prototype(fmt::format("callee{}", number));
        declarations_ += fmt::format("{};\n{};\n", caller, callee);
        prototypes_.push_back(callee);
    }

    std::string program() {
        const std::vector<Declaration> functions =
            import_source({.text = std::string(definitions) + declarations_}, {}, target_);
        std::string text =
            fmt::format("#include <stdio.h>\n#include <string.h>\n{}{}{}", definitions, declarations_, R"(
static int byte_of(int value, int offset) { return 1 + (value * 24 + offset) % 120; }
static void fill(void *to, int size, int value) { for (int i = 0; i < size; ++i) ((char *)to)[i] = byte_of(value, i); }
static void expect(int test, void *got, int size, int value, int offset) {
    for (int i = 0; i < size; ++i) if (((char *)got)[i] != byte_of(value, offset + i)) printf("bytes of %d\n", test);
}
)");
        std::string main;
        for (std::size_t number = 0; number < prototypes_.size(); ++number) {
            text += trial(number, plan_call(functions[2 * number]), plan_call(functions[2 * number + 1]));
            main += fmt::format("trial{}();", number);
        }
        return text + fmt::format("int main(void) {{ {} puts(\"done\"); }}\n", main);
    }

    std::size_t crossed_transfers = 0;

private:
    std::string prototype(const std::string& name) {
        std::vector<std::string> params(1 + random_() % 8);
        for (std::size_t index = 0; index < params.size(); ++index) {
            params[index] = fmt::format("{} p{}", type_names[random_() % dense_types], index);
        }
        constexpr auto keywords = std::to_array({"cdecl", "stdcall", "fastcall", "thiscall", "regparm(3)"});
        const bool is_x86_32 = target_.architecture == Architecture::x86_32;
        return fmt::format("void __attribute__(({})) {}({})", is_x86_32 ? keywords[random_() % keywords.size()] : "",
                           name, fmt::join(params, ", "));
    }

    std::string trial(std::size_t number, const Call& caller, const Call& callee) {
        const Comparison comparison = compare_calls(caller, callee);
        // It would follow garbage.
        if (std::ranges::any_of(callee.plan.params, &Value::is_indirect))
            return fmt::format("void trial{}(void) {{}}\n", number);
        std::string checks;
        for (const Reading& reading : comparison.params) {
            for (const Transfer& transfer : reading.transfers) {
                // RISC-V turns half of a double into a NaN as soon as it moves it as a float.
                const bool is_unboxed = target_.architecture == Architecture::riscv64 &&
                                        transfer.place.reg.bank == Bank::vector && transfer.place.size == 4 &&
                                        transfer.source &&
                                        leaf_from(*value_of(caller.plan, transfer.source).type, 0).bits == 64;
                if (transfer.content != Content::value || is_unboxed) continue;
                if (transfer.source != reading.reader) ++crossed_transfers;
                checks += fmt::format("expect({}, (char *)&p{} + {}, {}, {}, {});", number, reading.reader.index,
                                      transfer.place.offset, transfer.place.size, transfer.source.index,
                                      transfer.source_offset);
            }
        }
        std::string values;
        std::vector<std::string> names;
        for (const Parameter& parameter : caller.function.params) {
            values += fmt::format("static {0} {1}; fill(&{1}, sizeof {1}, {2});", parameter.type, parameter.name,
                                  names.size());
            names.push_back(parameter.name);
        }
        const bool can_drift = target_.architecture == Architecture::x86_32;
        return fmt::format(R"({1} {{ {2} }}
void trial{0}(void) {{
    static char *before, *after;
    volatile char room[512];
    {3} __typeof__(caller{0}) *volatile wrong = (void *)callee{0};
    {6}__asm__ volatile("mov %%esp, %%eax" : "=a"(before));
    wrong({4});
    {6}__asm__ volatile("mov %%esp, %%eax" : "=a"(after));
    if (after - before != {5}) printf("drift of {0}\n");
}}
)",
                           number, prototypes_[number], checks, values, fmt::join(names, ", "), comparison.stack_drift,
                           can_drift ? "" : "// ");
    }

    const Target& target_;
    std::mt19937 random_{7};
    std::string declarations_;
    std::vector<std::string> prototypes_;
};

TEST(Compare, PredictsWhatMismatchedCallsReallyDeliver) {
    for (const Machine& machine : {x86_32_linux, x86_64_linux, arm32_linux, arm64_linux, riscv_linux}) {
        SCOPED_TRACE(machine.target);
        Experiment experiment(*find_target(machine.target));
        for (std::size_t number = 0; number < 100; ++number) experiment.add(number);
        const ScratchFolder folder;
        EXPECT_EQ(machine.run(folder, {"-O0", "-fno-pie", "-no-pie", folder.write("calls.c", experiment.program())}),
                  "done\n");
        EXPECT_GT(experiment.crossed_transfers, 30U);
    }
}

}  // namespace
}  // namespace convoke::testing::compare_test
