#include "commands/emit/adapter.hpp"

#include <fmt/format.h>

#include "common/input_error.hpp"
#include "compare/layout.hpp"
#include "report/text.hpp"
#include "report/values.hpp"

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
        throw InputError(format("an adapter cannot know how many variadic arguments to pass on. List them with {}.",
                                setting_name(Setting::varargs)));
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

Bridge adapter_between(const Call& expected, const Call& existing, Namer& namer) {
    Bridge bridge{Role::adapter, native_call(expected), native_call(existing)};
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

}  // namespace convoke::listing
