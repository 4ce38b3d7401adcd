// What no type trait tells about how a type travels, found out by calling a function that the compiler has built.
#pragma once

#include <bit>
#include <convoke/type.hpp>
#include <cstdint>
#include <type_traits>

namespace convoke::detail {

#if defined(_MSC_VER)
inline constexpr convoke_compiler this_compiler = CONVOKE_MSVC;
#elif defined(__clang__)
inline constexpr convoke_compiler this_compiler = CONVOKE_CLANG;
#else
inline constexpr convoke_compiler this_compiler = CONVOKE_GCC;
#endif

#if defined(__arm__) || defined(__aarch64__)
inline constexpr bool is_arm = true;
#else
inline constexpr bool is_arm = false;
#endif
#if defined(__i386__) && defined(__clang__) && !defined(_MSC_VER)
inline constexpr bool is_clang_on_x86_32 = true;
#else
inline constexpr bool is_clang_on_x86_32 = false;
#endif

// The processor's convention that looks deepest into a type. In each the caller pops. After a sysv_abi function that
// takes a struct, MinGW's GCC realigns the stack in all that it compiles, or crashes.
#if defined(__x86_64__) && (!defined(_WIN64) || defined(__clang__))
#define CONVOKE_SEARCHING __attribute__((sysv_abi, no_sanitize_address))
inline constexpr convoke_convention searching_convention = CONVOKE_SYSV64;
#elif defined(__i386__)
#define CONVOKE_SEARCHING __attribute__((regparm(3), no_sanitize_address))
inline constexpr convoke_convention searching_convention = CONVOKE_REGPARM3;
#else
#define CONVOKE_SEARCHING __attribute__((no_sanitize_address))
inline constexpr convoke_convention searching_convention = CONVOKE_DEFAULT;
#endif

using Word = std::uintptr_t;

/// A function that takes some doubles, some words and the type on trial, and then one number as a word and as the
/// bits of a double. It returns that number only if the type has taken the registers and the stack that it expects.
struct Trial {
    void (*function)();
    convoke_convention convention;
    std::size_t doubles;
    std::size_t words;
};

inline Word if_same(Word word, double bits) { return std::bit_cast<std::uint64_t>(bits) == word ? word : 0; }

/// None of these reads its `T`, so a wrong plan does no harm.
template <typename T>
struct Witness {
    // NOLINTBEGIN(performance-unnecessary-value-param)
    CONVOKE_SEARCHING static Word in_registers(Word, T, Word word, double bits) { return if_same(word, bits); }
    CONVOKE_SEARCHING static Word on_stack(double, double, double, double, double, double, double, double, Word, Word,
                                           Word, Word, Word, Word, Word, Word, Word, T, Word word, double bits) {
        return if_same(word, bits);
    }
#ifdef __i386__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wattributes"
    __attribute__((fastcall)) static Word as_fastcall(T, Word word, double bits) { return if_same(word, bits); }
    __attribute__((thiscall)) static Word as_thiscall(T, Word word, double bits) { return if_same(word, bits); }
#pragma GCC diagnostic pop
#endif
    CONVOKE_SEARCHING static Word address_of(T object) {
        volatile Word address = 0;
        address = reinterpret_cast<Word>(__builtin_addressof(object));
        return address;
    }
    // NOLINTEND(performance-unnecessary-value-param)
};

#undef CONVOKE_SEARCHING

template <typename F>
void (*erased(F* function))() {
    return reinterpret_cast<void (*)()>(reinterpret_cast<Word>(function));
}

/// Room for a value and a little more. Each word points to it, for a callee that takes one for the value's address.
class Dummy {
public:
    Dummy(std::size_t size, std::size_t align) : words_((size + align) / sizeof(Word) + 2) {
        address_ = (reinterpret_cast<Word>(words_.data()) + align - 1) & ~(align - 1);
        words_.assign(words_.size(), address_);
    }
    [[nodiscard]] Word address() const { return address_; }

private:
    std::vector<Word> words_;
    Word address_;
};

/// A plan of a function that returns a word.
class TrialPlan {
public:
    TrialPlan(convoke_convention convention, const std::vector<const convoke_type*>& params) {
        const convoke_signature signature{
            convention, this_compiler, convoke_scalar(CONVOKE_POINTER), params.data(), params.size(), 0, 0};
        status_ = convoke_plan_from(&signature, &plan_);
    }
    TrialPlan(const TrialPlan&) = delete;
    TrialPlan& operator=(const TrialPlan&) = delete;
    ~TrialPlan() { convoke_plan_free(plan_); }

    [[nodiscard]] convoke_status status() const { return status_; }

