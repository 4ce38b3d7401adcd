#pragma once

#include "report/listing/dialect.hpp"

namespace convoke::listing {

/// The directives that let exceptions and debuggers pass through a listing's frame.
class Unwinding {
public:
    Unwinding(const Bridge& bridge, const Stub& stub, Style style);

    /// The target has unwind tables, and they cannot describe this frame.
    [[nodiscard]] bool is_missing() const { return is_missing_; }

    [[nodiscard]] Lines start() const;
    [[nodiscard]] Lines after(const Run& run, const Instruction& instruction) const;
    [[nodiscard]] Lines end() const;

    enum class Table : std::uint8_t { none, dwarf, windows, arm };

private:
    [[nodiscard]] std::string name(Register reg) const;
    [[nodiscard]] Lines describe_saves() const;
    /// How far below the frame pointer the saves reach, in Win64's units of 16 bytes.
    [[nodiscard]] std::int32_t save_area() const;

    const Bridge& bridge_;
    const Stub& stub_;
    Style style_;
    Table table_;
    bool is_missing_ = false;
};

}  // namespace convoke::listing
