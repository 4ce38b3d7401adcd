// From a header and a shared library to functions that are ready to call. Link convoke::headers.
#pragma once

#include <convoke/headers.h>

#include <convoke/values.hpp>
#include <span>
#include <string>

namespace convoke {

/// Its text has the cause and the way out.
struct HeaderError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

namespace detail {

/// A C++ value or type, to hold against a header's.
struct Offer {
    const Form* form;
    /// The same type where a reference is bound to it.
    const Form* referent;
    bool is_const = false;
    bool is_text = false;
    bool is_string = false;
    const void* value = nullptr;
};

template <typename T>
constexpr Offer offer_of() {
    using Plain = std::remove_cv_t<T>;
    return {&form<Plain>, &form<Plain, false>, std::is_const_v<T>,
            std::is_same_v<Plain, const char*> || std::is_same_v<Plain, char*>, std::is_same_v<Plain, std::string>};
}

/// Arrays and functions become pointers, and all else stays where it is.
template <typename T>
decltype(auto) decay_in_place(T& value) {
    if constexpr (std::is_array_v<T> || std::is_function_v<T>) {
        return std::decay_t<T>(value);
    } else {
        return (value);
    }
}

template <typename T>
Offer offer(T&& value) {
    Offer made = offer_of<std::remove_reference_t<T>>();
    made.value = std::addressof(value);
    return made;
}

/// Converts the arguments, and makes the call. Throws HeaderError.
void call_checked(const convoke_function& function, const Offer& wanted, bool wants_reference, void* result,
                  std::span<const Offer> args);

/// These two fail as the C API does.
bool read_constant(const convoke_header& header, const char* name, const Offer& wanted, void* result);
void* find_variable(const convoke_header& header, const char* name, const Offer& wanted);

[[noreturn]] void throw_last_error();

}  // namespace detail

/// A function of a Header, which it keeps alive. Any number of threads may call it at once.
class ImportedFunction {
public:
    /// Numbers are converted, text becomes a `std::string`, and references are bound, as the header asks. `R` is the
    /// result's type, or void to discard it. What does not fit throws HeaderError, before the call.
    template <typename R = void, typename... Args>
    R call(Args&&... args) const {
        return detail::call_through<R>([&](void* result, void* const* /*none*/) {
            detail::call_checked(*function_, detail::offer_of<std::remove_reference_t<R>>(), std::is_reference_v<R>,
                                 result,
                                 std::initializer_list<detail::Offer>{detail::offer(detail::decay_in_place(args))...});
        });
    }

    /// As CallPlan::invoke: nothing is checked or converted, and so nothing is added to the call's cost.
    void invoke(void* result, void* const* args) const {
        convoke_call(function_->plan, function_->address, result, args);
    }

    /// Its declaration, parameters and plan.
    const convoke_function* operator->() const noexcept { return function_.get(); }

private:
    friend class HeaderLibrary;
    explicit ImportedFunction(std::shared_ptr<const convoke_function> function) : function_(std::move(function)) {}

    std::shared_ptr<const convoke_function> function_;
};

/// As convoke_header_options.
struct HeaderOptions {
    std::vector<const char*> flags{};
    bool is_cxx = false;
    convoke_compiler compiler = CONVOKE_HOST_COMPILER;
};

/// A shared library with its header. headers.h says what each function takes. Failures throw HeaderError.
class HeaderLibrary {
public:
    HeaderLibrary(const std::string& library, const std::string& source, const HeaderOptions& options = {}) {
        open(library.c_str(), source, options);
    }
    /// Without a library, it can only be listed.
    HeaderLibrary(std::nullptr_t, const std::string& source, const HeaderOptions& options = {}) {
        open(nullptr, source, options);
    }

    [[nodiscard]] ImportedFunction function(const std::string& name, const std::string& varargs = {}) const {
        return ImportedFunction(
            {header_, checked(convoke_header_function(header_.get(), name.c_str(), varargs.c_str()))});
    }

    [[nodiscard]] std::span<const convoke_declared> list() const noexcept {
        std::size_t count = 0;
        const convoke_declared* first = convoke_header_list(header_.get(), &count);
        return {first, count};
    }
    /// Null when there is none.
    [[nodiscard]] const convoke_declared* find(convoke_sort sort, const std::string& name) const noexcept {
        return convoke_header_find(header_.get(), sort, name.c_str());
    }

    /// A number is converted as an argument is. Text is a `const char*`, which lasts as long as the header does.
    template <typename T>
        requires std::is_scalar_v<T>
    [[nodiscard]] T constant(const std::string& name) const {
        T value{};
        checked(detail::read_constant(*header_, name.c_str(), detail::offer_of<T>(), static_cast<void*>(&value)));
        return value;
    }
    /// `T` is the variable's type.
    template <typename T>
    [[nodiscard]] T& variable(const std::string& name) const {
        return *static_cast<T*>(checked(detail::find_variable(*header_, name.c_str(), detail::offer_of<T>())));
    }

    /// Lends the header this program's own copying and destruction of T.
    template <typename T>
    void define(const std::string& type) const {
        const convoke_lifetime lifetime = lifetime_of<T>();
        checked(convoke_header_define(header_.get(), type.c_str(), &lifetime));
    }

private:
    void open(const char* library, const std::string& source, const HeaderOptions& options) {
        const convoke_header_options given{options.flags.data(), options.flags.size(), options.is_cxx,
                                           options.compiler};
        header_.reset(checked(convoke_header_open(library, source.c_str(), &given)), convoke_header_free);
    }

    template <typename T>
    static T checked(T outcome) {
        if (!outcome) detail::throw_last_error();
        return outcome;
    }

    std::shared_ptr<convoke_header> header_;
};

}  // namespace convoke
