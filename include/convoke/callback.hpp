// Function pointers that lead to lambdas and bound methods.
#pragma once

#include <atomic>
#include <convoke/plan.hpp>

namespace convoke {

template <typename F, typename Prototype = detail::PrototypeOf<F>>
class Callback;

namespace detail {

/// One of the C API's callbacks, and what it needs to stay alive.
class Entry {
public:
    /// `create(state, &callback)` is one of the C API's functions.
    template <typename State, typename Create>
    static Result<Entry> owning(State state, Create create) {
        Owner owner(new (std::nothrow) State(std::move(state)), [](void* held) { delete static_cast<State*>(held); });
        if (!owner) return CONVOKE_OUT_OF_MEMORY;
        Result<Entry> entry = make([&](convoke_callback** out) { return create(owner.get(), out); });
        if (entry) entry->state_ = std::move(owner);
        return entry;
    }
    template <typename Create>
    static Result<Entry> make(Create create) {
        convoke_callback* callback = nullptr;
        if (const convoke_status status = create(&callback)) return status;
        return Entry(callback);
    }

    /// For a callable that takes what `Prototype` does, and is called as `from` says.
    template <typename Prototype, typename Callable>
    static convoke_status bind(const CallPlan& from, void* callable, convoke_callback** out) {
        constexpr auto thunk = Prototype::template thunk<Callable>();
        const void* bound[Prototype::count + 1] = {};
        bound[state_comes_first ? 0 : Prototype::count] = &callable;
        using Pointer = std::remove_const_t<decltype(thunk)>;
        return SharedPlan<Pointer, PrototypeOf<Pointer>>::with([&](const CallPlan& to) {
            return convoke_adapter_new(from.get(), to.get(), CodeAddress(thunk).get(), bound, out);
        });
    }
    template <typename Prototype, typename Callable>
    static Result<Entry> binding(const CallPlan& from, Callable callable) {
        static_assert(Prototype::template fits<Callable>, "the callable must take and return what the pointer does");
        return owning(std::move(callable),
                      [&](void* state, convoke_callback** out) { return bind<Prototype, Callable>(from, state, out); });
    }

    [[nodiscard]] const convoke_callback* get() const noexcept { return callback_.get(); }
    [[nodiscard]] auto address() const noexcept { return convoke_callback_address(get()); }

private:
    using Owner = std::unique_ptr<void, void (*)(void*)>;

    explicit Entry(convoke_callback* callback) : callback_(callback) {}

    Owner state_{nullptr, nullptr};
    std::unique_ptr<convoke_callback, Free<convoke_callback_free>> callback_;
};

/// Pointers of different types, each made when it is first asked for. Threads may ask at once.
class Conversions {
public:
    Conversions() = default;
    Conversions(Conversions&& other) noexcept : first_(other.release()) {}
    Conversions& operator=(Conversions&& other) noexcept {
        const Conversions old(std::move(*this));
        first_.store(other.release(), std::memory_order_relaxed);
        return *this;
    }
    ~Conversions() {
        for (const Node* node = release(); node != nullptr;) delete std::exchange(node, node->next);
    }

    /// `create(plan, &callback)` is given the plan of `F`.
    template <typename F, typename Prototype, typename Create>
    Result<F*> find(Create create) const {
        for (const Node* node = first_.load(std::memory_order_acquire); node != nullptr; node = node->next) {
            if (node->key == &key<Prototype>) return reinterpret_cast<F*>(node->entry.address());
        }
        Result<Entry> entry = Entry::make([&](convoke_callback** out) {
            return SharedPlan<F>::with([&](const CallPlan& plan) { return create(plan, out); });
        });
        if (!entry) return entry.status();
        auto* node = new (std::nothrow) Node{&key<Prototype>, *std::move(entry)};
        if (node == nullptr) return CONVOKE_OUT_OF_MEMORY;
        while (!first_.compare_exchange_weak(node->next, node, std::memory_order_acq_rel)) continue;
        return reinterpret_cast<F*>(node->entry.address());
    }

private:
    /// Its address stands for the type.
    template <typename Prototype>
    static inline char key = 0;

