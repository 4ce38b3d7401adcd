#pragma once

#include <functional>
#include <optional>

#include "commands/call/memory.hpp"
#include "declaration/declaration.hpp"

namespace convoke::calling {

/// What names in arguments stand for.
struct NameResolver {
    /// An enumerator or a macro of the source.
    std::function<std::optional<std::int64_t>(const std::string&)> constant;
    /// A function of the library, or null.
    std::function<void*(const std::string&)> function;
};

/// Memory that a pointer argument leads to, and that the callee may write.
struct Output {
    const Type* element = nullptr;
    std::span<std::byte> bytes{};
    bool is_array = false;
    bool is_wide_text = false;
    /// Bytes that were given as a list, and not as text.
    bool is_numbers = false;
};

struct Argument {
    std::byte* value = nullptr;
    std::optional<Output> output{};
};

/// Makes a value of `type` from one word of the command line; docs/call.md has the forms. Throws InputError.
Argument parse_argument(std::string_view word, const Parameter& parameter, const Type& type, CallMemory& memory,
                        const NameResolver& names);

}  // namespace convoke::calling