    /// 0 if the callee pops otherwise than planned.
    Word call(void (*function)(), void* const* args) const {
        Word result = 0;
        if constexpr (is_clang_on_x86_32) {
            if (convoke_guarded_call(plan_, function, &result, args, nullptr) != CONVOKE_OK) return 0;
        } else {
            convoke_call(plan_, function, &result, args);
        }
        return result;
    }

private:
    convoke_plan* plan_ = nullptr;
    convoke_status status_;
};

/// CONVOKE_BAD_LAYOUT if the compiler does not pass its type as Convoke passes `type`.
inline convoke_status run_trial(const Trial& trial, const DataType& type) {
    if (type.status() != CONVOKE_OK) return type.status();
    const Dummy value(type.size(), type.align());
    std::uint64_t number = value.address();
    std::vector<const convoke_type*> params(trial.doubles + trial.words + 3, convoke_scalar(CONVOKE_POINTER));
    std::vector<void*> args(params.size(), &number);
    for (std::size_t index = 0; index < trial.doubles; ++index) params[index] = convoke_scalar(CONVOKE_F64);
    params.back() = convoke_scalar(CONVOKE_F64);
    params[params.size() - 3] = type.get();
    // All but the last two stay the same from call to call.
    for (std::size_t index = 0; index < args.size() - 2; ++index)
        args[index] = reinterpret_cast<void*>(value.address());

    const TrialPlan plan(trial.convention, params);
    if (plan.status() != CONVOKE_OK) return plan.status();
    // Twice, because a place that the plan leaves alone may hold one of the numbers by chance.
    for (int turn = 0; turn < 2; ++turn, ++number) {
        if (plan.call(trial.function, args.data()) != number) return CONVOKE_BAD_LAYOUT;
    }
    return CONVOKE_OK;
}

template <typename T>
convoke_status run_trials(const DataType& type) {
    convoke_status status = run_trial({erased(&Witness<T>::in_registers), searching_convention, 0, 1}, type);
    // On Arm's stack it matters whether an `alignas` stands on a member or on its struct.
    if constexpr (is_arm && alignof(T) > sizeof(Word)) {
        if (status == CONVOKE_OK) status = run_trial({erased(&Witness<T>::on_stack), CONVOKE_DEFAULT, 8, 9}, type);
    }
    // These two tell a small C struct from a class with methods.
    if constexpr (is_clang_on_x86_32 && std::is_class_v<T> && sizeof(T) <= 16) {
        if (status == CONVOKE_OK) status = run_trial({erased(&Witness<T>::as_fastcall), CONVOKE_FASTCALL, 0, 0}, type);
        if (status == CONVOKE_OK) status = run_trial({erased(&Witness<T>::as_thiscall), CONVOKE_THISCALL, 0, 0}, type);
    }
    return status;
}

/// Whether the convention had no trial, and an unnamed bit-field in the type's padding would change its registers.
inline bool may_hide_a_bit_field(const DataType& type, convoke_convention convention) {
    if (convention != CONVOKE_SYSV64 || searching_convention == CONVOKE_SYSV64 || type.status() != CONVOKE_OK)
        return false;
    convoke_outline outline;
    convoke_type_outline(type.get(), &outline);
    if (outline.has_more != 0 || outline.count == 0 || outline.size > 16) return false;
    // An eightbyte is certain if it has an integer, or if floats fill it.
    std::size_t certain[4] = {};
    for (std::size_t index = 0, end = 0; index < outline.count && end < 16; ++index) {
        const auto kind = static_cast<convoke_kind>(outline.scalars[index]);
        const std::size_t size = convoke_type_size(convoke_scalar(kind));
        if (size > 8) return false;
        end = (end + size - 1) / size * size + size;
        certain[(end - 1) / 8] += kind == CONVOKE_F16 || kind == CONVOKE_F32 || kind == CONVOKE_F64 ? size : 8;
    }
    const std::size_t first = outline.size < 8 ? outline.size : 8;
    return certain[0] < first || certain[1] < outline.size - first;
}

/// What the trials have shown of one type. Threads may race to find out the same.
class Finding {
public:
    enum Answer : int { unknown, no, yes };

    [[nodiscard]] Answer get() const { return static_cast<Answer>(__atomic_load_n(&answer_, __ATOMIC_RELAXED)); }
    void set(bool is_so) { __atomic_store_n(&answer_, is_so ? yes : no, __ATOMIC_RELAXED); }

private:
    int answer_ = unknown;
};

/// Whether a parameter of a class without a destructor is the caller's own object. Unknown if memory runs out.
template <typename T>
Finding::Answer is_passed_by_address() {
#ifdef _MSC_VER
    return __is_trivially_relocatable(T) ? Finding::no : Finding::yes;
#else
    static constinit Finding finding;
    if (finding.get() != Finding::unknown) return finding.get();
    const Dummy object(sizeof(T), alignof(T));
    Word address = object.address();
    void* const args[] = {&address};
    const TrialPlan plan(searching_convention, {convoke_scalar(CONVOKE_POINTER)});
    if (plan.status() == CONVOKE_OK) finding.set(plan.call(erased(&Witness<T>::address_of), args) == address);
    return finding.get();
#endif
}

}  // namespace convoke::detail
