// Holds a caller's C++ types against a plan's, and converts values between them.
#pragma once

#include <algorithm>
#include <convoke/form.hpp>
#include <convoke/result.hpp>
#include <cstring>
#include <vector>

namespace convoke::detail {

/// How a value gets from one type to another.
enum class Fit : std::uint8_t { refused, same_bytes, converted };

/// Scalars of one such kind have the same bytes for the same value.
constexpr unsigned without_sign(unsigned kind) {
    return kind >= CONVOKE_I8 && kind <= CONVOKE_U128 ? kind & ~1U : kind;
}
static_assert(without_sign(CONVOKE_U8) == CONVOKE_I8);

inline constexpr convoke_kind word_kind = kind_of<std::intptr_t>();

/// Whether two types are laid out alike, as far as both are known.
inline bool is_laid_out_alike(const convoke_outline& left, const convoke_outline& right) {
    const auto storage = [](unsigned kind) {
        return without_sign(kind == CONVOKE_POINTER ? unsigned{word_kind}
                            : kind == CONVOKE_BOOL  ? unsigned{CONVOKE_I8}
                                                    : kind);
    };
    const convoke_outline& shorter = left.count < right.count ? left : right;
    if (left.size != right.size || (left.count != right.count && shorter.has_more == 0)) return false;
    return std::equal(left.scalars, left.scalars + shorter.count, right.scalars,
                      [&](unsigned one, unsigned other) { return storage(one) == storage(other); });
}

inline const BaseClass* find_base(const Form& derived, const Form& base) {
    for (const BaseClass& one : derived.bases) {
        if (one.upcast != nullptr && is_same_type(one.form->identity, base.identity)) return &one;
    }
    return nullptr;
}

/// As C++, but that `void*` goes both ways, and that a byte's sign or `const` may differ.
inline Fit pointer_fit(const Form& from, const Form& to, bool is_outermost = true) {
    if (from.pointee == nullptr || to.pointee == nullptr) return Fit::same_bytes;
    const Form& given = *from.pointee;
    const Form& wanted = *to.pointee;
    if (without_sign(given.outline.kind) == CONVOKE_I8 && without_sign(wanted.outline.kind) == CONVOKE_I8)
        return Fit::same_bytes;
    if (given.outline.kind != wanted.outline.kind || (from.pointee_is_const && !to.pointee_is_const))
        return Fit::refused;
    if (given.outline.kind != CONVOKE_VOID) return pointer_fit(given, wanted, false);
    if (is_same_type(given.identity, wanted.identity)) return Fit::same_bytes;
    if (!is_outermost || !wanted.is_class) return Fit::refused;
    return find_base(given, wanted) != nullptr ? Fit::converted : Fit::refused;
}

/// A plan's parameter or result.
struct Term {
    explicit Term(const convoke_type* type) { convoke_type_outline(type, &outline); }

    convoke_outline outline;
    /// Only in a deduced plan.
    const Form* declared = nullptr;
    bool is_reference = false;

    [[nodiscard]] const Identity* identity() const {
        return declared != nullptr ? declared->identity : identity_in(outline.lifetime);
    }

    /// Whether a value of that C++ type is one of this type, for either that is no scalar.
    [[nodiscard]] bool is(const Form& form) const {
        if (identity() != nullptr) return is_same_type(identity(), form.identity) && outline.size == form.outline.size;
        if (form.identity == nullptr || outline.size != form.outline.size) return false;
        // A class that is known only at run time needs another to stand for it.
        if (outline.is_plain == 0 || form.outline.is_plain == 0) return outline.is_plain == 0;
        const convoke_outline seen = form.described != nullptr ? Term(form.described().get()).outline : form.outline;
        return without_sign(seen.kind) == without_sign(outline.kind) && is_laid_out_alike(seen, outline);
    }

    [[nodiscard]] Fit fit(const Form& form, bool is_result) const {
        const convoke_kind from = is_result ? outline.kind : form.outline.kind;
        const convoke_kind to = is_result ? form.outline.kind : outline.kind;
        if (from == CONVOKE_VOID || to == CONVOKE_VOID) return is(form) ? Fit::same_bytes : Fit::refused;
        if (from == CONVOKE_POINTER && to == CONVOKE_POINTER) {
            const Fit found = declared == nullptr ? Fit::same_bytes
                              : is_result         ? pointer_fit(*declared, form)
                                                  : pointer_fit(form, *declared);
            return found == Fit::same_bytes && form.is_array ? Fit::converted : found;
        }
        if (without_sign(from) == without_sign(to)) return Fit::same_bytes;
        // NULL has the type of an integer.
        if (to == CONVOKE_POINTER)
            return from == word_kind && !is_result && !is_reference ? Fit::converted : Fit::refused;
        return from != CONVOKE_POINTER || (to == CONVOKE_BOOL && !is_reference) ? Fit::converted : Fit::refused;
    }