    struct Node {
        const void* key;
        Entry entry;
        const Node* next = nullptr;
    };

    const Node* release() noexcept {
        const Node* first = first_.load(std::memory_order_relaxed);
        first_.store(nullptr, std::memory_order_relaxed);
        return first;
    }

    mutable std::atomic<const Node*> first_ = nullptr;
};

template <typename Object, typename Method>
struct BoundMethod {
    Method method;
    Object object;

    template <typename... Args>
    auto operator()(Args&&... args) -> std::invoke_result_t<Method, Object&, Args...> {
        return std::invoke(method, object, std::forward<Args>(args)...);
    }
};

template <typename R, typename This, typename... Params>
auto without_this(R (*)(This, Params...)) -> R (*)(Params...);

template <typename R, typename... Params>
auto named_part(R (*)(Params..., ...)) -> R (*)(Params...);

/// Whether the plan has the types of `F`. Every plan may have a pointer of the type `void()`.
template <typename F, typename Prototype = PrototypeOf<F>>
bool is_described_by(const CallPlan& plan, Message& why) {
    using Pointer = std::remove_pointer_t<F>*;
    if constexpr (requires(Pointer pointer) { detail::named_part(pointer); }) {
        return plan.contract().describes(forms_of(decltype(detail::named_part(Pointer())){}), true, why);
    } else if constexpr (!std::is_void_v<Prototype> && !std::is_same_v<Pointer, void (*)()>) {
        return plan.contract().describes(forms_of(static_cast<typename Prototype::Plain*>(nullptr)), false, why);
    } else {
        return true;
    }
}

/// Two function types that differ at most in their conventions.
template <typename A, typename B>
concept Alike = std::is_same_v<typename A::Plain, typename B::Plain>;

}  // namespace detail

/// A plain function pointer of type `F`, which leads to a callable for as long as this object lives. Moving the
/// object keeps the pointer.
template <typename F, typename Prototype>
class Callback {
public:
    using Pointer = std::remove_pointer_t<F>*;

    /// The callable takes and returns what `F` does.
    template <typename Callable>
    static Result<Callback> make(Callable callable) {
        return detail::SharedPlan<F>::with([&](const CallPlan& plan) {
            return from(detail::Entry::binding<typename Prototype::Relay>(plan, std::move(callable)));
        });
    }
    /// For a convention that `F` cannot express, such as a custom one.
    template <typename Callable>
    static Result<Callback> make(Callable callable, const CallOptions& options) {
        const Result<CallPlan> plan = CallPlan::of<F>(options);
        return plan ? from(detail::Entry::binding<Prototype>(*plan, std::move(callable))) : plan.status();
    }
    /// `object` is a pointer, a smart pointer or a value.
    template <typename Method, typename Class, typename Object>
    static Result<Callback> make(Method Class::* method, Object object) {
        return make(detail::BoundMethod<Object, Method Class::*>{method, std::move(object)});
    }

    /// For a signature known only at run time. The callable takes `(void* result, void* const* args)`.
    template <typename Callable>
    static Result<Callback> make(const CallPlan& plan, Callable callable) {
        if (detail::Message why; !detail::is_described_by<F>(plan, why)) return {CONVOKE_PLANS_DIFFER, why};
        const auto handler = [](void* result, void* const* args, void* user) {
            (*static_cast<Callable*>(user))(result, args);
        };
        return from(detail::Entry::owning(std::move(callable), [&](void* state, convoke_callback** out) {
            return convoke_callback_new(plan.get(), handler, state, out);
        }));
    }

    /// For the other headers.
    static Result<Callback> from(Result<detail::Entry> entry) {
        if (!entry) return entry.status();
        return Callback(*std::move(entry));
    }

