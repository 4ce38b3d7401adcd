#include "harness/engines/form.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/places.hpp"
#include "lower/conventions.hpp"
#include "lower/cxx.hpp"
#include "lower/lower.hpp"
#include "lower/register_names.hpp"

namespace convoke::harness {
namespace {

struct Storage {
    std::vector<const Type*> params{};
    std::vector<Value> values{};
    std::vector<CustomPlace> places{};
    CustomPlaces custom{};
};

std::optional<Form> lowered(Form form, const std::shared_ptr<Storage>& storage, const Subject& subject) {
    storage->values.assign(form.signature.params.size(), {});
    form.sending.params = storage->values;
    if (lower(form.signature, form.target, form.sending)) return std::nullopt;
    // One C++ ABI's constructors return `this`, and another's nothing.
    if (form.sending.result.type->size != subject.result.type->size) return std::nullopt;
    form.receiving = form.sending;
    form.storage = storage;
    return form;
}

/// Hands out each register of a target at most once, in random order.
class Supply {
public:
    Supply(const Target& host, RegisterSet usable, std::minstd_rand& random) : host_(host), random_(random) {
        for (std::uint8_t number = 0; number < 32; ++number) {
            if ((usable.integer >> number & 1) != 0) integers_.push_back(number);
            if ((usable.vector >> number & 1) != 0) vectors_.push_back(number);
        }
    }

    /// No place when the value fits none that is left.
    CustomPlace place(const Type& type) {
        const std::uint32_t word = host_.pointer_size();
        const bool is_float = type.kind == Kind::floating || type.kind == Kind::vector;
        const bool fits_vector = type.size == 4 || type.size == 8 || (type.size == 16 && vector_width(16) == 16);
        if (fits_vector && !vectors_.empty() && random_() % 10 < (is_float ? 8U : 1U)) {
            const std::uint8_t width = vector_width(type.size);
            const std::uint8_t number = take(vectors_);
            // On Arm 32 a float takes either half of a `d` register.
            return {{Bank::vector, static_cast<std::uint8_t>(width == 4 ? 2 * number + random_() % 2 : number), width}};
        }
        if (type.size == 0 || type.size > std::min<std::size_t>(integers_.size(), 2) * word) return {};
        const auto integer = [&] { return Register{Bank::integer, take(integers_), static_cast<std::uint8_t>(word)}; };
        return {integer(), type.size > word ? integer() : Register{}};
    }

private:
    [[nodiscard]] std::uint8_t vector_width(std::uint32_t size) const {
        if (host_.architecture == Architecture::arm32) return size == 4 ? 4 : 8;
        return host_.architecture == Architecture::riscv64 ? 8 : 16;
    }

    std::uint8_t take(std::vector<std::uint8_t>& numbers) {
        std::swap(numbers[random_() % numbers.size()], numbers.back());
        const std::uint8_t number = numbers.back();
        numbers.pop_back();
        return number;
    }

