#pragma once

#include <span>

#include "declaration/declaration.hpp"

namespace convoke::headers {

/// `area`, or one overload by the types of its parameters: `area(const Circle &)`, `Shape::area() const`.
class OverloadName {
public:
    explicit OverloadName(std::string_view text);

    [[nodiscard]] const std::string& name() const { return name_; }
    /// Of functions that have the name, those with the parameters. Throws InputError when that is none.
    [[nodiscard]] std::vector<Declaration> narrow(std::vector<Declaration> functions) const;

private:
    std::string name_;
    /// From the opening parenthesis on, without spaces; or empty.
    std::string parameters_;
};

/// The name that picks this one among its overloads. It has no `error`.
std::string overload_name(const Declaration& function);

/// Throws an InputError that says `problem`, and lists the names that tell the functions apart.
[[noreturn]] void refuse_choice(std::string_view problem, std::span<const Declaration> functions);

}  // namespace convoke::headers
