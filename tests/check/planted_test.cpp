// Libraries of random signatures, against their own declarations and against spoilt ones.
// CONVOKE_PLANTED_COUNT and CONVOKE_PLANTED_SEED make a longer or another run.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>

#include "check/workshop.hpp"
#include "compare/leaves.hpp"
#include "compare/pairing.hpp"
#include "compare/wire.hpp"
#include "harness/declarations.hpp"
#include "harness/generator.hpp"

namespace convoke::testing {
namespace {

using harness::Case;
using harness::scalar;

struct Platform {
    const char* target;
    /// Makes the file `lib` from lib.c.
    const char* build;
    std::vector<std::string> keywords{""};
};

const std::vector<Platform>& platforms() {
    static const std::vector<Platform> all = {
        {"i686-windows-gnu",
         "i686-w64-mingw32-gcc -shared -Wl,--kill-at $FLAGS lib.c -o lib.dll; mv lib.dll lib",
         {"__cdecl", "__stdcall", "__fastcall"}},
        {"i686-linux-gnu", "i686-linux-gnu-gcc -shared -fPIC $FLAGS lib.c -o lib", {"", "__attribute__((stdcall))"}},
        {"x86_64-linux-gnu", "gcc -shared -fPIC $FLAGS lib.c -o lib", {"", "", "", "__attribute__((ms_abi))"}},
        {"x86_64-windows-msvc", "clang-19 --target=x86_64-pc-windows-msvc -c $FLAGS lib.c -o lib"},
        {"arm-linux-gnueabihf", "arm-linux-gnueabihf-gcc -shared -fPIC $FLAGS lib.c -o lib"},
        {"aarch64-linux-gnu", "aarch64-linux-gnu-gcc -shared -fPIC $FLAGS lib.c -o lib"},
    };
    return all;
}

std::size_t setting(const char* name, std::size_t usual) {
    const char* value = std::getenv(name);
    return value != nullptr ? std::stoul(value) : usual;
}

/// Changes one thing: the convention, the count, a parameter's width or class, or the result.
void spoil(Case& what, std::string& keyword, const Platform& platform, std::mt19937_64& random) {
    constexpr std::array types{"signed char", "int", "long long", "float", "double"};
    const harness::ShapePtr other = scalar(types.at(random() % types.size()));
    const std::size_t choice = random() % 5;
    if (choice == 0 && platform.keywords.size() > 1) {
        for (const std::string before = keyword; keyword == before;)
            keyword = platform.keywords[random() % platform.keywords.size()];
    } else if (choice == 1 || what.params.empty()) {
        what.result = other;
    } else if (choice == 2) {
        what.params.pop_back();
    } else {
        what.params[random() % what.params.size()] = other;
    }
}

/// The library stores every argument and loads its result, as one that uses them would.
struct Sources {
    std::string library;
    std::string right;
    std::string wrong;