    const Target& host_;
    std::minstd_rand& random_;
    std::vector<std::uint8_t> integers_, vectors_;
};

/// The places that the runtime takes, less the one register that the probe needs on Arm 32.
RegisterSet usable_on(const Target& host) {
    switch (host.architecture) {
    case Architecture::x86_32: return {0xef, 0xff};
    case Architecture::x86_64: return {0xffcf, 0xffff};
    case Architecture::arm32: return {0xfff, host.float_abi == FloatAbi::hard ? 0xffffU : 0};
    case Architecture::arm64: return {0x3ffcffff, ~0U};
    case Architecture::riscv64: return {0xffffff20, ~0U};
    }
    return {};
}

/// A callback needs these to be scratch, and free of arguments.
RegisterSet needed_by_callbacks(const Target& host) {
    return {host.architecture == Architecture::x86_64 ? 1U << x86::r10 | 1U << x86::r11 : 0};
}

/// On Arm 32 the probe has d0 to d15.
RegisterSet probed(const ConventionFacts& facts, const Target& host) {
    const std::uint32_t vectors = host.architecture == Architecture::arm32 ? 0xffff : ~0U;
    return {facts.preserved.integer | facts.scratch.integer, (facts.preserved.vector | facts.scratch.vector) & vectors};
}

RegisterSet without(RegisterSet set, RegisterSet part) {
    return {set.integer & ~part.integer, set.vector & ~part.vector};
}

}  // namespace

std::string Dialect::name() const { return fmt::format("{} {}", name_of(target.compiler), name_of(convention)); }

bool executes(const Target& host, Convention convention) {
    // Soft-float firmware cannot ask whether there is a floating-point unit.
    const bool lacks_vfp = host.system == System::bare_metal && host.float_abi == FloatAbi::soft;
    return convention != Convention::clrcall && (convention != Convention::aapcs_vfp || !lacks_vfp);
}

std::vector<Dialect> dialects_on(const Target& host) {
    std::vector<Target> compilers{host, host.with(Compiler::clang)};
    if (host.architecture == Architecture::x86_64) compilers.push_back(*find_target("x86_64-windows-msvc"));
    if (host.architecture == Architecture::x86_32) compilers.push_back(*find_target("i686-windows-msvc"));
    std::vector<Dialect> dialects;
    for (const Target& target : compilers) {
        for (const Convention convention : conventions_of(target)) {
            if (executes(host, convention)) dialects.push_back({target, convention});
        }
    }
    return dialects;
}

Form own_form(const Subject& subject) {
    const Call& call = subject.call;
    return {"its own convention", call.function.signature, call.function.target, call.plan, call.plan};
}

std::optional<Form> form_in(const Dialect& dialect, const Subject& subject, std::uint32_t bound) {
    // G++ overlooks that some copy constructors are deleted, and another C++ ABI cannot go by its view.
    const auto is_overlooked = [](const Type& type) {
        const ClassTraits& traits = type.traits;
        return traits.is_cxx && !traits.has_trivial_copy && !traits.nontrivial_copy && !traits.no_copy;
    };
    if (dialect.target.cxx_abi != subject.call.function.target.cxx_abi && contains(subject.call, is_overlooked)) {
        return std::nullopt;
    }
    // Nor can Clang's attribute, where G++ sees a move constructor that the class does not get.
    const auto seems_movable = [](const Type& type) {
        return type.traits.trivial_abi && type.traits.no_move && type.traits.nontrivial_move;
    };
    if (dialect.target.compiler != Compiler::gcc && contains(subject.call, seems_movable)) return std::nullopt;
    const Signature& own = subject.call.function.signature;
    const auto storage = std::make_shared<Storage>();
    for (std::size_t index = 0; index < own.params.size(); ++index) {
        if ((bound >> index & 1) == 0) storage->params.push_back(own.params[index]);
    }
    Signature signature = own;
    signature.params = storage->params;
    signature.convention = dialect.convention;
    signature.regparm = 0;
    if ((bound & 1) != 0) signature.kind = FunctionKind::plain;
    // What passes on a fixed list of arguments need not be variadic itself.
    signature.is_variadic = own.is_variadic && bound == 0;
    if (!signature.is_variadic) signature.named_count = static_cast<std::uint32_t>(signature.params.size());
    auto form = lowered({.name = dialect.name(), .signature = signature, .target = dialect.target, .bound = bound},
                        storage, subject);
    return form && !form->sending.keyword_ignored ? form : std::nullopt;
}

std::optional<Form> custom_form(const Target& host, const Subject& subject, std::minstd_rand& random) {
    const auto storage = std::make_shared<Storage>();
    Form form{.signature = subject.call.function.signature, .target = host};
    const bool is_purged = is_x86(host) && !form.signature.is_variadic && random() % 2 == 0;
    form.signature.convention = is_purged ? Convention::userpurge : Convention::usercall;
    form.signature.regparm = 0;
    form.signature.kind = FunctionKind::plain;
    form.signature.custom = &storage->custom;

    Plan plain;
    const Type nothing;
    if (lower({.result = &nothing}, host, plain)) return std::nullopt;
    const RegisterSet usable = usable_on(host);
    form.has_callbacks = needed_by_callbacks(host) == RegisterSet{} || random() % 4 != 0;
    const RegisterSet reserved = form.has_callbacks ? needed_by_callbacks(host) : RegisterSet{};
    // A draw is refused when it takes the register of a hidden result pointer, for one.
    for (int attempt = 0; attempt < 8; ++attempt) {
        Supply arguments(host, without(usable, reserved), random);
        storage->places.clear();
        for (const Type* type : form.signature.params) {
            const Type address = scalar_type(Kind::pointer, host.pointer_size(), host.pointer_size());
            const Type& passed = is_trivial_for_calls(*type, host) ? *type : address;
            storage->places.push_back(random() % 4 != 0 ? arguments.place(passed) : CustomPlace{});
        }
        storage->custom = {.params = storage->places};
        if (random() % 3 != 0 && is_trivial_for_calls(*form.signature.result, host)) {
            storage->custom.result = Supply(host, usable, random).place(*form.signature.result);
        }
        if (random() % 2 == 0) {
            const auto some = [&](std::uint32_t set) {
                return set & static_cast<std::uint32_t>(random() ^ random() << 16);
            };
            storage->custom.spoiled = RegisterSet{some(usable.integer) | reserved.integer, some(usable.vector)};
        }
        if (std::optional<Form> made = lowered(form, storage, subject)) {
            made->sending.facts.preserved = without(probed(plain.facts, host), made->sending.facts.scratch);
            made->receiving.facts.scratch = without(probed(plain.facts, host), made->receiving.facts.preserved);
            return made;
        }
    }
    return std::nullopt;
}

}  // namespace convoke::harness
