#pragma once

#include "harness/program.hpp"

namespace convoke::harness {

/// How the probe breaks its convention on purpose when it returns.
struct Misdeed {
    /// Bytes that it pops too many, and values that it leaves on the x87 stack too many.
    int stack_drift = 0;
    int x87_drift = 0;
    RegisterSet spoiled{};
    bool sets_direction = false;

    friend bool operator==(const Misdeed&, const Misdeed&) = default;
};

/// One call. At each end is either code that keeps the values which reach it, or the probe, which
/// knows nothing but a Plan.
struct Trial {
    const Row& row;
    const Subject& subject;
    /// The symbol of what is called.
    std::uint32_t entry = 0;
    /// The symbol of a function without parameters that makes the call, unless the probe does.
    std::uint32_t caller = 0;
    /// The probe makes the call, with junk in every place that this Plan does not name.
    const Plan* sending = nullptr;
    /// The call reaches the probe, which answers with junk in every scratch register of this Plan.
    const Plan* receiving = nullptr;
    /// Set when `caller` is the engine's: that function's own Plan, which it must keep to as well.
    const Plan* engine = nullptr;
    /// A bit for each parameter that `sending` lacks, since an adapter supplies it.
    std::uint32_t bound = 0;
    Misdeed misdeed{};
    bool counts_destructors = true;

    /// For the subject at `index`: the probe calls the compiled callee, the compiled caller calls
    /// the probe, and the compiled caller calls the compiled callee.
    static Trial of_callee(const Batch& batch, std::size_t index);
    static Trial of_caller(const Batch& batch, std::size_t index);
    static Trial of_compiler(const Batch& batch, std::size_t index);

    [[nodiscard]] Script script() const;
    /// Reads the script's report, and says what is wrong, or nothing.
    [[nodiscard]] std::string check(ByteSpan report) const;
    /// Where the probe found a parameter that it received by address or in place.
    [[nodiscard]] std::uint64_t address_received(ByteSpan report, std::size_t param) const;
};

/// Runs one kind of trial on the subjects at `indices`, and returns what is wrong with each subject.
std::vector<std::string> try_all(const Program& program, const Batch& batch, std::span<const std::size_t> indices,
                                 Trial (*trial)(const Batch&, std::size_t));

/// Calls the function without parameters at `symbol`, and reports the bytes that it keeps. If that
/// calls the probe's entry, it reaches `target`.
Script plain_script(std::uint32_t symbol, std::uint32_t kept_size, std::uint32_t target = Program::receiver);

/// What is wrong with the values that generated code has kept, one after another.
std::string check_kept(const Subject& subject, std::span<const Datum> expected, ByteSpan kept);
std::uint32_t kept_size(std::span<const Datum> data);
/// `this`, `a0` or `the result`.
std::string name_in(const Subject& subject, const Datum& datum);
/// How many destructor bodies run when the argument dies.
unsigned destructor_count(const Subject& subject, std::size_t param);

}  // namespace convoke::harness