    Sources(const Platform& platform, std::size_t count, std::uint64_t seed) {
        const harness::Features features{
            .max_align = 0, .empty = false, .flexible = false, .variadics = false, .cxx = false};
        // A macro lets one set of type definitions serve functions of every convention.
        harness::Declarations spelling("KEYWORD");
        std::mt19937_64 random(seed);
        std::size_t index = 0;
        for (Case what : harness::generate(features, Language::c, seed, count)) {
            const std::string name = fmt::format("f{}", index++);
            std::string keyword = platform.keywords[random() % platform.keywords.size()];
            const auto with_keyword = [&](const std::string& text) {
                return fmt::format("#undef KEYWORD\n#define KEYWORD {}\n{}", keyword, text);
            };
            std::string body;
            for (std::size_t place = 0; place < what.params.size(); ++place) {
                library += fmt::format("{} {}_{};\n", spelling.spell(what.params[place]), name, place);
                body += fmt::format("{0}_{1} = a{1}; ", name, place);
            }
            if (what.result) {
                library += fmt::format("{} {}_result;\n", spelling.spell(what.result), name);
                body += fmt::format("return {}_result; ", name);
            }
            library += with_keyword(fmt::format("{} {{ {}}}\n", spelling.head(what, name), body));
            right += with_keyword(spelling.declare(what, name));
            spoil(what, keyword, platform, random);
            wrong += with_keyword(spelling.declare(what, name));
        }
        for (std::string* text : {&library, &right, &wrong}) text->insert(0, spelling.definitions());
    }
};

bool is_in_x87(const Value& value) { return value.piece_count != 0 && value.pieces()[0].reg.bank == Bank::x87; }

/// From the Plans alone: whether a callee that uses all its arguments must touch a place that the
/// caller leaves unset, pop other bytes, or leave the x87 stack otherwise. Other faults, such as
/// two integers of one place, need not show in any instruction.
bool must_show_in_code(const Call& caller, const Call& callee) {
    if (caller.plan.callee_pops != callee.plan.callee_pops ||
        is_in_x87(caller.plan.result) != is_in_x87(callee.plan.result))
        return true;
    Wire wire(caller.function.target.architecture);
    for (const Value& value : caller.plan.params) wire.write(value.pieces(), Content::value, result_id, 0);
    if (caller.plan.result.is_indirect()) wire.write(caller.plan.result.pieces(), Content::value, result_id, 0);
    const auto reads_unset = [&](const Value& value) {
        // Compilers copy a large struct with memcpy or a loop, which touches no slot by name.
        if (value.type->size > 64 && !value.is_indirect()) return false;
        const std::uint32_t word = caller.function.target.pointer_size();
        return std::ranges::any_of(value.pieces(), [&](Piece piece) {
            const std::uint32_t slots = piece.reg ? 1 : (piece.size + word - 1) / word;
            for (std::uint32_t slot = 0; slot < slots; ++slot, piece.offset += word, piece.stack += word) {
                const Piece first{0, 1, piece.reg ? 0 : piece.stack, piece.reg, Extension::none};
                const bool is_data = value.is_indirect() ? holds_data(*value.type, 0, value.type->size)
                                                         : holds_data(*value.type, piece.offset, 1);
                if (is_data && wire.read({&first, 1})[0].content == Content::garbage) return true;
            }
            return false;
        });
    };
    return std::ranges::any_of(callee.plan.params, reads_unset) ||
           (callee.plan.result.is_indirect() && reads_unset(callee.plan.result));
}

/// On Arm 32 a callee puts a struct that came in core registers before its stack arguments, and so
/// does a variadic one with its registers. The first cannot be told from the second.
bool spills_like_va_start(const Call& callee) {
    return callee.function.target.architecture == Architecture::arm32 &&
           std::ranges::any_of(callee.plan.params,
                               [](const Value& value) { return value.piece_count > 1 && !value.pieces().back().reg; });
}

std::vector<Call> calls_of(const std::string& text, const Platform& platform) {
    std::vector<Call> calls;
    for (Declaration& function :
         import_source({.text = text, .language = Language::c}, {}, *find_target(platform.target))) {
        calls.push_back(plan_call(std::move(function)));
    }
    return calls;
}

TEST(Planted, EveryDecidableFaultIsFoundAndNothingElse) {
    for (const Platform& platform : platforms()) {
        const Workshop shop;
        const Sources sources(platform, setting("CONVOKE_PLANTED_COUNT", 100), setting("CONVOKE_PLANTED_SEED", 1));
        shop.write("lib.c", sources.library);
        shop.write("right.h", sources.right);
        shop.write("wrong.h", sources.wrong);
        const std::vector<Call> callees = calls_of(sources.right, platform);
        const std::vector<Call> callers = calls_of(sources.wrong, platform);

        for (const std::string_view flags : {"-O0 -s", "-O2 -s", "-O2 -gdwarf"}) {
            SCOPED_TRACE(fmt::format("{} {}", platform.target, flags));
            shop.shell(fmt::format("FLAGS='-w -Wno-psabi {}'; {}", flags, platform.build));
            for (const Reported& finding :
                 shop.check({"right.h", "--against", "lib", "--target", platform.target}).findings) {
                ADD_FAILURE() << "false: " << finding.function << ": " << finding.message;
            }

            const Checked result = shop.check({"wrong.h", "--against", "lib", "--target", platform.target});
            const std::set<std::string> found = result.functions("", false);
            std::size_t faults = 0;
            std::size_t decidable = 0;
            std::size_t caught = 0;
            for (std::size_t index = 0; index < callers.size(); ++index) {
                const Declaration& function = callers[index].function;
                const std::string pair = function.declaration + " for " + callees[index].function.declaration;
                const bool is_fault = !compare_calls(callers[index], callees[index]).is_compatible();
                const bool is_decidable = is_fault && must_show_in_code(callers[index], callees[index]) &&
                                          !spills_like_va_start(callees[index]);
                // A struct's padding is no loss to the callee, which copies it all the same.
                const auto lacks_padding = [](const Type* sent, const Type* read) {
                    return read->is_record() && sent->size < read->size &&
                           !holds_data(*read, sent->size, read->size - sent->size);
                };
                const bool is_short = !std::ranges::equal(
                    function.signature.params, callees[index].function.signature.params, std::not_fn(lacks_padding));
                EXPECT_TRUE(is_fault || is_short || !found.contains(function.name))
                    << "false: " << pair << ": " << result.text(function.name);
                EXPECT_TRUE(!is_decidable || found.contains(function.name))
                    << "missed: " << result.text(function.name) << pair;
                faults += is_fault ? 1 : 0;
                decidable += is_decidable ? 1 : 0;
                caught += is_fault && found.contains(function.name) ? 1 : 0;
            }
            EXPECT_GT(decidable, callers.size() / 20);
            fmt::print("{:20} {:12} {} faults, {} decidable, {} found\n", platform.target, flags, faults, decidable,
                       caught);
        }
    }
}

}  // namespace
}  // namespace convoke::testing
