// Plans, and the calls that they make.
#pragma once

#include <algorithm>
#include <convoke/column.hpp>
#include <convoke/values.hpp>

namespace convoke {

/// What a plan takes besides the types. Counts and places include a method's `this`.
struct CallOptions {
    convoke_convention convention = CONVOKE_DEFAULT;
    convoke_compiler compiler = CONVOKE_HOST_COMPILER;
    /// For a variadic function, how many of the parameters come before the `...`.
    std::optional<std::size_t> named_count{};
    /// GCC's regparm(N) beside CONVOKE_STDCALL.
    unsigned regparm = 0;
    /// A custom convention's registers, as in convoke_details. Parameters past the last place are on the stack.
    std::vector<const char*> places{};
    const char* result_place = nullptr;
    const char* spoiled = nullptr;
    /// A call adds this to `this`: where the base that declares the method lies in the object.
    std::ptrdiff_t this_offset = 0;
    /// Makes a method virtual: a call takes this entry of that base's vtable.
    std::optional<std::size_t> slot{};
};

/// A signature that is ready to call. Any number of threads may use it at once.
class CallPlan {
public:
    static Result<CallPlan> make(const DataType& result, const std::vector<DataType>& params,
                                 const CallOptions& options = {}) {
        return make_as(CONVOKE_FUNCTION, result, params, options);
    }

    /// These three put `this`, a pointer, before `params`.
    static Result<CallPlan> method(const DataType& result, std::vector<DataType> params,
                                   const CallOptions& options = {}) {
        return make_as(CONVOKE_METHOD, result, with_this(std::move(params)), options);
    }
    static Result<CallPlan> constructor(std::vector<DataType> params, const CallOptions& options = {}) {
        return make_as(CONVOKE_CONSTRUCTS, CONVOKE_VOID, with_this(std::move(params)), options);
    }
    static Result<CallPlan> destructor(const CallOptions& options = {}) {
        return make_as(CONVOKE_DESTRUCTS, CONVOKE_VOID, with_this({}), options);
    }

    /// Deduced from a function type such as `double(double, int)`, or from the type of a pointer to a function or to
    /// a method. What `options` set wins over what is deduced.
    template <typename F, typename Prototype = detail::PrototypeOf<F>>
    static Result<CallPlan> of(CallOptions options = {}) {
        static_assert(!std::is_void_v<Prototype>, "this is no function with a fixed list of parameters: use make");
        // An ordinary method stays one under another compiler's rules.
        constexpr bool is_ordinary_method =
            Prototype::role == CONVOKE_METHOD &&
            Prototype::convention == detail::PrototypeOf<void (CallOptions::*)()>::convention;
        if (options.convention == CONVOKE_DEFAULT && !is_ordinary_method) {
            options.convention = Prototype::convention;
            options.regparm = Prototype::regparm;
        }
        if (options.compiler == CONVOKE_HOST_COMPILER) options.compiler = detail::this_compiler;
        return make_as(Prototype::role, Prototype::result(), Prototype::params(), options);
    }

    /// Deduced from `&Class::method`, with its slot and its offset.
    template <typename F, typename Class, typename = detail::PrototypeOf<F Class::*>>
    static Result<CallPlan> of(F Class::* method) {
        const MethodPlace place = place_of(method);
        return of<F Class::*>({.this_offset = place.this_offset, .slot = place.slot});
    }

    /// Takes over a plan from the C API.
    CallPlan(convoke_plan* plan, std::size_t count) noexcept : plan_(plan), count_(count) {}

    /// `args` points to each argument's value.
    void invoke(CodeAddress function, void* result, void* const* args) const {
        convoke_call(get(), function.get(), result, args);
    }

    /// The same with values, which must have the plan's types: `plan.call<double>(pow, 2.0, 10.0)`.
    template <typename R = void, typename... Args>
        requires(detail::is_copied_as_bytes<Args> && ...)
    R call(CodeAddress function, Args... args) const {  // NOLINT(performance-unnecessary-value-param)
        return detail::call_through<R>(invoker(function), args...);
    }
    /// By reference, which a bit-field cannot go, so that an object is copied only once.
    template <typename R = void, typename... Args>
        requires(!detail::is_copied_as_bytes<Args> || ...)
    R call(CodeAddress function, Args&&... args) const {
        return detail::call_through<R>(invoker(function), detail::as_argument(std::forward<Args>(args))...);
    }

