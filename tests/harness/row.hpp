#pragma once

#include <functional>

#include "declaration/call.hpp"
#include "harness/generator.hpp"
#include "harness/verdict.hpp"

namespace convoke::harness {

struct Batch;

/// What the harness must know of an instruction set, beside its probe in target/.
struct Machine {
    /// Bytes from one vector register to the next in an image. 0 where numbers count in units of
    /// the register's width, as on Arm 32.
    unsigned vector_stride = 0;
    /// A float in a wider register needs ones above it, as on RISC-V.
    bool boxes_floats = false;
    /// A C statement that overwrites each register in `clobbered`, and tells the compiler so.
    std::string clobber{};
    RegisterSet clobbered{};
};

/// The source file of a batch, as `cases.c`, `cases.cpp` or whatever the row's commands expect.
struct SourceFile {
    std::string name;
    std::string text;
};

SourceFile write_c_source(const Batch& batch);
/// Runs the compiled code against each Plan, through the probe.
std::vector<Verdict> judge_by_probe(const Batch& batch);

/// One target, compiler and convention.
///
/// Its commands are run by `sh -e` in a scratch folder, where $SOURCE is the source file's name,
/// $FLAGS are options that GCC and Clang both take, and $TARGET is the folder tests/harness/target.
struct Row {
    /// `target/compiler/convention`.
    std::string name{};
    Target target{};
    Machine machine{};
    /// Stands before each function's name: `__attribute__((stdcall))`.
    std::string keyword{};
    /// For a row whose commands hold an option like /Gz.
    Convention default_convention = Convention::unspecified;
    /// `ms_` where the callee needs `__builtin_ms_va_list`.
    std::string va_prefix{};
    Features features{};

    /// Makes cases.o. If that is not the platform's own kind of object, also symbols.o, which is.
    std::string compile{};
    /// Makes `program` from cases.o, symbols.s, $TARGET/agent.c and the probe.
    std::string link{};
    /// Feeds it the file `script`, and leaves its output in `log`.
    std::string run = "./program <script >log";

    /// Cases in a run of the tests, and in one program.
    std::size_t count = 500;
    std::size_t batch_size = 450;
    /// Names the compiler's fault that makes a case useless, so that another is drawn; else null.
    std::function<const char*(const Call&)> excuse{};

    /// What a run of `count` cases or more should have tried, and has not.
    std::function<std::vector<std::string>(const Tally&)> gaps{};

    std::function<SourceFile(const Batch&)> write_source = write_c_source;
    std::function<std::vector<Verdict>(const Batch&)> judge = judge_by_probe;
};

/// A file in rows/ adds its rows with `const RowTable table(function);`.
struct RowTable {
    explicit RowTable(std::vector<Row> (*make)()) noexcept : make_rows(make), next(first) { first = this; }

    std::vector<Row> (*make_rows)();
    const RowTable* next;
    static inline const RowTable* first = nullptr;
};

/// The rows whose names match a shell pattern, in order of name.
std::vector<Row> rows_matching(const std::string& pattern);

/// Whether `test` holds for the type or for any part of it.
bool contains(const Type& type, const std::function<bool(const Type&)>& test);
/// The same over a call's result and parameters.
bool contains(const Call& call, const std::function<bool(const Type&)>& test);

}  // namespace convoke::harness
