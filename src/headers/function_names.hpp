#pragma once

#include <functional>
#include <unordered_map>

#include "common/input_error.hpp"
#include "headers/reading.hpp"

namespace convoke::headers {

/// A name that is not there. Looking for one like it takes far longer than the search did, and so waits for `advice`.
struct UnknownName : InputError {
    UnknownName(const std::string& text, std::function<std::string()> later)
        : InputError(text), advice(std::move(later)) {}

    std::function<std::string()> advice;
};

/// Throws UnknownName. `known` is asked only for a suggestion, and may be after the header is gone.
[[noreturn]] void refuse_name(std::string_view sort, const std::string& name,
                              std::function<std::vector<std::string>()> known);

/// Finds functions by whole or partial names, and through macros, without looking at those of other names.
class FunctionNames {
public:
    explicit FunctionNames(std::shared_ptr<const Reading> reading);

    /// Empty for what has to be read again by its name. Throws UnknownName.
    [[nodiscard]] std::vector<Declaration> find(const std::string& name) const;

private:
    struct Named {
        const std::string* name;
        /// Null for what is taken only on request.
        const Declaration* function;
    };

    [[nodiscard]] std::vector<Named> matches(const std::string& name) const;

    std::shared_ptr<const Reading> reading_;
    std::unordered_map<std::string_view, std::vector<Named>> by_last_word_;
    std::unordered_map<std::string_view, const Macro*> macros_;
};

}  // namespace convoke::headers
