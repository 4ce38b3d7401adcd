#include "report/listing/bridge.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>

#include "common/input_error.hpp"
#include "compare/layout.hpp"
#include "isa/stubs.hpp"
#include "lower/undecorate.hpp"
#include "report/story.hpp"
#include "report/text.hpp"

namespace convoke::listing {
namespace {

using fmt::format;

/// Ignoring `this_offset` and the vtable, a method is a function whose first parameter is a pointer.
void make_plain(Declaration& function, const Plan& plan) {
    if (function.signature.kind != FunctionKind::plain) function.params.front().name = "self";
    // Some constructors return `this`.
    if (plan.result.type->size != function.signature.result->size) {
        function.signature.result = plan.result.type;
        function.result_type = "void *";
    }
    function.signature.kind = FunctionKind::plain;
    function.virtual_slot.reset();
    function.this_offset = 0;
}

std::string keyword_for(const Call& call) {
    const Declaration& function = call.function;
    // Where /Gz may be in force, even C's convention needs its keyword.
    if (function.signature.convention == Convention::unspecified && function.signature.regparm == 0 &&
        !function.target.is_win32())
        return {};
    const std::string_view keyword = keyword_of(call.plan.convention, function.target);
    std::string text = keyword.empty() ? format("__{} ", name_of(call.plan.convention)) : format("{} ", keyword);
    if (function.signature.regparm != 0 && text.find("regparm") == text.npos)
        text += format("__attribute__((regparm({}))) ", function.signature.regparm);
    return text;
}

std::string prototype_of(const Call& call) {
    const Declaration& function = call.function;
    std::vector<std::string> params;
    for (const ShownValue& shown : values_of(call)) {
        if (params.size() == function.signature.named_count) break;
        params.push_back(shown.type.find_first_of("([") == std::string::npos ? declare(shown) : shown.type);
    }
    if (function.signature.is_variadic) params.emplace_back("...");
    if (params.empty()) params.emplace_back("void");
    std::string result = function.result_type;
    if (result.find_first_of("([") != result.npos) result = format("__typeof__({})", result);
    return format("{}{}{}{}({})", result, result.ends_with('*') ? "" : " ", keyword_for(call), function.name,
                  fmt::join(params, ", "));
}

Declaration plain_function(const Target& target) {
    Signature signature = isa::plain_signature(target.pointer_size());
    signature.params = signature.params.first(signature.named_count = 2);
    return {.target = target,
            .signature = signature,
            .result_type = "void",
            .params = {{"result", "void *"}, {"args", "void *const *"}}};
}

/// A function that is only a type goes by its name.
Call checked(const Call& call) {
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
            "a compiler. Pass it by reference, or make the call from C++. --as callee can receive it.",
            shown.name));
    }
}

void check_alike(const ShownValue& expected, const ShownValue& existing) {
    const Value& from = expected.value;
    const Value& to = existing.value;
    const std::string what = existing.is_result() ? "the result" : format("'{}'", existing.name);
    if (from.type->size != to.type->size || (to.type->size != 0 && !match_layouts(*from.type, *to.type).agrees())) {
        throw InputError(format(
            "{} is {} ({}) for the caller and {} ({}) for the callee. An adapter moves bytes and converts "
            "nothing, so give both sides types with one layout.",
            what, expected.type, count_of(from.type->size, "byte"), existing.type, count_of(to.type->size, "byte")));
    }
    if (!is_object(from) && !is_object(to)) return;
    if (from.is_indirect() == to.is_indirect() && (existing.is_result() || from.mode == to.mode) &&
        from.destroyed_by == to.destroyed_by)
        return;
    throw InputError(
        format("{} is a C++ object that the two sides pass or destroy differently, and an adapter runs no constructor "
               "or destructor. Pass it by reference, or write the adapter in C++.",
               what));
}