    /// For a fit that is `converted`. False when this value has none of the other type.
    bool convert(const Form& form, bool is_result, void* value, void* place) const {
        const convoke_kind from = is_result ? outline.kind : form.outline.kind;
        const convoke_kind to = is_result ? form.outline.kind : outline.kind;
        void* pointer = value;
        if (form.is_array) value = static_cast<void*>(&pointer);
        if (to != CONVOKE_POINTER) return convoke_convert(from, value, to, place) == CONVOKE_OK;
        if (!form.is_array) std::memcpy(static_cast<void*>(&pointer), value, sizeof pointer);
        if (declared != nullptr && declared->pointee != nullptr && form.pointee != nullptr) {
            const BaseClass* base =
                is_result ? find_base(*declared->pointee, *form.pointee) : find_base(*form.pointee, *declared->pointee);
            if (base != nullptr) pointer = base->upcast(pointer);
        }
        std::memcpy(place, static_cast<void*>(&pointer), sizeof pointer);
        return from == CONVOKE_POINTER || pointer == nullptr;
    }

    /// Whether an adapter or a callback may hand the bytes of one on as the other.
    [[nodiscard]] bool passes_as(const convoke_outline& other, const Form* form, const Identity* other_identity) const {
        if (outline.is_plain == 0 && identity() != nullptr && other.is_plain == 0 && other_identity != nullptr)
            return is_same_type(identity(), other_identity);
        if (declared != nullptr && form != nullptr && declared->pointee != nullptr && form->pointee != nullptr) {
            const convoke_outline& left = declared->pointee->outline;
            const convoke_outline& right = form->pointee->outline;
            if (left.kind != CONVOKE_VOID && right.kind != CONVOKE_VOID && !is_laid_out_alike(left, right))
                return false;
        }
        const bool is_scalar = outline.kind != CONVOKE_VOID || other.kind != CONVOKE_VOID;
        return is_laid_out_alike(outline, other) && (!is_scalar || (outline.is_plain != 0 && other.is_plain != 0));
    }
};

inline void name_type(Message& message, const convoke_outline& outline, const Form* form, const Identity* identity) {
    constexpr std::string_view kinds[] = {"void",     "bool",     "int8_t",  "uint8_t",    "int16_t",     "uint16_t",
                                          "int32_t",  "uint32_t", "int64_t", "uint64_t",   "__int128_t",  "__uint128_t",
                                          "_Float16", "float",    "double",  "__float128", "long double", "a pointer"};
    if (form != nullptr && form->pointee != nullptr) {
        message << (form->pointee_is_const ? "a pointer to const " : "a pointer to ");
        name_type(message, form->pointee->outline, form->pointee, form->pointee->identity);
    } else if (identity != nullptr) {
        message << identity->name();
    } else if (outline.kind != CONVOKE_VOID || outline.size == 0) {
        message << kinds[outline.kind];
    } else {
        message << (outline.is_plain != 0 ? "an object of " : "a class with its own copying or destructor, of ")
                << outline.size << " bytes";
        for (std::size_t index = 0; index < outline.count && index < 6; ++index)
            message << (index == 0 ? " that starts with " : ", ") << kinds[outline.scalars[index]];
    }
}

inline Message& operator<<(Message& message, const Form& form) {
    name_type(message, form.outline, &form, form.identity);
    return message;
}

inline Message& operator<<(Message& message, const Term& term) {
    name_type(message, term.outline, term.declared, term.identity());
    return message;
}

/// Position 0 is the result. `is_value` when the type would do, but this value does not.
inline void explain(std::size_t position, const Term& term, const Form& form, bool is_value, Message& why) {
    if (position == 0) {
        why << "The plan's result is " << term << (is_value ? ", and its value does not fit " : ", not ") << form
            << ". Ask for the plan's type.";
    } else {
        why << "The plan's argument " << position << " is " << term
            << (is_value ? ", which cannot hold the value of this " : ", not ") << form
            << (term.is_reference ? ". For a reference, give a pointer." : ". Give a value of the plan's type.");
    }
}

/// Room for any scalar.
struct alignas(16) Scalar {
    std::byte bytes[16];
};

/// Where a call leaves a small result that nobody wants.
struct alignas(8) Dropped {
    std::byte bytes[16];
};

/// The kinds of a few scalars, five bits for each, so that no two lists share a number. It is odd, as no address of
/// `forms` is; 0 stands for every other list.
template <typename... Types>
constexpr std::uintptr_t scalars_key() {
    constexpr bool are_scalars = ((std::is_void_v<Types> || form<Types>.outline.kind != CONVOKE_VOID) && ...);
    if (!are_scalars || sizeof...(Types) * 5 >= sizeof(std::uintptr_t) * 8) return 0;
    std::uintptr_t key = 0;
    ((key = key << 5 | (without_sign(form<Types>.outline.kind) + 1)), ...);
    return key << 1 | 1;
}

/// The C++ types of one call.
struct Offered {
    Forms forms;
    std::uintptr_t scalars_key;
};

template <typename... Types>
inline constexpr Offered offered{forms<Types...>, scalars_key<std::remove_cv_t<Types>...>()};

/// A plan's types. Position 0 is the result, and so an argument's position is its number in messages.
class Contract {
public:
    /// Only of a count: every typed call is refused.
    explicit Contract(std::size_t count) : count_(count) {}
    Contract(const DataType& result, const std::vector<DataType>& params) : count_(params.size()) {
        terms_.reserve(count_ + 1);
        terms_.emplace_back(result.get());
        for (const DataType& type : params) terms_.emplace_back(type.get());
    }

