#pragma once

#include <convoke/headers.h>

#include <mutex>

#include "headers/binding.hpp"
#include "headers/function_names.hpp"
#include "headers/listing.hpp"

namespace convoke::headers {

/// What the C API hands out, with all that it points to.
struct Imported : convoke_function {
    Imported(Binding made, const Listing& all);

    Binding binding;
    const Listing& listing;
    std::vector<convoke_parameter> parameters;
};

}  // namespace convoke::headers

/// Its functions throw InputError.
struct convoke_header {
    /// `library` may be null.
    convoke_header(const char* library, const std::string& source, const convoke_header_options& options);

    const convoke::headers::Imported& function(const std::string& name, const std::string& varargs);
    void define(const std::string& type, const convoke_lifetime& lifetime);

    [[nodiscard]] const convoke::headers::Listing& listing() const { return listing_; }
    /// For a sort that is no function.
    [[nodiscard]] const convoke_declared& require(convoke_sort sort, const std::string& name) const;
    [[nodiscard]] void* variable(const convoke_declared& declared) const;

private:
    struct Loaded {
        explicit Loaded(const char* name) : library(name) {}

        convoke::headers::SharedLibrary library;
        convoke::headers::Lifetimes lifetimes{library};
    };

    [[nodiscard]] Loaded& loaded() const;

    convoke::Target target_;
    convoke::Source source_;
    std::shared_ptr<const convoke::headers::Reading> reading_;
    convoke::headers::FunctionNames names_{reading_};
    convoke::headers::Listing listing_{*reading_};
    std::unique_ptr<Loaded> loaded_;

    std::mutex mutex_;
    /// By name and variadic types.
    std::map<std::pair<std::string, std::string>, convoke::headers::Imported> imported_;
};
