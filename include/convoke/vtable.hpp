// Objects that implement a C++ or COM interface with callbacks.
#pragma once

#include <convoke/callback.hpp>
#include <typeinfo>

namespace convoke {

/// A table of virtual methods, which owns its callbacks. Fill it before other threads use it. Moving it keeps its
/// address, and calling an entry that was never set aborts with a message.
class Vtable {
public:
    /// The last two are for `dynamic_cast` and `typeid` under the Itanium ABI: the whole object's class, and how far
    /// into that object the pointer to this table lies.
    explicit Vtable(std::size_t slots, const std::type_info* type = nullptr, std::ptrdiff_t offset = 0)
        : words_(prefix + slots, &unset), callbacks_(slots) {
        words_[0] = std::bit_cast<Word>(-offset);
        words_[1] = std::bit_cast<Word>(type);  // NOLINT(bugprone-bitwise-pointer-cast)
    }
    Vtable(Vtable&&) = default;
    Vtable& operator=(Vtable&&) = default;

    [[nodiscard]] convoke_status set(std::size_t slot, CodeAddress function) {
        if (slot >= size()) return CONVOKE_BAD_METHOD;
        if (function.get() == nullptr) return CONVOKE_NULL_ARGUMENT;
        words_[prefix + slot] = function.get();
        return CONVOKE_OK;
    }

    /// Takes over a callback, an adapter or a guard, or passes on its failure.
    template <typename F, typename Prototype>
    [[nodiscard]] convoke_status set(std::size_t slot, Result<Callback<F, Prototype>> callback) {
        if (!callback) return callback.status();
        if (const convoke_status status = set(slot, callback->get())) return status;
        callbacks_[slot] = std::make_shared<Callback<F, Prototype>>(*std::move(callback));
        return CONVOKE_OK;
    }

    /// The callable takes the method's arguments, with or without `this` before them.
    template <typename Method, typename Class, typename Callable,
              typename Prototype = detail::PrototypeOf<Method Class::*>>
    [[nodiscard]] convoke_status set(Method Class::* method, Callable callable) {
        const MethodPlace place = place_of(method);
        if (!place.slot || place.this_offset != 0) return CONVOKE_BAD_METHOD;
        if constexpr (Prototype::template fits<Callable>) {
            return detail::SharedPlan<Method Class::*>::with([&](const CallPlan& plan) {
                return set(*place.slot, Callback<void()>::from(detail::Entry::binding<typename Prototype::Relay>(
                                            plan, std::move(callable))));
            });
        } else {
            return set(method, WithoutThis<Callable>{std::move(callable)});
        }
    }

    /// What an object holds in its first word.
    [[nodiscard]] const void* get() const noexcept { return words_.data() + prefix; }
    [[nodiscard]] std::size_t size() const noexcept { return callbacks_.size(); }

private:
    using Word = void (*)();
    static constexpr std::size_t prefix = 2;

    template <typename Callable>
    struct WithoutThis {
        Callable callable;

        template <typename... Args>
        decltype(auto) operator()(const void* /*self*/, Args&&... args) {
            return std::invoke(callable, std::forward<Args>(args)...);
        }
    };

    static void unset() { detail::abort_saying("a virtual method was called that its Vtable does not have. Set it."); }

    std::vector<Word> words_;
    std::vector<std::shared_ptr<void>> callbacks_;
};

/// An object of a class that has only virtual methods. Each does what `set` gave it. Destroying it through the
/// interface runs what `on_destroy` gave, and frees nothing.
template <typename Interface>
class Implementation {
    static_assert(std::is_polymorphic_v<Interface> && sizeof(Interface) == sizeof(void*),
                  "an interface has virtual methods and no data: give a class with several bases a Vtable for each");

public:
    Implementation() : object_(std::make_unique<Object>()) {
        if constexpr (std::has_virtual_destructor_v<Interface>) {
            // The complete destructor, and the deleting one.
            const std::size_t slot = destructor_slot();
            std::ignore = object_->table.set(slot, &Object::destroy);
            std::ignore = object_->table.set(slot + 1, &Object::destroy);
        }
    }

    /// As Vtable::set, for a method of the interface or of one of its bases.
    template <typename Method, typename Class, typename Callable, typename = detail::PrototypeOf<Method Class::*>>
        requires std::is_base_of_v<Class, Interface>
    [[nodiscard]] convoke_status set(Method Class::* method, Callable callable) {
        return object_->table.set(method, std::move(callable));
    }
    void on_destroy(std::function<void()> action) { object_->on_destroy = std::move(action); }

    /// Moving the Implementation keeps this address.
    [[nodiscard]] Interface* get() const noexcept { return as_interface(object_.get()); }
    Interface* operator->() const noexcept { return get(); }
    Interface& operator*() const noexcept { return *get(); }

private:
    struct Extended : Interface {
        virtual void convoke_after_the_last() = 0;
    };

    struct Object {
        const void* pointer;
        Vtable table = empty_table();
        std::function<void()> on_destroy;

        Object() { pointer = table.get(); }
        /// Arm's destructors return `this`.
        Object* destroy() {
            if (on_destroy) on_destroy();
            return this;
        }
        Object* ignore() { return this; }
    };

    static Vtable empty_table() {
#ifdef __GXX_RTTI
        const std::type_info* type = &typeid(Interface);
#else
        const std::type_info* type = nullptr;
#endif
        return Vtable(*place_of(&Extended::convoke_after_the_last).slot, type);
    }

    static Interface* as_interface(void* object) noexcept {
        // The optimiser must not reason about an Interface that no constructor made.
        asm volatile("" : "+r"(object) : : "memory");
        return static_cast<Interface*>(object);
    }

    /// C++ has no pointer to a destructor, so let the compiler call it and see which entry runs.
    static std::size_t destructor_slot() {
        Object probe;
        bool is_found = false;
        probe.on_destroy = [&] { is_found = true; };
        for (std::size_t slot = 0; slot < probe.table.size(); ++slot)
            std::ignore = probe.table.set(slot, &Object::ignore);
        std::size_t slot = 0;
        for (; slot < probe.table.size(); ++slot) {
            std::ignore = probe.table.set(slot, &Object::destroy);
            as_interface(&probe)->~Interface();
            if (is_found) break;
        }
        return slot;
    }

    std::unique_ptr<Object> object_;
};

}  // namespace convoke
