#include "harness/engines/orders.hpp"

#include <convoke/convoke.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>

#include "harness/places.hpp"
#include "harness/trial.hpp"
#include "lower/register_names.hpp"

namespace convoke::harness {
namespace {

convoke_kind kind_of(const Type& type, const Target& target) {
    switch (type.format) {
    case FloatFormat::binary16: return CONVOKE_F16;
    case FloatFormat::binary32: return CONVOKE_F32;
    case FloatFormat::binary64: return CONVOKE_F64;
    case FloatFormat::binary128: return is_x86(target) ? CONVOKE_F128 : CONVOKE_LONG_DOUBLE;
    case FloatFormat::x87: return CONVOKE_LONG_DOUBLE;
    default: break;
    }
    switch (type.kind) {
    case Kind::void_type: return CONVOKE_VOID;
    case Kind::boolean: return CONVOKE_BOOL;
    case Kind::pointer: return CONVOKE_POINTER;
    default:
        return static_cast<convoke_kind>((type.kind == Kind::signed_integer ? CONVOKE_I8 : CONVOKE_U8) +
                                         2 * std::countr_zero(type.size));
    }
}

convoke_field_kind kind_of(const Field& field) {
    if (field.is_bit_field) return field.is_padding ? CONVOKE_FIELD_UNNAMED_BITS : CONVOKE_FIELD_BITS;
    if (field.is_base || field.no_unique_address)
        return field.is_base ? CONVOKE_FIELD_BASE : CONVOKE_FIELD_NO_UNIQUE_ADDRESS;
    return field.type->is_flexible ? CONVOKE_FIELD_FLEXIBLE : CONVOKE_FIELD_PLAIN;
}

/// Microsoft's ABI has a few types that are smaller than their alignment. The API takes those with less.
std::uint32_t stated_align(const Type& type) { return 1U << std::countr_zero(type.size | type.align); }

/// Whether the record is its fields and nothing else, each aligned as its type is or not at all.
bool follows_from_fields(const Type& type, bool is_packed) {
    std::uint32_t size = 0;
    std::uint32_t align = 1;
    for (const Field& field : type.fields) {
        const std::uint32_t wanted = is_packed ? 1 : stated_align(*field.type);
        const std::uint32_t offset = type.kind == Kind::union_type ? 0 : align_up(size, wanted);
        if (kind_of(field) != CONVOKE_FIELD_PLAIN || field.align != wanted || field.offset() != offset) return false;
        size = std::max(size, offset + field.type->size);
        align = std::max(align, wanted);
    }
    return type.align == align && type.size == align_up(size, align);
}

/// Leaves the layout to the API wherever it can work one out.
TypeForm form_of(const Type& type) {
    switch (type.kind) {
    case Kind::array: return form_array;
    case Kind::vector: return form_vector;
    case Kind::complex: return form_complex;
    default: break;
    }
    if (!type.is_record()) return form_scalar;
    if (type.required_align != 0) return form_aligned;
    if (follows_from_fields(type, false)) return form_natural;
    if (type.kind == Kind::struct_type && follows_from_fields(type, true)) return form_packed;
    const auto is_usual = [](const Field& field) { return field.align == stated_align(*field.type); };
    // The API takes an alignment that no field explains for an `alignas`.
    const bool is_explained = type.align == 1 || std::ranges::count(type.fields, type.align, &Field::align) != 0;
    return is_explained && std::ranges::all_of(type.fields, is_usual) ? form_explicit : form_aligned;
}

std::uint32_t trait_bits(const ClassTraits& traits) {
    const auto bit = [](bool has, convoke_trait trait) { return has ? static_cast<std::uint32_t>(trait) : 0; };
    return bit(traits.nontrivial_copy, CONVOKE_COPY_CONSTRUCTOR) |
           bit(traits.nontrivial_move, CONVOKE_MOVE_CONSTRUCTOR) |
           bit(traits.nontrivial_destructor, CONVOKE_DESTRUCTOR) | bit(traits.no_copy, CONVOKE_NO_COPY) |
           bit(traits.no_move && !traits.nontrivial_move, CONVOKE_NO_MOVE) |
           bit(traits.user_constructor, CONVOKE_CONSTRUCTOR) | bit(traits.nontrivial_assignment, CONVOKE_ASSIGNMENT) |
           bit(traits.non_public_fields, CONVOKE_PRIVATE_FIELDS) | bit(traits.has_bases, CONVOKE_BASES) |
           bit(traits.polymorphic, CONVOKE_VIRTUAL_METHODS) | bit(traits.trivial_abi, CONVOKE_TRIVIAL_ABI) |
           bit(traits.declares_align, CONVOKE_ALIGNAS) |
           bit(traits.nontrivial_default_constructor, CONVOKE_DEFAULT_CONSTRUCTOR) |
           bit(traits.member_pointer, CONVOKE_MEMBER_POINTER);
}

TypeOrder class_order(const Type& type, std::uint32_t members) {
    TypeOrder order{};
    order.form = form_class;
    order.part = members;
    order.size = type.size;
    order.align = stated_align(type);
    order.traits = trait_bits(type.traits);
    return order;
}

std::string spell(CustomPlace place, const Target& target) {
    const auto name = [&](Register reg) { return std::string(name_of(reg, target.architecture).view()); };
    return !place.low ? "" : place.high ? name(place.high) + ":" + name(place.low) : name(place.low);
}

std::string spell(RegisterSet set, const Target& target) {
    const auto word = static_cast<std::uint8_t>(target.pointer_size());
    const bool has_doubles = target.architecture == Architecture::arm32 || target.architecture == Architecture::riscv64;
    const std::uint8_t vector_width = has_doubles ? 8 : 16;
    std::vector<std::string> names;
    for (std::uint8_t number = 0; number < 32; ++number) {
        if ((set.integer >> number & 1) != 0) names.push_back(spell({{Bank::integer, number, word}}, target));
        if ((set.vector >> number & 1) != 0) names.push_back(spell({{Bank::vector, number, vector_width}}, target));
    }
    return fmt::format("{}", fmt::join(names, ", "));
}

void fill(std::span<char> room, const std::string& text) { text.copy(room.data(), room.size() - 1); }

Scene::SceneValue scene_value(const Datum& datum, const Value& value) {
    const Widening widening = !datum.is_narrow()                         ? widening_none
                              : datum.type->kind == Kind::signed_integer ? widening_sign
                                                                         : widening_zero;
    // What comes by address, or is built in place, is as aligned as its sender made it.
    return {datum.offset, datum.type->size, value.mode == Mode::direct ? stated_align(*datum.type) : 1, widening, 0};
}

}  // namespace

bool has_lifetime(const Type& type) {
    const ClassTraits& traits = type.traits;
    return traits.nontrivial_copy || traits.nontrivial_move || traits.nontrivial_destructor || traits.no_copy;
}

Describer::Describer(const Subject& subject, Script& script) : subject_(subject), script_(script) {
    const Signature& signature = subject.call.function.signature;
    if (signature.params.size() > max_params) throw std::runtime_error("the engine has no room for the parameters");
    result_ = describe(*signature.result);
    for (const Type* type : signature.params) {
        if (!has_lifetime(*type)) {
            params_.push_back(describe(*type));
            continue;
        }
        TypeOrder order = class_order(*type, members(*type));
        order.has_lifetime = 1;
        order.param = static_cast<std::uint32_t>(params_.size());
        order.destructors = destructor_count(subject, params_.size());
        params_.push_back(make(order));
    }
}

std::uint32_t Describer::make(const TypeOrder& order) {
    if (count_ == max_types) throw std::runtime_error("the engine has no room for the types");
    const bool has_fields = order.form >= form_natural && order.form <= form_aligned;
    write_struct(script_, ENGINE_ORDER, order,
                 offsetof(TypeOrder, fields) + (has_fields ? order.count * sizeof order.fields[0] : 0));
    give(script_, order_type);
    return count_++;
}

/// The type as C would have it.
std::uint32_t Describer::members(const Type& type) {
    TypeOrder order{};
    order.form = form_of(type);
    order.size = type.size;
    order.align = stated_align(type);
    order.required_align = type.required_align;
    order.is_union = type.kind == Kind::union_type ? 1 : 0;
    if (type.element != nullptr) {
        order.part = describe(*type.element);
        order.count = type.count;
    } else if (!type.is_record()) {
        order.part = kind_of(type, subject_.call.function.target);
    }
    if (type.fields.size() > max_fields) throw std::runtime_error("the engine has no room for the fields");
    for (const Field& field : type.fields) {
        // Microsoft puts an empty virtual base past the end.
        if (field.is_base && field.offset() >= type.size) continue;
        order.fields[order.count++] = {describe(field.type->is_flexible ? *field.type->element : *field.type),
                                       field.offset(),
                                       kind_of(field),
                                       static_cast<std::uint32_t>(field.bit_offset % 8),
                                       field.bit_width,
                                       field.align};
    }
    return make(order);
}

std::uint32_t Describer::describe(const Type& type) {
    if (const auto known = numbers_.find(&type); known != numbers_.end()) return known->second;
    std::uint32_t number = members(type);
    if (type.traits.is_cxx || type.traits.member_pointer) number = make(class_order(type, number));
    return numbers_[&type] = number;
}

void Describer::plan(const Form& form, PlanOrder order) {
    static_assert(CONVOKE_USERPURGE == static_cast<int>(Convention::userpurge) &&
                  CONVOKE_DESTRUCTS == static_cast<int>(FunctionKind::destructor) &&
                  CONVOKE_MSVC == CONVOKE_GCC + static_cast<int>(Compiler::msvc));
    const Signature& signature = form.signature;
    order.convention = static_cast<std::uint32_t>(signature.convention);
    order.compiler = CONVOKE_GCC + static_cast<std::uint32_t>(form.target.compiler);
    order.regparm = signature.regparm;
    order.role = static_cast<std::uint32_t>(signature.kind);
    order.is_variadic = signature.is_variadic ? 1 : 0;
    order.named_count = signature.named_count;
    order.result = result_;
    for (std::size_t index = 0; index < params_.size(); ++index) {
        if ((form.bound >> index & 1) == 0) order.params[order.count++] = params_[index];
    }
    if (const CustomPlaces* custom = signature.custom) {
        order.is_custom = 1;
        order.has_spoiled = custom->spoiled ? 1 : 0;
        fill(order.result_place, spell(custom->result, form.target));
        fill(order.spoiled, spell(custom->spoiled.value_or(RegisterSet{}), form.target));
        for (std::size_t index = 0; index < order.count; ++index) {
            fill(order.places[index], spell(custom->params[index], form.target));
        }
    }
    write_struct(script_, ENGINE_ORDER, order);
    give(script_, order_plan);
}

Scene scene_of(const Subject& subject, const Plan& plan) {
    Scene scene{};
    scene.rows = 1;
    scene.source = SHARED_GIVEN;
    scene.source_size = static_cast<std::uint32_t>(subject.given.size());
    // The `this` that some constructors return is none of the engine's business.
    scene.result = subject.source.result ? scene_value(subject.result, plan.result) : Scene::SceneValue{0, 0, 1, 0, 0};
    for (const Datum& datum : subject.params) {
        scene.params[scene.count] = scene_value(datum, plan.params[scene.count]);
        ++scene.count;
    }
    return scene;
}

std::string describe_places(const Form& form) {
    const CustomPlaces& custom = *form.signature.custom;
    const auto at = [&](CustomPlace place) { return place.low ? "@<" + spell(place, form.target) + ">" : "_"; };
    std::vector<std::string> params;
    for (const CustomPlace place : custom.params) params.push_back(at(place));
    return fmt::format("__{}{} {}({})", name_of(form.signature.convention),
                       custom.spoiled ? " __spoils<" + spell(*custom.spoiled, form.target) + ">" : "",
                       at(custom.result), fmt::join(params, ", "));
}

}  // namespace convoke::harness
