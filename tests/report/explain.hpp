#pragma once

#include <gmock/gmock.h>
#include <llvm/Support/JSON.h>

#include "support/process.hpp"

namespace convoke::testing {

using Arguments = std::vector<std::string>;

inline Outcome explain(Arguments arguments, const std::string& format = "text") {
    arguments.insert(arguments.begin(), {"explain", "--format", format});
    return run_convoke(std::move(arguments));
}

inline llvm::json::Value parse_json(const std::string& text) {
    llvm::Expected<llvm::json::Value> value = llvm::json::parse(text);
    if (value) return std::move(*value);
    ADD_FAILURE() << llvm::toString(value.takeError()) << " in " << text;
    return nullptr;
}

/// `int f(int p0, int p1, …)`.
inline std::string with_parameters(int count, const std::string& type = "int", const std::string& name = "p") {
    std::string text = "int f(";
    for (int index = 0; index < count; ++index) {
        text.append(index > 0 ? ", " : "").append(type).append(" ").append(name).append(std::to_string(index));
    }
    return text + ")";
}

}  // namespace convoke::testing
