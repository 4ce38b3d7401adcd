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
#ifdef _WIN64
        const auto is_doubtful = [&](const DataType& type) {
            return detail::may_hide_a_bit_field(type, options.convention);
        };
        if (is_doubtful(Prototype::result()) || std::ranges::any_of(Prototype::params(), is_doubtful))
            return CONVOKE_BAD_LAYOUT;
#endif
        Result<CallPlan> plan = make_as(Prototype::role, Prototype::result(), Prototype::params(), options);
        if (plan) plan->contract_.declare(static_cast<typename Prototype::Plain*>(nullptr), options.this_offset != 0);
        return plan;
    }

    /// Deduced from `&Class::method`, with its slot and its offset.
    template <typename F, typename Class, typename = detail::PrototypeOf<F Class::*>>
    static Result<CallPlan> of(F Class::* method) {
        const MethodPlace place = place_of(method);
        return of<F Class::*>({.this_offset = place.this_offset, .slot = place.slot});
    }

    /// Takes over a plan from the C API, which has these types. `params` include a method's `this`.
    CallPlan(convoke_plan* plan, const DataType& result, const std::vector<DataType>& params)
        : plan_(plan), contract_(result, params) {}
    /// Without its types, the plan refuses typed calls.
    CallPlan(convoke_plan* plan, std::size_t count) noexcept : plan_(plan), contract_(count) {}

    /// `args` points to each argument's value.
    void invoke(CodeAddress function, void* result, void* const* args) const {
        convoke_call(get(), function.get(), result, args);
    }

    /// The same with values: `plan.call<double>(pow, 2, 10)`. They and the result are converted as C++ would, and
    /// without `R` the result is dropped. What does not fit fails as Result::value does, and is named.
    template <typename R = void, typename... Args>
        requires(detail::is_copied_as_bytes<Args> && ...)
    R call(CodeAddress function, Args... args) const {  // NOLINT(performance-unnecessary-value-param)
        return detail::call_within<R>(contract_, invoker(function), args...);
    }
    /// By reference, which a bit-field cannot go, so that an object is copied only once.
    template <typename R = void, typename... Args>
        requires(!detail::is_copied_as_bytes<Args> || ...)
    R call(CodeAddress function, Args&&... args) const {
        return detail::call_within<R>(contract_, invoker(function), detail::as_argument(std::forward<Args>(args))...);
    }

    /// For a plan with a slot.
    template <typename R = void, typename... Args>
    R call_virtual(const void* object, Args&&... args) const {
        return call<R>(nullptr, object, std::forward<Args>(args)...);
    }
    template <typename R = void, typename Class, typename... Args>
        requires std::is_class_v<Class>
    R call_virtual(const Class* object, Args&&... args) const {
        return call<R>(nullptr, const_cast<Class*>(object), std::forward<Args>(args)...);
    }

    /// Whether `call` takes the types of `F`, such as `double(int, int)`; for a program that cannot catch its failure.
    template <typename F>
    [[nodiscard]] bool accepts() const {
        constexpr detail::Forms forms = detail::forms_of(static_cast<typename detail::PrototypeOf<F>::Plain*>(nullptr));
        detail::Fit fits[forms.size()];
        detail::Message why;
        return contract_.check(forms, fits, why);
    }

    /// Calls the function once for each row, until a column ends. `args` has one for each parameter. Returns the
    /// number of rows, which is 0 if no column ends. It converts and fails as `call` does.
    template <std::size_t count>
    std::size_t call_batch(CodeAddress function, const Column& results, const Column (&args)[count]) const {
        std::size_t rows = results.rows;
        convoke_column columns[count + 1] = {results.values};
        const detail::Form* forms[count + 1] = {results.form};
        for (std::size_t index = 0; index < count; ++index) {
            columns[index + 1] = args[index].values;
            forms[index + 1] = args[index].form;
            rows = (std::min)(rows, args[index].rows);
        }
        if (rows == Column::endless) return 0;
        if (!results.is_const && contract_.has_numbers(forms))
            return convoke_call_batch(get(), function.get(), rows, columns, columns + 1), rows;
        detail::Fit fits[count + 1];
        void* cells[count];
        call_rows(function, rows, results, columns, forms, fits, cells);
        return rows;
    }
    /// The same, dropping any results.
    template <std::size_t count>
    std::size_t call_batch(CodeAddress function, const Column (&args)[count]) const {
        Column nowhere(nullptr, 0, Column::endless);
        nowhere.form = &detail::form<void>;
        return call_batch(function, nowhere, args);
    }

    /// See convoke_plan_compile.
    [[nodiscard]] convoke_status compile() const noexcept { return convoke_plan_compile(get()); }
    /// With a method's `this`.
    [[nodiscard]] std::size_t parameter_count() const noexcept { return contract_.count(); }
    /// For the C API.
    [[nodiscard]] const convoke_plan* get() const noexcept { return plan_.get(); }
    /// For the other headers.
    [[nodiscard]] const detail::Contract& contract() const noexcept { return contract_; }

private:
    struct Invoker {
        const CallPlan& plan;
        CodeAddress function;
        bool operator()(void* result, void* const* args) const { return plan.invoke(function, result, args), true; }
    };
    [[nodiscard]] Invoker invoker(CodeAddress function) const { return {*this, function}; }

    /// The result comes first in `columns` and in `forms`. `cells` has room for the arguments.
    void call_rows(CodeAddress function, std::size_t rows, const Column& results, const convoke_column* columns,
                   detail::Forms forms, detail::Fit* fits, void** cells) const {
        if (detail::Message why; !contract_.check(forms, fits, why)) detail::fail(CONVOKE_WRONG_VALUE, why);
        const bool has_result = contract_.terms()[0].outline.size != 0;
        if (has_result && (results.is_const || (forms[0] != nullptr && forms[0]->is_array)))
            detail::fail(CONVOKE_WRONG_VALUE, "The column of results cannot be written. Give one that is not const.");
        if (results.replace == nullptr && contract_.needs_nothing(forms, fits, 0))
            return convoke_call_batch(get(), function.get(), rows, columns, columns + 1);

        void* room = nullptr;
        if (results.replace != nullptr) {
            const std::size_t align = forms[0]->outline.align;
            auto* start = static_cast<std::byte*>(__builtin_alloca(forms[0]->outline.size + align));
            room = start + (-reinterpret_cast<std::uintptr_t>(start) & (align - 1));
        }
        for (std::size_t row = 0; row < rows; ++row) {
            const auto cell = [&](const convoke_column& column) -> void* {
                return static_cast<std::byte*>(column.data) + static_cast<std::ptrdiff_t>(row) * column.stride;
            };
            std::transform(columns + 1, columns + forms.size(), cells, cell);
            contract_.convert_and_call(forms, fits, invoker(function), room != nullptr ? room : cell(columns[0]),
                                       cells);
            if (room != nullptr) results.replace(cell(columns[0]), room);
        }
    }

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
        return CallPlan(plan, result, params);
    }

    std::unique_ptr<convoke_plan, detail::Free<convoke_plan_free>> plan_;
    detail::Contract contract_;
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