    /// For a plan with a slot.
    template <typename R = void, typename... Args>
    R call_virtual(const void* object, Args&&... args) const {
        return call<R>(nullptr, object, std::forward<Args>(args)...);
    }

    /// Calls the function once for each row, until a column ends. `args` has one for each parameter. Returns the
    /// number of rows; 0 if no column ends, or if `args` does not fit the plan.
    template <std::size_t count>
    std::size_t call_batch(CodeAddress function, const Column& results, const Column (&args)[count]) const {
        std::size_t rows = results.rows;
        convoke_column columns[count];
        for (std::size_t index = 0; index < count; ++index) {
            columns[index] = args[index].values;
            rows = (std::min)(rows, args[index].rows);
        }
        if (rows == Column::endless || count != count_) return 0;
        convoke_call_batch(get(), function.get(), rows, &results.values, columns);
        return rows;
    }
    /// For a function that returns nothing.
    template <std::size_t count>
    std::size_t call_batch(CodeAddress function, const Column (&args)[count]) const {
        return call_batch(function, Column(nullptr, 0, Column::endless), args);
    }

    /// See convoke_plan_compile.
    [[nodiscard]] convoke_status compile() const noexcept { return convoke_plan_compile(get()); }
    /// With a method's `this`.
    [[nodiscard]] std::size_t parameter_count() const noexcept { return count_; }
    /// For the C API.
    [[nodiscard]] const convoke_plan* get() const noexcept { return plan_.get(); }

private:
    struct Invoker {
        const CallPlan& plan;
        CodeAddress function;
        void operator()(void* result, void* const* args) const { plan.invoke(function, result, args); }
    };
    [[nodiscard]] Invoker invoker(CodeAddress function) const { return {*this, function}; }

    static std::vector<DataType> with_this(std::vector<DataType> params) {
        params.insert(params.begin(), CONVOKE_POINTER);
        return params;
    }

    static Result<CallPlan> make_as(convoke_role role, const DataType& result, const std::vector<DataType>& params,
                                    const CallOptions& options) {
        if (result.status() != CONVOKE_OK) return result.status();
        std::vector<const convoke_type*> handles;
        if (const convoke_status status = DataType::collect(params, handles)) return status;
        std::vector<const char*> places = options.places;
        if (places.size() > params.size()) return CONVOKE_BAD_PLACE;
        if (!places.empty()) places.resize(params.size());

        const convoke_signature signature{.convention = options.convention,
                                          .compiler = options.compiler,
                                          .result = result.get(),
                                          .params = handles.data(),
                                          .count = handles.size(),
                                          .is_variadic = options.named_count.has_value(),
                                          .named_count = options.named_count.value_or(0)};
        const convoke_details details{.role = role,
                                      .this_offset = options.this_offset,
                                      .is_virtual = options.slot.has_value(),
                                      .slot = options.slot.value_or(0),
                                      .regparm = options.regparm,
                                      .places = places.empty() ? nullptr : places.data(),
                                      .result_place = options.result_place,
                                      .spoiled = options.spoiled};
        convoke_plan* plan = nullptr;
        if (const convoke_status status = convoke_plan_with(&signature, &details, &plan)) return status;
        return CallPlan(plan, params.size());
    }

    std::unique_ptr<convoke_plan, detail::Free<convoke_plan_free>> plan_;
    std::size_t count_;
};

namespace detail {

/// Returns `use(plan)`. Each type has one plan, which all its users warm up together. A failure is not kept.
template <typename F, typename Prototype = typename PrototypeOf<F>::Relay>
class SharedPlan {
public:
    template <typename Use>
    static auto with(Use use) -> decltype(use(std::declval<const CallPlan&>())) {
        if (const Result<CallPlan>& plan = kept()) return use(*plan);
        const Result<CallPlan> plan = CallPlan::of<F, Prototype>();
        if (!plan) return plan.status();
        return use(*plan);
    }

private:
    static const Result<CallPlan>& kept() {
        static const Result<CallPlan> plan = CallPlan::of<F, Prototype>();
        return plan;
    }
};

}  // namespace detail
}  // namespace convoke
