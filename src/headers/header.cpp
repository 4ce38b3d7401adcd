// The C API of headers.h.

#include "headers/header.hpp"

#include <fmt/format.h>

#include <convoke/headers.hpp>
#include <cstring>
#include <filesystem>

#include "common/input_error.hpp"
#include "common/text_file.hpp"
#include "headers/fit.hpp"
#include "headers/overloads.hpp"
#include "import/flags.hpp"
#include "runtime/outline.hpp"
#include "runtime/prepare.hpp"

namespace convoke::headers {
namespace {

/// Its suggestion is worked out when someone first reads it.
class Failure {
public:
    Failure(std::string text, std::function<std::string()> advice)
        : cause_(std::move(text)), advice_(std::move(advice)) {}

    [[nodiscard]] const std::string& cause() const { return cause_; }
    const char* text() noexcept {
        try {
            std::call_once(is_advised_, [&] { text_ = advice_ ? cause_ + advice_() : cause_; });
            return text_.c_str();
        } catch (const std::exception&) {
            return cause_.c_str();
        }
    }

private:
    std::string cause_;
    std::string text_;
    std::function<std::string()> advice_;
    std::once_flag is_advised_;
};

thread_local std::shared_ptr<Failure> last_failure;

struct LateError : HeaderError {
    LateError(const char* cause, std::shared_ptr<Failure> whole) : HeaderError(cause), failure(std::move(whole)) {}
    [[nodiscard]] const char* what() const noexcept override { return failure->text(); }

    std::shared_ptr<Failure> failure;
};

convoke_parameter parameter_of(const char* name, const std::string& written, const Type& type) {
    return {name, written.c_str(), scalar_kind(type), type.size, type.align};
}

Target target_of(convoke_compiler compiler) {
    if (compiler == CONVOKE_HOST_COMPILER || compiler == CONVOKE_GCC) return host_target;
    if (compiler == CONVOKE_CLANG) return host_target.with(Compiler::clang);
    throw InputError("that compiler builds no libraries for this machine. Give CONVOKE_GCC or CONVOKE_CLANG.");
}

Source source_of(const std::string& given, const convoke_header_options& options) {
    Source source{.text = given, .language = options.is_cxx ? Language::cxx : Language::detect};
    if (std::error_code ignored; std::filesystem::is_regular_file(given, ignored)) {
        source.text = read_text_file(given);
        source.path = given;
        if (!given.ends_with(".h") && !given.ends_with(".c")) source.language = Language::cxx;
    } else if (given.find_first_of("(#;") == std::string::npos) {
        throw InputError(
            fmt::format("there is no file '{}'. Give a header's path, or text such as \"#include <math.h>\".", given));
    }
    std::vector<std::string> flags;
    for (const char* flag : std::span(options.flags, options.flags != nullptr ? options.flag_count : 0)) {
        if (flag != nullptr) flags.emplace_back(flag);
    }
    add_flags(flags, source);
    return source;
}

/// Turns a failure into a zero and a text.
template <typename Action>
auto for_c(bool has_arguments, Action action) -> decltype(action()) {
    try {
        if (!has_arguments) throw InputError(convoke_status_text(CONVOKE_NULL_ARGUMENT));
        return action();
    } catch (const UnknownName& error) {
        last_failure = std::make_shared<Failure>(error.what(), error.advice);
    } catch (const std::exception& error) {
        last_failure = std::make_shared<Failure>(error.what(), nullptr);
    }
    return {};
}

}  // namespace

Imported::Imported(Binding made, const Listing& all) : convoke_function{}, binding(std::move(made)), listing(all) {
    const Declaration& function = binding.call.function;
    for (std::size_t index = 0; index < function.params.size(); ++index) {
        const Parameter& text = function.params[index];
        parameters.push_back(parameter_of(text.name.c_str(), text.type, *function.signature.params[index]));
    }
    plan = binding.plan.get();
    address = binding.address;
    declaration = function.declaration.c_str();
    result = parameter_of("", function.result_type, *function.signature.result);
    result_lifetime = binding.result_lifetime;
    params = parameters.data();
    count = parameters.size();
}

}  // namespace convoke::headers

using namespace convoke;
using namespace convoke::headers;

convoke_header::convoke_header(const char* library, const std::string& source, const convoke_header_options& options)
    : target_(target_of(options.compiler)),
      source_(source_of(source, options)),
      reading_(std::make_shared<Reading>(read_apart(source_, {.all = true}, target_))),
      loaded_(library != nullptr ? std::make_unique<Loaded>(library) : nullptr) {}

convoke_header::Loaded& convoke_header::loaded() const {
    if (!loaded_) throw InputError("this header was opened without a library. Open it with one.");
    return *loaded_;
}