void check_alike(const Call& expected, const Call& existing) {
    const Signature& signature = expected.function.signature;
    if (signature.is_variadic && signature.params.size() == signature.named_count) {
        throw InputError("an adapter cannot know how many variadic arguments to pass on. List them with --varargs.");
    }
    const std::vector<ShownValue> from = values_of(expected);
    const std::vector<ShownValue> to = values_of(existing);
    if (from.size() != to.size()) {
        throw InputError(format("the caller passes {} and the callee takes {}. An adapter passes on each as it is.",
                                count_of(from.size() - 1, "argument"), to.size() - 1));
    }
    for (std::size_t index = 0; index < from.size(); ++index) {
        // A caller that expects no result ignores one in an integer register, such as a constructor's `this`.
        const bool is_dropped = from[index].value.type->kind == Kind::void_type &&
                                existing.function.signature.result->kind == Kind::void_type;
        if (!is_dropped) check_alike(from[index], to[index]);
    }
}

}  // namespace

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
            throw InputError(format("the symbol {} is the source's own. Give --name another name.", call.symbol));
    }
}

Bridge caller_of(const Call& call, Namer& namer) {
    Call called = checked(call);
    refuse_construction(called);
    const Declaration& function = call.function;
    return {Role::caller, namer.name(plain_function(function.target), "call_" + identifier_for(function.name)),
            std::move(called), dispatch_to(function)};
}

Bridge callee_of(const Call& call, Namer& namer) {
    const Declaration& function = call.function;
    return {Role::callee, checked(call),
            namer.name(plain_function(function.target), identifier_for(function.name) + "_body")};
}

Bridge adapter_between(const Call& expected, const Call& existing, Namer& namer) {
    Bridge bridge{Role::adapter, checked(expected), checked(existing)};
    const Target& other = existing.function.target;
    if (bridge.target().architecture != other.architecture) {
        throw InputError(format("{} and {} have different instruction sets, which no adapter can join.",
                                bridge.target().name, other.name));
    }
    refuse_construction(bridge.defined);
    refuse_construction(bridge.called);
    if (!namer.keeps(bridge.defined.symbol) || bridge.defined.symbol == bridge.called.symbol) {
        Declaration renamed = bridge.defined.function;
        if (bridge.defined.symbol == bridge.called.symbol) bridge.clashing_symbol = bridge.called.symbol;
        make_plain(renamed, expected.plan);
        const std::string name = identifier_for(format("{}_{}", renamed.name, name_of(expected.plan.convention)));
        // A declaration with custom places cannot be written again, so it is shown as it was given.
        const bool is_custom = renamed.signature.custom != nullptr;
        bridge.defined = namer.name(std::move(renamed), name);
        if (is_custom) bridge.defined.function.declaration = expected.function.declaration;
    }
    check_alike(bridge.defined, bridge.called);
    namer.reserve(bridge.defined.symbol);

    const Declaration& defined = bridge.defined.function;
    // A method's own symbol is reached once the vtable has had its say.
    if (defined.signature.kind == FunctionKind::plain) bridge.dispatch = dispatch_to(existing.function);
    bridge.dispatch.this_offset = existing.function.this_offset - defined.this_offset;
    return bridge;
}

Call in_convention(const Call& call, Convention convention, const Target& target) {
    if (!call.is_lowered()) return call;
    Declaration function = call.function;
    make_plain(function, call.plan);
    function.target = target;
    function.signature.convention = convention;
    function.signature.default_convention = Convention::unspecified;
    function.signature.regparm = 0;
    function.signature.custom = nullptr;
    function.notes.clear();
    Call changed = Namer().name(function, identifier_for(function.name));
    if (changed.plan.keyword_ignored) {
        throw InputError(format("it cannot be called as {}: {}. Choose another convention.", name_of(convention),
                                reason_of(changed.plan.convention_rule)));
    }
    return changed;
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

bool is_object(const Value& value) { return !nontrivial_member(value).empty() || value.destroyed_by != Side::nobody; }

}  // namespace convoke::listing
