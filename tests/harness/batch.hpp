#pragma once

#include <span>

#include "harness/declarations.hpp"
#include "harness/row.hpp"

namespace convoke::harness {

using Bytes = std::vector<std::uint8_t>;
using ByteSpan = std::span<const std::uint8_t>;

/// One argument or result, with the bytes that it carries.
struct Datum {
    const Type* type = nullptr;
    /// Where the generated code finds it in the shared block.
    std::uint32_t offset = 0;
    Bytes bytes{};
    /// The bits that are not padding.
    Bytes mask{};

    /// Generated code widens such an integer to 64 bits before it keeps it, so that a compiler
    /// which relies on the sender's widening shows it.
    [[nodiscard]] bool is_narrow() const { return type->is_integer() && type->size <= 4; }
    [[nodiscard]] std::uint32_t kept_size() const { return is_narrow() ? 8 : type->size; }
    /// Whether `found` holds this value's bytes from `start` on.
    [[nodiscard]] bool matches(ByteSpan found, std::uint32_t start = 0) const;
    [[nodiscard]] bool matches_kept(ByteSpan kept) const;
};

/// A case as Convoke understands it.
struct Subject {
    /// In the names `calleeN_`, `probeN_` and `callerN_`, and the case's place among those given.
    std::size_t number = 0;
    Case source{};
    Call call{};
    /// One for each of the Plan's parameters, so `this` comes first.
    std::vector<Datum> params{};
    Datum result{};
    /// All of their bytes, as they lie from SHARED_GIVEN on.
    Bytes given{};

    [[nodiscard]] std::size_t first_declared() const { return params.size() - source.params.size(); }
};

struct BuildOptions {
    Language language = Language::c;
    bool optimize = false;
    /// The runtime's rows try each case in some of many ways, which a number picks. Case N has this
    /// one plus N times the step, so that with a step of 0 a failure's shrunk cases are tried as it was.
    std::uint32_t variant = 0;
    std::uint32_t variant_step = 1;

    [[nodiscard]] std::uint32_t variant_of(std::size_t number) const {
        return variant + static_cast<std::uint32_t>(number) * variant_step;
    }
};

/// Cases that are compiled together.
struct Batch {
    const Row* row = nullptr;
    BuildOptions options{};
    std::vector<Subject> subjects{};
    /// The C or C++ text that defines their types and declares each `calleeN_`.
    std::string text{};
    Declarations declarations{""};
    /// What the front end made of each of `declarations.records()`.
    std::vector<const Type*> record_types{};
    /// The cases that were left out, counted by the row's excuse.
    std::map<std::string, std::size_t> excused{};
    std::shared_ptr<const void> storage{};
};

/// Reads the cases as a user's text would be read, lowers them, and invents their values.
Batch prepare(const Row& row, BuildOptions options, std::span<const Case> cases);

/// The case as source text that `convoke explain` takes.
std::string describe(const Row& row, const Case& what);

/// The bytes of an integer, widened to 8.
Bytes widened(ByteSpan bytes, bool is_signed);

}  // namespace convoke::harness
