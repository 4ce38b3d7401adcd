#include "harness/declarations.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace convoke::harness {
namespace {

std::string attributes(bool is_packed, unsigned align) {
    return std::string(is_packed ? " __attribute__((packed))" : "") +
           (align != 0 ? fmt::format(" __attribute__((aligned({})))", align) : "");
}

/// Each constructor takes the bytes of its source, so that an object's value survives any copies.
std::string declare_specials(const Shape& shape, const std::string& name) {
    std::string text;
    const auto add = [&](Special special, const std::string& head, std::string_view body) {
        if (special == Special::implicit) return;
        const auto ending = special == Special::user ? body : special == Special::deleted ? "= delete;" : "= default;";
        text += fmt::format(" {} {}", head, ending);
    };
    const Specials& specials = shape.specials;
    const bool is_built = construction_of(shape) == Construction::built;
    const bool hides_default = is_built || specials.has_constructor_template || specials.copy != Special::implicit ||
                               specials.move != Special::implicit;
    const bool needs_default = hides_default && specials.constructor == Special::implicit;
    // Microsoft's ABI may put an empty base past the end of its class.
    const std::string take_bytes = fmt::format("{{ if (!__is_empty({})) memcpy(this, &o, sizeof o); }}", name);
    add(needs_default ? Special::defaulted : specials.constructor, name + "()", "{}");
    add(specials.copy, fmt::format("{0}(const {0} &o)", name), take_bytes);
    add(specials.move, fmt::format("{0}({0} &&o)", name), take_bytes);
    if (is_built) add(Special::user, fmt::format("{0}(const {0} &o, int)", name), take_bytes);
    add(specials.assignment, fmt::format("{0} &operator=(const {0} &)", name), "{ return *this; }");
    add(specials.destructor, fmt::format("~{}()", name), "{ destroyed(); }");
    if (specials.has_constructor_template)
        add(Special::user, fmt::format("template <class U> {}(U &&o)", name), take_bytes);
    if (specials.has_method) text += " void method();";
    if (specials.has_virtual_method) text += " virtual void v() {}";
    return text;
}

/// Whether the class has a copy constructor that is not deleted.
bool is_copyable(const Shape& shape) {
    if (!shape.is_record() || shape.specials.copy == Special::user) return true;
    const bool is_suppressed = shape.specials.copy == Special::implicit && shape.specials.move != Special::implicit;
    return shape.specials.copy != Special::deleted && !is_suppressed &&
           std::ranges::all_of(shape.members, [](const Member& member) { return is_copyable(*member.shape); });
}

/// Whether it can be built from an rvalue, by moving or by copying.
bool is_movable(const Shape& shape) {
    const Specials& specials = shape.specials;
    if (!shape.is_record() || specials.move == Special::user) return true;
    if (specials.move == Special::deleted) return false;
    const bool has_move = specials.move == Special::defaulted ||
                          (specials.copy == Special::implicit && specials.assignment == Special::implicit &&
                           specials.destructor == Special::implicit);
    return (has_move && std::ranges::all_of(shape.members, [](const Member& m) { return is_movable(*m.shape); })) ||
           is_copyable(shape);
}

}  // namespace

Construction construction_of(const Shape& shape) {
    return is_copyable(shape) ? Construction::copied : is_movable(shape) ? Construction::moved : Construction::built;
}

std::string Declarations::spell(const ShapePtr& shape) {
    if (!shape) return "void";
    if (shape->form == Shape::Form::reference) {
        // Through a typedef, or a convention's keyword could attach itself to what is referred to.
        const std::string referent = spell(shape->members.front().shape);
        std::string name = "ref_" + referent;
        std::ranges::replace(name, ' ', '_');
        return spell(scalar(name, fmt::format("typedef {} &{};", referent, name)));
    }
    if (shape->is_record()) {
        const auto known = record_names_.find(shape.get());
        return known != record_names_.end() ? known->second : define_record(shape);
    }
    if (!shape->definition.empty() && defined_scalars_.insert(shape->definition).second) {
        definitions_ += shape->definition + "\n";
    }
    return shape->spelling;
}

std::string Declarations::declare_member(const Member& member, std::size_t index) {
    // On 32-bit Windows this pointer to member has 12 bytes and 8-byte alignment, and so forms no array.
    const bool forms_no_array = (member.count || member.is_flexible) && member.shape->spelling == "Virtual";
    std::string text =
        (member.no_unique_address ? "[[no_unique_address]] " : "") + (forms_no_array ? "int" : spell(member.shape));
    if (member.is_const) text += " const";
    if (!member.is_unnamed) text += fmt::format(" m{}", index);
    if (member.count) text += fmt::format("[{}]", *member.count);
    if (member.is_flexible) text += "[]";
    if (member.bits) text += fmt::format(" : {}", *member.bits);
    text += attributes(member.is_packed, member.align) + ";";
    return member.is_private ? fmt::format("private: {} public:", text) : text;
}

std::string Declarations::define_record(const ShapePtr& shape) {
    std::vector<std::string> bases;
    std::string body;
    for (std::size_t index = 0; index < shape->members.size(); ++index) {
        const Member& member = shape->members[index];
        if (member.role == Member::Role::field) {
            body += " " + declare_member(member, index);
        } else {
            bases.push_back((member.role == Member::Role::virtual_base ? "virtual " : "") + spell(member.shape));
        }
    }
    const std::string name = fmt::format("T{}", records_.size());
    if (shape->pack != 0) definitions_ += fmt::format("#pragma pack({})\n", shape->pack);
    definitions_ += fmt::format(
        "typedef {}{}{} {}{}{} {{{}{} }} {};\n", shape->form == Shape::Form::union_type ? "union" : "struct",
        shape->specials.trivial_abi ? " __attribute__((trivial_abi))" : "", attributes(shape->is_packed, shape->align),
        name, bases.empty() ? "" : " : ", fmt::join(bases, ", "), body, declare_specials(*shape, name), name);
    if (shape->pack != 0) definitions_ += "#pragma pack()\n";
    records_.push_back(shape);
    return record_names_[shape.get()] = name;
}

std::string Declarations::prototype(const Case& what, const std::string& name, const std::string& scope) {
    std::vector<std::string> params;
    for (std::size_t index = 0; index < what.named(); ++index) {
        params.push_back(fmt::format("{} a{}", spell(what.params[index]), index));
    }
    if (what.named_count) params.emplace_back("...");
    const std::string list = params.empty() ? "(void)" : fmt::format("({})", fmt::join(params, ", "));
    if (what.kind == FunctionKind::constructor) return scope + name + list;
    if (what.kind == FunctionKind::destructor) return scope + "~" + name + list;
    const std::string& keyword = what.keyword.empty() ? keyword_ : what.keyword;
    return fmt::format("{} {}{}{}{}", spell(what.result), keyword, keyword.empty() ? "" : " ",
                       what.kind == FunctionKind::method ? scope + "m" : name, list);
}

std::string Declarations::declare(const Case& what, const std::string& name) {
    const std::string function = prototype(what, name, "") + ";";
    return (what.kind == FunctionKind::plain ? function : fmt::format("struct {} {{ {} }};", name, function)) + "\n";
}

std::string Declarations::head(const Case& what, const std::string& name) { return prototype(what, name, name + "::"); }

}  // namespace convoke::harness