    /// Adds what only C++ types say. With an offset, `this` is of some class that holds the declared one.
    template <typename R, typename... Params>
    void declare(R (* /*function*/)(Params...), bool offsets_this) {
        constexpr bool are_references[] = {std::is_reference_v<R>, std::is_reference_v<Params>...};
        for (std::size_t position = 0; position < terms_.size(); ++position) {
            if (position == 1 && offsets_this) continue;
            terms_[position].declared = forms<R, Params...>[position];
            terms_[position].is_reference = are_references[position];
            knows_pointees_ = knows_pointees_ || terms_[position].declared->pointee != nullptr;
        }
    }

    [[nodiscard]] std::size_t count() const noexcept { return count_; }
    /// Empty when the types are unknown.
    [[nodiscard]] std::span<const Term> terms() const noexcept { return terms_; }

    /// Whether these types have been found to need no conversion.
    template <typename R, typename... Args>
    [[nodiscard]] bool is_exact() const noexcept {
        constexpr std::uintptr_t key = offered<R, Args...>.scalars_key;
        constexpr bool has_pointers = ((form<std::remove_cv_t<R>>.outline.kind == CONVOKE_POINTER) || ... ||
                                       (form<std::remove_cv_t<Args>>.outline.kind == CONVOKE_POINTER));
        const std::uintptr_t seen = __atomic_load_n(&exact_[std::is_void_v<R>], __ATOMIC_RELAXED);
        if constexpr (key != 0 && !has_pointers) return seen == key;
        return __builtin_expect(seen == reinterpret_cast<std::uintptr_t>(&offered<R, Args...>), 1) ||
               (key != 0 && seen == key);
    }

    /// A quick way to see that a batch of numbers needs no conversion.
    [[nodiscard]] bool has_numbers(Forms forms) const noexcept {
        const auto is_same = [](const Form* form, const Term& term) {
            return form != nullptr && form->identity == nullptr && form->outline.kind != CONVOKE_POINTER &&
                   form->outline.kind == term.outline.kind && form->outline.size == term.outline.size;
        };
        return std::equal(forms.begin(), forms.end(), terms_.begin(), terms_.end(), is_same);
    }

    /// Finds each position's fit, or says what is wrong. A null form is taken on trust, and a void result is dropped.
    bool check(Forms forms, Fit* fits, Message& why) const {
        if (terms_.empty()) {
            why << "This plan came from the C API without its types. Give them to CallPlan's constructor, or use "
                   "invoke.";
            return false;
        }
        if (forms.size() != terms_.size()) {
            why << "The count of arguments must be " << count_ << ", not " << forms.size() - 1
                << ". A method's object counts, and so does each variadic argument that the plan has.";
            return false;
        }
        for (std::size_t position = 0; position < forms.size(); ++position) {
            const bool is_free = forms[position] == nullptr || (position == 0 && is_dropped(forms));
            fits[position] = is_free ? Fit::same_bytes : terms_[position].fit(*forms[position], position == 0);
            if (fits[position] != Fit::refused) continue;
            explain(position, terms_[position], *forms[position], false, why);
            return false;
        }
        return true;
    }

    /// The call whose types `is_exact` does not know. `invoke(result, args)` says whether the result is sound.
    template <typename Invoke>
    [[gnu::noinline, gnu::cold]] void call(const Offered& types, Invoke invoke, void* result, void* const* args) const {
        auto* fits = static_cast<Fit*>(__builtin_alloca(types.forms.size()));
        if (Message why; !check(types.forms, fits, why)) fail(CONVOKE_WRONG_VALUE, why);
        if (needs_nothing(types.forms, fits, sizeof(Dropped))) {
            // Pointers of several types may share a key, unless the plan knows what they lead to.
            std::uintptr_t& slot = exact_[is_dropped(types.forms)];
            const bool is_second = __atomic_load_n(&slot, __ATOMIC_RELAXED) != 0;
            const bool by_kinds =
                types.scalars_key != 0 && (!has_pointers(types.forms) || (is_second && !knows_pointees_));
            __atomic_store_n(&slot, by_kinds ? types.scalars_key : reinterpret_cast<std::uintptr_t>(&types),
                             __ATOMIC_RELAXED);
        }
        convert_and_call(types.forms, fits, invoke, result, args);
    }

