#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/custom.hpp"
#include "model/signature.hpp"
#include "model/target.hpp"

/// IDA's notation for custom conventions: `int __usercall __spoils<ecx> f@<eax>(int a@<esi>, int b)`.
namespace convoke::pasted {

/// What the notation says about one parameter list. Places are the text between the angle brackets.
struct CustomNotation {
    struct Parameter {
        /// As written, on one line.
        std::string text{};
        std::optional<std::string> place{};
    };

    /// Unspecified without `__usercall` or `__userpurge`.
    Convention convention = Convention::unspecified;
    std::optional<std::string> result{};
    std::optional<std::string> spoils{};
    /// Without the `...`, and without the `void` of an empty list.
    std::vector<Parameter> params{};
    /// Something is said twice.
    bool is_repeated = false;

    [[nodiscard]] bool has_places() const;
    [[nodiscard]] bool agrees_with(const CustomNotation& other) const;
};

/// By the offset of the parenthesis that opens the list.
using CustomNotations = std::map<std::size_t, CustomNotation>;

/// Stands for a parameter that is called `this`, which C++ would not take.
inline constexpr std::string_view explicit_this = "$his";

/// Overwrites the notation with spaces, which leaves C, and keeps every line and column in place.
CustomNotations take_custom_notation(std::string& text, Architecture architecture);

/// Whether a token belongs to the notation and to nothing else.
bool is_custom_mark(std::string_view token);

/// Owns what a CustomPlaces points to.
struct OwnedPlaces {
    std::vector<CustomPlace> params{};
    CustomPlaces places{};
};

/// Reads the registers' names. Returns why it cannot, with the way out, or else nothing.
std::string read_places(const CustomNotation& notation, const Target& target, OwnedPlaces& out);

}  // namespace convoke::pasted
