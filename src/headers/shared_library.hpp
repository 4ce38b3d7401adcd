#pragma once

#include "declaration/call.hpp"

namespace convoke::headers {

/// It is never unloaded: threads and exit handlers that it starts may outlive every call.
class SharedLibrary {
public:
    /// `name` is a path or a soname. Throws InputError.
    explicit SharedLibrary(std::string name);

    /// Null when there is no such symbol.
    [[nodiscard]] void* find(const std::string& symbol) const;
    /// Throws InputError, with the likely cause, when the function is not there.
    [[nodiscard]] void* require(const Call& call) const;
    /// Where the library's own code has the variable. Null when it has none.
    [[nodiscard]] void* find_variable(const std::string& symbol) const;
    [[nodiscard]] const std::string& name() const { return name_; }

private:
    std::string name_;
    void* handle_ = nullptr;
};

}  // namespace convoke::headers