    [[nodiscard]] Pointer get() const noexcept { return reinterpret_cast<Pointer>(entry_.address()); }
    operator Pointer() const& noexcept { return get(); }
    /// The pointer would outlive its callback.
    operator Pointer() const&& = delete;

    /// A pointer in another convention, by way of an adapter. It fails as Result::value does.
    template <typename G, detail::Alike<Prototype> Other = detail::PrototypeOf<G>>
        requires(!std::is_convertible_v<Pointer, G*> && !Other::is_noexcept)
    operator G*() const& {
        const auto adapt = [&](const CallPlan& from, convoke_callback** out) {
            return detail::SharedPlan<F>::with([&](const CallPlan& to) {
                return convoke_adapter_new(from.get(), to.get(), entry_.address(), nullptr, out);
            });
        };
        return others_.find<G, Other>(adapt).value();
    }
    template <typename G, detail::Alike<Prototype> = detail::PrototypeOf<G>>
    operator G*() const&& = delete;

    /// See convoke_callback_compile.
    [[nodiscard]] convoke_status compile() const noexcept { return convoke_callback_compile(handle()); }
    /// For the C API.
    [[nodiscard]] const convoke_callback* handle() const noexcept { return entry_.get(); }

private:
    explicit Callback(detail::Entry entry) : entry_(std::move(entry)) {}

    detail::Entry entry_;
    detail::Conversions others_;
};

/// `Callback callback(lambda)` converts to each function pointer whose arguments the lambda takes, in whichever
/// convention that pointer has. The constructors and conversions fail as Result::value does.
template <typename Callable>
    requires std::is_class_v<Callable>
class Callback<Callable, void> {
public:
    Callback(Callable callable) : callable_(new(std::nothrow) Callable(std::move(callable))) {
        if (!callable_) detail::fail(CONVOKE_OUT_OF_MEMORY);
    }
    template <typename Method, typename Object>
    Callback(Method method, Object object) : Callback(Callable{method, std::move(object)}) {}

    /// The pointer of type `F`, or why there is none.
    template <typename F, typename Prototype = detail::PrototypeOf<F>>
    [[nodiscard]] Result<std::remove_pointer_t<F>*> as() const& {
        return pointers_.find<std::remove_pointer_t<F>, Prototype>([&](const CallPlan& from, convoke_callback** out) {
            return detail::Entry::bind<typename Prototype::Relay, Callable>(from, callable_.get(), out);
        });
    }
    template <typename F>
    void as() const&& = delete;

    template <typename F, typename Prototype = detail::PrototypeOf<F*>>
        requires(Prototype::template fits<Callable>)
    operator F*() const& {
        return as<F>().value();
    }
    /// The pointer would outlive its callback.
    template <typename F>
    operator F*() const&& = delete;

private:
    std::unique_ptr<Callable> callable_;
    detail::Conversions pointers_;
};

template <typename Callable>
    requires std::is_class_v<Callable>
Callback(Callable) -> Callback<Callable>;
template <typename Method, typename Class, typename Object>
Callback(Method Class::*, Object) -> Callback<detail::BoundMethod<Object, Method Class::*>>;

/// A Callback with the callable's own signature.
template <typename Callable>
auto make_callback(Callable callable) {
    using F = std::remove_pointer_t<decltype(detail::signature_of(std::function{std::move(callable)}))>;
    return Callback<F>::make(std::move(callable));
}

/// A Callback with the method's own parameters.
template <typename Method, typename Class, typename Object>
auto make_callback(Method Class::* method, Object object) {
    using Plain = typename detail::PrototypeOf<Method Class::*>::Plain;
    using F = std::remove_pointer_t<decltype(detail::without_this(std::declval<Plain*>()))>;
    return Callback<F>::make(method, std::move(object));
}

}  // namespace convoke
