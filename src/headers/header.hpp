#pragma once

#include <convoke/headers.h>

#include <mutex>

#include "headers/binding.hpp"
#include "import/source.hpp"

namespace convoke::headers {

/// What the C API hands out, with all that it points to.
struct Imported : convoke_function {
    explicit Imported(Binding made);

    Binding binding;
    std::vector<convoke_parameter> parameters;
};

}  // namespace convoke::headers

/// Its functions throw InputError.
struct convoke_header {
    convoke_header(const std::string& library, const std::string& source, const convoke_header_options& options);

    const convoke::headers::Imported& function(const std::string& name, const std::string& varargs);
    void define(const std::string& type, const convoke_lifetime& lifetime);

private:
    [[nodiscard]] std::vector<convoke::Declaration> named(const std::string& name, const std::string& varargs) const;

    convoke::Target target_;
    convoke::Source source_;
    std::vector<convoke::Declaration> declared_;
    convoke::headers::SharedLibrary library_;

    std::mutex mutex_;
    convoke::headers::Lifetimes lifetimes_{library_};
    /// By name and variadic types.
    std::map<std::pair<std::string, std::string>, convoke::headers::Imported> imported_;
};
