#pragma once

#include "import/source.hpp"
#include "report/answer.hpp"

namespace convoke {

struct CallRequest {
    /// A path or a soname.
    std::string library{};
    Source source{};
    /// The host, with the compiler that built the library.
    Target target{};
    /// A name, perhaps with one overload's parameters. Empty where the source has one function.
    std::string function{};
    /// Empty for the types that C gives the words as literals.
    std::string varargs{};
    /// One for each argument; docs/call.md has the forms.
    std::vector<std::string> words{};
    bool is_guarded = false;
};

/// If the function crashes, throws or exits, this says so and ends the process.
Answer answer_call(const CallRequest& request, const OutputForm& form);

}  // namespace convoke
