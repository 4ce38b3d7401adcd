#pragma once

#include <fmt/format.h>

#include <algorithm>

#include "harness/row.hpp"
#include "lower/conventions.hpp"
#include "lower/rules.hpp"

/// What the files of rows share.
namespace convoke::harness {

/// Each target of the architecture, once for each compiler that builds for it.
inline std::vector<Target> targets_of(Architecture architecture) {
    std::vector<Target> found;
    for (const Target& target : targets) {
        for (const Compiler compiler : {Compiler::gcc, Compiler::clang, Compiler::msvc}) {
            if (target.architecture == architecture && builds_for(compiler, target))
                found.push_back(target.with(compiler));
        }
    }
    return found;
}

inline std::string row_name(const Target& target, std::string_view convention) {
    return fmt::format("{}/{}/{}", target.name, name_of(target.compiler), convention);
}

inline std::vector<ShapePtr> scalars(std::initializer_list<const char*> names) {
    std::vector<ShapePtr> shapes;
    for (const char* name : names) shapes.push_back(scalar(name));
    return shapes;
}

/// A float that a variadic call turns into a `double`.
inline ShapePtr promoted_float(const char* name) {
    return std::make_shared<Shape>(Shape{.spelling = name, .is_promoted = true});
}

/// Whether Convoke refuses the call for this reason.
inline bool is_refused_for(const Call& call, Rule rule) {
    return call.function.error.find(describe(rule).reason) != std::string::npos;
}

/// Clang stands in for Microsoft's compiler, except where that is known to do otherwise. Names the difference.
const char* excuse_stand_in(const Call& call);

/// Builds Clang's code for Windows as ELF, which links into a Linux program. The symbols stay in the bitcode.
inline std::string compile_through_bitcode(const Target& target, std::string_view options) {
    std::string triple(target.name);
    triple.insert(triple.find('-'), "-pc");
    return fmt::format(
        "clang-19 --target={0} $FLAGS {1} -mno-stack-arg-probe -emit-llvm -c $SOURCE -o symbols.o\n"
        "llc-19 -mtriple={0}-elf -fast-isel=false -filetype=obj symbols.o -o cases.o",
        triple, options);
}

/// How to overwrite one register, and its name in a list of clobbers. `{0}` is its number.
struct Overwrite {
    std::string_view instruction;
    std::string_view name;
};

/// The statement for `Machine::clobber`, where registers are named by number.
inline std::string clobber_statement(RegisterSet set, Overwrite integer, Overwrite vector) {
    std::string code;
    std::string names;
    for (const auto& [bits, how] : {std::pair(set.integer, integer), std::pair(set.vector, vector)}) {
        for (unsigned number = 0; number < 32; ++number) {
            if ((bits >> number & 1) == 0) continue;
            code += fmt::format(fmt::runtime(how.instruction), number) + "\\n";
            names += '"' + fmt::format(fmt::runtime(how.name), number) + "\", ";
        }
    }
    return fmt::format(R"(__asm__ volatile("{}" ::: {}"memory"))", code, names);
}

/// Links the compiled cases to a probe, without a C library.
inline std::string link_command(std::string_view driver, std::string_view probe) {
    return fmt::format("{} -static -nostdlib -fno-pic $TARGET/{} $TARGET/agent.c symbols.s cases.o -lgcc -o program",
                       driver, probe);
}

}  // namespace convoke::harness
