// The C API of headers.h.

#include "headers/header.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "common/input_error.hpp"
#include "common/text_file.hpp"
#include "headers/overloads.hpp"
#include "import/flags.hpp"
#include "runtime/outline.hpp"
#include "runtime/prepare.hpp"

namespace convoke::headers {
namespace {

thread_local std::string last_error;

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
    } else if (given.find_first_of("(#") == std::string::npos) {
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

/// The importer was not written for several threads.
std::vector<Declaration> import_alone(const Source& source, const Selection& selection, const Target& target) {
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    return import_unguarded(source, selection, target);
}

/// Turns a failure into a zero and a text.
template <typename Action>
auto for_c(bool has_arguments, Action action) -> decltype(action()) {
    try {
        if (!has_arguments) throw InputError(convoke_status_text(CONVOKE_NULL_ARGUMENT));
        return action();
    } catch (const std::exception& error) {
        last_error = error.what();
        return {};
    }
}

}  // namespace

Imported::Imported(Binding made) : convoke_function{}, binding(std::move(made)) {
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

convoke_header::convoke_header(const std::string& library, const std::string& source,
                               const convoke_header_options& options)
    : target_(target_of(options.compiler)),
      source_(source_of(source, options)),
      declared_(import_alone(source_, {.all = true}, target_)),
      library_(library) {}

std::vector<Declaration> convoke_header::named(const std::string& name, const std::string& varargs) const {
    std::vector<Declaration> found;
    for (const Declaration& function : declared_) {
        if (varargs.empty() && function.name == name) found.push_back(function);
    }
    // Reading the source again follows macros and partial names, and suggests a spelling.
    return !found.empty() ? found : import_alone(source_, {.names = {name}, .varargs = varargs}, target_);
}

const Imported& convoke_header::function(const std::string& name, const std::string& varargs) {
    const std::scoped_lock lock(mutex_);
    if (const auto known = imported_.find({name, varargs}); known != imported_.end()) return known->second;

    const OverloadName wanted(name);
    std::vector<Declaration> found = wanted.narrow(named(wanted.name(), varargs));
    if (found.size() > 1)
        refuse_choice(fmt::format("{} functions could be meant. Name one of these:", found.size()), found);
    if (!varargs.empty() && found[0].error.empty() && !found[0].signature.is_variadic)
        throw InputError(fmt::format("`{}` has no `...`. Leave the variadic types out.", found[0].declaration));
    Binding binding = bind(std::move(found[0]), library_, lifetimes_, Virtuals::by_vtable);
    return imported_.try_emplace({name, varargs}, std::move(binding)).first->second;
}

void convoke_header::define(const std::string& type, const convoke_lifetime& lifetime) {
    const std::scoped_lock lock(mutex_);
    lifetimes_.define(type, lifetime);
}

convoke_header* convoke_header_open(const char* library, const char* source, const convoke_header_options* options) {
    return for_c(library != nullptr && source != nullptr, [&] {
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

const char* convoke_header_error() { return last_error.c_str(); }

void convoke_header_free(convoke_header* header) { delete header; }
