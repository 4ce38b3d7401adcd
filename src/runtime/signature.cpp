// The C API's descriptions of functions, checked and put in the model's terms.

#include "lower/conventions.hpp"
#include "lower/custom.hpp"
#include "lower/register_names.hpp"
#include "lower/va_list.hpp"
#include "runtime/prepare.hpp"
#include "runtime/scratch.hpp"
#include "runtime/type.hpp"

namespace convoke {
namespace {

static_assert(CONVOKE_REGISTER == static_cast<int>(Convention::x86_register) &&
                  CONVOKE_SYSV64 == static_cast<int>(Convention::sysv64) &&
                  CONVOKE_USERPURGE == static_cast<int>(Convention::userpurge) &&
                  CONVOKE_DESTRUCTS == static_cast<int>(FunctionKind::destructor),
              "the API's numbers are the model's");

/// Where Microsoft's compiler builds for the host's processor, if it does.
constexpr std::optional<Target> microsoft_target = []() -> std::optional<Target> {
    for (const Target& target : targets) {
        if (target.architecture == host_target.architecture && target.compiler == Compiler::msvc) return target;
    }
    return std::nullopt;
}();

bool has(const Target& target, Convention convention) {
    return convention == Convention::unspecified || is_custom(convention) ||
           std::ranges::count(conventions_of(target), convention) != 0;
}

/// A compiler would ignore a convention that it lacks, but whoever asks for one at run time means it.
std::optional<Target> target_for(convoke_compiler compiler, convoke_convention given) {
    if (static_cast<unsigned>(given) >= convention_names.size() || static_cast<unsigned>(compiler) > CONVOKE_MSVC)
        return std::nullopt;
    const auto convention = static_cast<Convention>(given);
    std::optional<Target> target = compiler == CONVOKE_CLANG ? host_target.with(Compiler::clang) : host_target;
    // With no compiler named, a convention is that of the compiler that has it.
    if (compiler == CONVOKE_MSVC || (compiler == CONVOKE_HOST_COMPILER && !has(host_target, convention))) {
        const Target clangs = host_target.with(Compiler::clang);
        target = compiler != CONVOKE_MSVC && has(clangs, convention) ? clangs : microsoft_target;
    }
    return target && has(*target, convention) ? target : std::nullopt;
}

convoke_status read_params(const convoke_signature& given, std::size_t named_count, std::span<const Type*> params) {
    for (std::size_t i = 0; i < params.size(); ++i) {
        if (given.params[i] == nullptr) return CONVOKE_NULL_ARGUMENT;
        const Type& type = given.params[i]->type;
        if (type.kind == Kind::void_type || type.kind == Kind::array) return CONVOKE_BAD_TYPE;
        if (i >= named_count && !is_promoted(type)) return CONVOKE_BAD_VARIADIC;
        params[i] = &type;
    }
    return CONVOKE_OK;
}

convoke_status read_method(const convoke_details& details, Signature& signature, Dispatch& dispatch) {
    if (details.role == CONVOKE_FUNCTION)
        return details.this_offset == 0 && details.is_virtual == 0 ? CONVOKE_OK : CONVOKE_BAD_METHOD;
    constexpr auto farthest = static_cast<std::ptrdiff_t>(limits::bytes);
    const bool has_this = signature.named_count != 0 && signature.params[0]->kind == Kind::pointer;
    if (static_cast<unsigned>(details.role) > CONVOKE_DESTRUCTS || !has_this || details.this_offset > farthest ||
        details.this_offset < -farthest || details.slot > limits::bytes / sizeof(void*)) {
        return CONVOKE_BAD_METHOD;
    }
    signature.kind = static_cast<FunctionKind>(details.role);
    dispatch.this_offset = static_cast<std::int32_t>(details.this_offset);
    if (details.is_virtual != 0) dispatch.slot = static_cast<std::uint32_t>(details.slot);
    return CONVOKE_OK;
}

/// Completes a checked signature, and makes its plan.
using Finish = convoke_status(Signature signature, const Target& target, const convoke_details& details,
                              Preparation& preparation, convoke_plan** out);

convoke_status finish_plainly(Signature signature, const Target& target, const convoke_details& /*details*/,
                              Preparation& preparation, convoke_plan** out) {
    return is_custom(signature.convention) ? CONVOKE_BAD_PLACE : prepare(signature, target, out, preparation);
}

/// Apart from the other, so that firmware without custom conventions links neither their lowering nor their parser.
convoke_status finish_with_places(Signature signature, const Target& target, const convoke_details& details,
                                  Preparation& preparation, convoke_plan** out) {
    const bool has_places = details.places != nullptr || details.result_place != nullptr || details.spoiled != nullptr;
    if (!has_places && !is_custom(signature.convention)) return prepare(signature, target, out, preparation);
    const Scratch<CustomPlace> places(details.places != nullptr ? signature.params.size() : 0);
    if (!places) return CONVOKE_OUT_OF_MEMORY;
    bool is_known = true;
    const auto read = [&](const char* text) {
        const auto place = text != nullptr ? parse_place(text, target.architecture) : CustomPlace{};
        is_known = is_known && place;
        return place.value_or(CustomPlace{});
    };
    std::transform(details.places, details.places + places.items().size(), places.items().begin(), read);
    CustomPlaces custom{places.items(), read(details.result_place)};
    if (details.spoiled != nullptr) custom.spoiled = parse_registers(details.spoiled, target.architecture);
    if (!is_known || (details.spoiled != nullptr && !custom.spoiled)) return CONVOKE_BAD_PLACE;
    signature.custom = &custom;
    preparation.lower = lower_here;
    return prepare(signature, target, out, preparation);
}

convoke_status new_plan(const convoke_signature* given, const convoke_details& details, Finish* finish,
                        convoke_plan** out) {
    if (out == nullptr) return CONVOKE_NULL_ARGUMENT;
    *out = nullptr;
    if (given == nullptr || given->result == nullptr || (given->params == nullptr && given->count != 0))
        return CONVOKE_NULL_ARGUMENT;
    if (given->count > limits::parameters) return CONVOKE_LIMIT_EXCEEDED;
    if (given->result->type.kind == Kind::array) return CONVOKE_BAD_TYPE;
    const std::size_t named_count = given->is_variadic != 0 ? given->named_count : given->count;
    if (named_count > given->count) return CONVOKE_BAD_VARIADIC;
    const std::optional<Target> target = target_for(given->compiler, given->convention);
    if (!target || details.regparm > (has(*target, Convention::x86_regparm3) ? 3U : 0U))
        return CONVOKE_UNSUPPORTED_CONVENTION;

    const Scratch<const Type*> params(given->count);
    if (!params) return CONVOKE_OUT_OF_MEMORY;
    if (const convoke_status status = read_params(*given, named_count, params.items())) return status;
    const bool has_classes = std::ranges::any_of(params.items(), [](const Type* type) { return type->traits.is_cxx; });
    const Scratch<convoke_lifetime> lifetimes(has_classes ? given->count : 0);
    if (!lifetimes) return CONVOKE_OUT_OF_MEMORY;
    for (std::size_t i = 0; i < lifetimes.items().size(); ++i) lifetimes.items()[i] = given->params[i]->lifetime;

    Signature signature{.result = &given->result->type,
                        .params = params.items(),
                        .named_count = static_cast<std::uint32_t>(named_count),
                        .is_variadic = given->is_variadic != 0,
                        .convention = static_cast<Convention>(given->convention),
                        .regparm = static_cast<std::uint8_t>(details.regparm)};
    Preparation preparation{.lifetimes = lifetimes.items(), .lower = lower_on<host_target.architecture>};
    if (const convoke_status status = read_method(details, signature, preparation.dispatch)) return status;
    return finish(signature, *target, details, preparation, out);
}

}  // namespace
}  // namespace convoke

convoke_status convoke_plan_with(const convoke_signature* signature, const convoke_details* details,
                                 convoke_plan** out) {
    return convoke::new_plan(signature, details != nullptr ? *details : convoke_details{}, convoke::finish_with_places,
                             out);
}

convoke_status convoke_plan_from(const convoke_signature* signature, convoke_plan** out) {
    return convoke::new_plan(signature, {}, convoke::finish_plainly, out);
}

convoke_status convoke_plan_new(convoke_convention convention, const convoke_type* result,
                                const convoke_type* const* params, size_t count, convoke_plan** out) {
    const convoke_signature signature{convention, CONVOKE_HOST_COMPILER, result, params, count, 0, count};
    return convoke_plan_from(&signature, out);
}

convoke_status convoke_variadic_plan_new(convoke_convention convention, const convoke_type* result,
                                         const convoke_type* const* params, size_t named_count, size_t count,
                                         convoke_plan** out) {
    const convoke_signature signature{convention, CONVOKE_HOST_COMPILER, result, params, count, 1, named_count};
    return convoke_plan_from(&signature, out);
}