    /// Whether the values can be used where they are. A dropped result has `spare` bytes.
    [[nodiscard]] bool needs_nothing(Forms forms, const Fit* fits, std::size_t spare) const {
        const convoke_outline& made = terms_[0].outline;
        const bool has_room = is_dropped(forms)
                                  ? made.size <= spare && made.align <= alignof(Dropped) && made.is_plain != 0
                                  : forms[0] == nullptr || made.align <= forms[0]->outline.align;
        return has_room && std::find(fits, fits + forms.size(), Fit::converted) == fits + forms.size();
    }

    template <typename Invoke>
    void convert_and_call(Forms forms, const Fit* fits, Invoke invoke, void* result, void* const* args) const {
        // A copy, because the callee may free the plan.
        const Term returned = terms_[0];
        const convoke_outline& made = returned.outline;
        const std::size_t align = (std::max)(made.align, alignof(Scalar));
        auto* room = static_cast<std::byte*>(
            __builtin_alloca(align + count_ * (sizeof(Scalar) + sizeof(void*)) + made.size + alignof(Scalar)));
        room += -reinterpret_cast<std::uintptr_t>(room) & (align - 1);
        auto* scalars = reinterpret_cast<Scalar*>(room + ((made.size + alignof(Scalar) - 1) & -alignof(Scalar)));
        auto* values = reinterpret_cast<void**>(scalars + count_);
        for (std::size_t index = 0; index < count_; ++index) {
            values[index] = fits[index + 1] == Fit::converted ? scalars + index : args[index];
            if (fits[index + 1] == Fit::converted)
                convert(index + 1, terms_[index + 1], *forms[index + 1], args[index], values[index]);
        }

        const bool drops = is_dropped(forms);
        if (!drops && fits[0] == Fit::same_bytes && (forms[0] == nullptr || made.is_plain == 0)) {
            invoke(result, values);
        } else if (const bool is_sound = invoke(room, values); drops) {
            if (is_sound && made.lifetime.destroy != nullptr) made.lifetime.destroy(room, made.lifetime.user);
        } else if (fits[0] == Fit::same_bytes) {
            std::memcpy(result, room, made.size);
        } else if (is_sound) {
            convert(0, returned, *forms[0], room, result);
        } else {
            std::memset(result, 0, forms[0]->outline.size);
        }
    }

    /// Whether a pointer of that function type may be called as this plan says. `is_open` for one with a `...`.
    bool describes(Forms forms, bool is_open, Message& why) const {
        if (is_open ? forms.size() > count_ + 1 : forms.size() != count_ + 1) {
            why << "The pointer's type has " << forms.size() - 1 << " parameters, and its plan has " << count_ << ".";
            return false;
        }
        for (std::size_t position = 0; position < forms.size() && !terms_.empty(); ++position) {
            const Form& form = *forms[position];
            const convoke_outline seen =
                form.described != nullptr ? Term(form.described().get()).outline : form.outline;
            if (terms_[position].passes_as(seen, &form, form.identity)) continue;
            differ(position, why) << form << " in the pointer's type, and " << terms_[position] << " in its plan.";
            return false;
        }
        return true;
    }

    static Message& differ(std::size_t position, Message& why) {
        return position == 0 ? why << "The result is " : why << "The type of argument " << position << " is ";
    }

private:
    static bool is_dropped(Forms forms) {
        return forms[0] != nullptr && forms[0]->outline.size == 0 && forms[0]->identity == nullptr;
    }

    static bool has_pointers(Forms forms) {
        return std::any_of(forms.begin(), forms.end(),
                           [](const Form* form) { return form->outline.kind == CONVOKE_POINTER; });
    }

    static void convert(std::size_t position, const Term& term, const Form& form, void* value, void* place) {
        if (term.convert(form, position == 0, value, place)) return;
        Message why;
        explain(position, term, form, true, why);
        fail(CONVOKE_WRONG_VALUE, why);
    }

    /// The key of the last exact call that kept its result, and of the last that did not.
    mutable std::uintptr_t exact_[2] = {};
    std::vector<Term> terms_;
    std::size_t count_;
    bool knows_pointees_ = false;
};

}  // namespace convoke::detail
