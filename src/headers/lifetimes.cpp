#include "headers/lifetimes.hpp"

#include <fmt/format.h>

#include <convoke/lifetime.hpp>
#include <cstring>

#include "common/input_error.hpp"

namespace convoke::headers {
namespace {

using Way = SpecialMember::Way;

bool has_special_members(const Type& type) { return without_arrays(type).origin->special_members != nullptr; }

/// Null when the compiler writes the member.
void* find_member(const SpecialMember& member, std::string_view what, const Type& type, const SharedLibrary& library) {
    if (member.way == Way::trivial || member.way == Way::memberwise) return nullptr;
    if (member.way == Way::impossible) throw InputError(fmt::format("'{}' has no {}", type.origin->spelling, what));
    if (void* function = library.find(member.symbol)) return function;
    throw InputError(fmt::format("{} does not export the {} of '{}', which is likely inline", library.name(), what,
                                 type.origin->spelling));
}

}  // namespace

void Lifetimes::Part::copy(std::byte* to, std::byte* from) const {
    if (given.copy != nullptr) return given.copy(to + offset, from + offset, given.user);
    if (exported_copy != nullptr) return exported_copy(to + offset, from + offset);
    std::size_t done = 0;
    try {
        for (; done < parts.size(); ++done) parts[done].copy(to, from);
    } catch (...) {
        while (done > 0) parts[--done].destroy(to);
        throw;
    }
}

void Lifetimes::Part::destroy(std::byte* object) const {
    if (given.destroy != nullptr) return given.destroy(object + offset, given.user);
    if (exported_destroy != nullptr) return exported_destroy(object + offset);
    for (std::size_t index = parts.size(); index > 0; --index) parts[index - 1].destroy(object);
}

Lifetimes::Part Lifetimes::resolve(const Type& type, std::uint32_t offset, Needs needs) const {
    Part part{.offset = offset, .size = type.size};
    if (type.kind == Kind::array) {
        for (std::uint32_t index = 0; index < type.count; ++index)
            part.parts.push_back(resolve(*type.element, offset + index * type.element->size, needs));
        return part;
    }
    if (const auto found = defined_.find(type.origin->spelling); found != defined_.end() || is_string(type)) {
        part.given = found != defined_.end() ? found->second : lifetime_of<std::string>();
        return part;
    }

    const SpecialMembers& members = *type.origin->special_members;
    if (needs.copy) {
        part.exported_copy =
            reinterpret_cast<void (*)(void*, void*)>(find_member(members.copy, "copy constructor", type, library_));
    }
    if (needs.destroy) {
        part.exported_destroy =
            reinterpret_cast<void (*)(void*)>(find_member(members.destroy, "destructor", type, library_));
    }
    // Parts that are copied one by one are also destroyed so, if a later one throws.
    needs.copy = needs.copy && members.copy.way == Way::memberwise;
    needs.destroy = needs.copy || (needs.destroy && members.destroy.way == Way::memberwise);
    for (const Field& field : type.fields) {
        if (needs.destroy && has_special_members(*field.type))
            part.parts.push_back(resolve(*field.type, offset + field.offset(), needs));
    }
    return part;
}

convoke_lifetime Lifetimes::keep(Part whole) {
    return {.copy =
                [](void* to, void* from, void* user) {
                    const auto& part = *static_cast<const Part*>(user);
                    std::memcpy(to, from, part.size);
                    part.copy(static_cast<std::byte*>(to), static_cast<std::byte*>(from));
                },
            .destroy = [](void* object,
                          void* user) { static_cast<const Part*>(user)->destroy(static_cast<std::byte*>(object)); },
            .user = &kept_.emplace_back(std::move(whole))};
}

convoke_lifetime Lifetimes::of_argument(const Type& type) {
    if (!has_special_members(type)) return {};
    try {
        return keep(resolve(type, 0, {.copy = true, .destroy = true}));
    } catch (const InputError& cause) {
        throw InputError(
            fmt::format("'{}' cannot be passed by value, because {}. Call a function that takes it by reference.",
                        type.origin->spelling, cause.what()));
    }
}

convoke_lifetime Lifetimes::of_result(const Type& type) {
    if (!type.traits.nontrivial_destructor || !has_special_members(type)) return {};
    try {
        const convoke_lifetime lifetime = keep(resolve(type, 0, {.copy = false, .destroy = true}));
        return {nullptr, lifetime.destroy, lifetime.user};
    } catch (const InputError&) {
        return {};
    }
}

}  // namespace convoke::headers
