#include "report/listing/bridge.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>

#include "common/input_error.hpp"
#include "declaration/keywords.hpp"
#include "declaration/prototype.hpp"
#include "isa/stubs.hpp"
#include "report/values.hpp"

namespace convoke::listing {
namespace {

using fmt::format;

/// The plain function that a listing defines, with its convention spelt out.
std::string prototype_of(const Call& call) {
    Declaration function = call.function;
    Signature& signature = function.signature;
    std::vector<Parameter> params;
    for (const ShownValue& shown : values_of(call)) {
        if (params.size() < signature.named_count) params.push_back({shown.name, shown.type});
    }
    std::string keyword(keyword_of(call.plan.convention, function.target));
    if (keyword.empty()) keyword = format("__{}", name_of(call.plan.convention));
    // Where /Gz may be in force, even C's convention needs its keyword.
    if (signature.convention == Convention::unspecified && signature.regparm == 0 && !function.target.is_win32())
        keyword.clear();
    if (keyword.find("regparm") != keyword.npos) signature.regparm = 0;
    signature.kind = FunctionKind::plain;
    function.is_cxx = false;
    function.specifier = {};
    function.qualifiers.clear();
    return write_prototype(function, params, keyword);
}

Declaration plain_function(const Target& target) {
    Signature signature = isa::plain_signature(target.pointer_size());
    signature.params = signature.params.first(signature.named_count = 2);
    return {.target = target,
            .signature = signature,
            .result_type = "void",
            .params = {{"result", "void *"}, {"args", "void *const *"}}};
}

}  // namespace

Call native_call(const Call& call) {
    if (!call.is_lowered()) throw InputError(call.function.error);
    if (!call.plan.facts.is_native) {
        throw InputError(
            format("{} is for managed code, and has no native entry point. Declare it in another convention.",
                   name_of(call.plan.convention)));
    }
    if (!call.symbol.empty()) return call;
    Declaration function = call.function;
    function.link_name = {identifier_for(function.name)};
    return plan_call(std::move(function));
}

Dispatch dispatch_to(const Declaration& function) {
    // A virtual destructor's slot may hold the one that also frees the object.
    const bool is_method = function.signature.kind == FunctionKind::method;
    return {function.this_offset, is_method ? function.virtual_slot : std::nullopt};
}

void refuse_construction(const Call& call) {
    for (const ShownValue& shown : values_of(call)) {
        if (shown.value.mode != Mode::in_place) continue;
        throw InputError(format(
            "'{}' is a C++ object that must be constructed in its stack slot, which takes its constructor and so "
            "a compiler. Pass it by reference, or make the call from C++. {} can receive it.",
            shown.name, setting_name(Setting::role, "callee")));
    }
}

Call Namer::name(Declaration function, const std::string& wanted) {
    for (int number = 1;; ++number) {
        function.name = !chosen_.empty() ? chosen_ : number == 1 ? wanted : format("{}_{}", wanted, number);
        function.link_name = {function.name};
        function.c_link_name = function.link_name;
        function.cxx_link_name.reset();
        Call call = plan_call(function);
        if (!call.is_lowered()) throw InputError(call.function.error);
        if (taken_.insert(call.symbol).second) {
            call.function.declaration = prototype_of(call);
            return call;
        }
        if (!chosen_.empty())
            throw InputError(format("the symbol {} is the source's own. Give {} another name.", call.symbol,
                                    setting_name(Setting::symbol)));
    }
}

Bridge caller_of(const Call& call, Namer& namer) {
    Call called = native_call(call);
    refuse_construction(called);
    const Declaration& function = call.function;
    return {Role::caller, namer.name(plain_function(function.target), "call_" + identifier_for(function.name)),
            std::move(called), dispatch_to(function)};
}

Bridge callee_of(const Call& call, Namer& namer) {
    const Declaration& function = call.function;
    return {Role::callee, native_call(call),
            namer.name(plain_function(function.target), identifier_for(function.name) + "_body")};
}

std::string identifier_for(std::string_view name) {
    std::string identifier;
    for (const char c : name) {
        if (llvm::isAlnum(c) || c == '_') {
            identifier += c;
        } else if (c == '~') {
            identifier += "destroy_";
        } else if (!identifier.empty() && !identifier.ends_with('_')) {
            identifier += '_';
        }
    }
    if (identifier.ends_with('_') && !name.ends_with('_')) identifier.pop_back();
    return identifier.empty() || llvm::isDigit(identifier.front()) ? "function" + identifier : identifier;
}

}  // namespace convoke::listing