const Imported& convoke_header::function(const std::string& name, const std::string& varargs) {
    const std::scoped_lock lock(mutex_);
    if (const auto known = imported_.find({name, varargs}); known != imported_.end()) return known->second;

    const OverloadName wanted(name);
    std::vector<Declaration> found = names_.find(wanted.name());
    if (found.empty() || !varargs.empty())
        found = read_apart(source_, {.names = {wanted.name()}, .varargs = varargs}, target_).functions;
    found = wanted.narrow(std::move(found));
    if (found.size() > 1)
        refuse_choice(fmt::format("{} functions could be meant. Name one of these:", found.size()), found);
    if (!varargs.empty() && found[0].error.empty() && !found[0].signature.is_variadic &&
        found[0].signature.has_prototype)
        throw InputError(fmt::format("`{}` has no `...`. Leave the variadic types out.", found[0].declaration));
    Binding binding = bind(std::move(found[0]), loaded().library, loaded().lifetimes, Virtuals::by_vtable);
    return imported_.try_emplace({name, varargs}, std::move(binding), listing_).first->second;
}

void convoke_header::define(const std::string& type, const convoke_lifetime& lifetime) {
    const std::scoped_lock lock(mutex_);
    loaded().lifetimes.define(type, lifetime);
}

const convoke_declared& convoke_header::require(convoke_sort sort, const std::string& name) const {
    if (const convoke_declared* found = listing_.find(sort, name)) return *found;
    const bool is_constant = sort == CONVOKE_SORT_CONSTANT;
    refuse_name(is_constant ? "constant" : "variable", name, [reading = reading_, is_constant] {
        std::vector<std::string> known;
        for (const Item& item : reading->contents.items) {
            if (item.sort == (is_constant ? Item::Sort::constant : Item::Sort::variable)) known.push_back(item.name);
        }
        return known;
    });
}

void* convoke_header::variable(const convoke_declared& declared) const {
    const SharedLibrary& library = loaded().library;
    if (void* address = library.find_variable(listing_.item_of(declared).value)) return address;
    throw InputError(
        fmt::format("{} has no variable '{}'. It may be static or inline; `nm -D` lists what a library exports.",
                    library.name(), declared.name));
}

convoke_header* convoke_header_open(const char* library, const char* source, const convoke_header_options* options) {
    return for_c(source != nullptr, [&] {
        return new convoke_header(library, source, options != nullptr ? *options : convoke_header_options{});
    });
}

const convoke_function* convoke_header_function(convoke_header* header, const char* name, const char* varargs) {
    return for_c(header != nullptr && name != nullptr,
                 [&] { return &header->function(name, varargs != nullptr ? varargs : ""); });
}

int convoke_header_define(convoke_header* header, const char* type, const convoke_lifetime* lifetime) {
    return for_c(header != nullptr && type != nullptr && lifetime != nullptr, [&] {
        header->define(type, *lifetime);
        return 1;
    });
}

const convoke_declared* convoke_header_list(const convoke_header* header, size_t* count) {
    const std::span all = header != nullptr ? header->listing().all() : std::span<const convoke_declared>();
    if (count != nullptr) *count = all.size();
    return all.data();
}

const convoke_declared* convoke_header_find(const convoke_header* header, convoke_sort sort, const char* name) {
    return header != nullptr && name != nullptr ? header->listing().find(sort, name) : nullptr;
}

void* convoke_header_variable(const convoke_header* header, const char* name) {
    return for_c(header != nullptr && name != nullptr,
                 [&] { return header->variable(header->require(CONVOKE_SORT_VARIABLE, name)); });
}

const char* convoke_header_error() { return last_failure ? last_failure->text() : ""; }

void convoke_header_free(convoke_header* header) { delete header; }

void detail::throw_last_error() { throw LateError(last_failure->cause().c_str(), last_failure); }

bool detail::read_constant(const convoke_header& header, const char* name, const Offer& wanted, void* result) {
    return for_c(true, [&] {
        const convoke_declared& constant = header.require(CONVOKE_SORT_CONSTANT, name);
        const convoke_declared_type& type = *constant.type;
        const convoke_kind kind = wanted.form->outline.kind;
        if (kind == CONVOKE_POINTER &&
            (type.kind == kind || (wanted.is_text && type.element != nullptr && type.element->size == 1))) {
            std::memcpy(result, type.kind == kind ? constant.value : static_cast<const void*>(&constant.value),
                        sizeof(void*));
        } else if (!convert_in_range(type.kind, constant.value, kind, result)) {
            throw InputError(fmt::format("the constant '{}' does not fit that type. Ask for it as {}.", name,
                                         type.category == CONVOKE_CATEGORY_ARRAY
                                             ? "const char *, or read its `value` through `find`"
                                             : type.name));
        }
        return true;
    });
}

void* detail::find_variable(const convoke_header& header, const char* name, const Offer& wanted) {
    return for_c(true, [&] {
        const convoke_declared& variable = header.require(CONVOKE_SORT_VARIABLE, name);
        if (!may_view(wanted.referent, wanted.is_const, *header.listing().item_of(variable).pointer)) {
            throw InputError(fmt::format("the variable '{}' has another type. Ask for it as {}{}.", name,
                                         variable.type->name, variable.is_const != 0 ? " const" : ""));
        }
        return header.variable(variable);
    });
}
