#include "runtime/objects.hpp"

#include <cstring>

#include "os/finally.hpp"

namespace convoke {
namespace {

/// An object's part in one call. It is a copy, because the callee may free the plan.
struct Life {
    convoke_lifetime lifetime;
    /// Null unless it is ours to destroy.
    void* address;
};

void destroy_all(std::span<Life> lives) {
    for (std::size_t i = lives.size(); i-- > 0;) {
        Life& life = lives[i];
        if (life.address != nullptr && life.lifetime.destroy != nullptr)
            life.lifetime.destroy(life.address, life.lifetime.user);
        life.address = nullptr;
    }
}

bool is_in_place(const Object& object) { return object.move->action == Action::construct; }

struct Construction : CallHook {
    std::span<const Object> objects;
    std::span<Life> lives;
    void** args;

    void construct(std::size_t index, void* place) const {
        const Object& object = objects[index];
        void*& value = args[object.move->argument];
        if (object.lifetime.copy != nullptr) {
            object.lifetime.copy(place, value, object.lifetime.user);
        } else {
            std::memcpy(place, value, object.move->value_size);
        }
        lives[index].address = value = place;
    }

    void hand_over() const {
        for (std::size_t i = 0; i < objects.size(); ++i) {
            if (objects[i].callee_destroys) lives[i].address = nullptr;
        }
    }

    /// Objects in the gate's frame must be destroyed before an exception leaves it.
    void finish_in(std::byte* frame) const {
        bool is_complete = false;
        const auto construct_rest = [&] {
            for (std::size_t i = 0; i < objects.size(); ++i) {
                if (is_in_place(objects[i])) construct(i, frame + objects[i].move->stack);
            }
            is_complete = true;
        };
        os::finally(construct_rest, [&] { is_complete ? hand_over() : destroy_all(lives); });
    }
};

void before_call(CallHook& hook, isa::Registers& /*registers*/, std::byte* frame) {
    static_cast<Construction&>(hook).finish_in(frame);
}

}  // namespace

void call_with_objects(const convoke_plan& plan, void (*function)(), void* result, void* const* given, Watch* watch) {
    const std::span<const Object> objects = plan.objects;
    void* unwanted = nullptr;
    if (plan.returns_this) result = static_cast<void*>(&unwanted);
    Frame frame;
    frame.reserve(static_cast<std::uint32_t>(objects.size() * sizeof(Life)), alignof(Life));
    const std::uint32_t args_at = frame.reserve(plan.recipe.argument_count * CONVOKE_WORD, CONVOKE_WORD);
    // Win64 wants what goes by address aligned to 16.
    const auto reserve = [](Frame& in, const Object& object) {
        return in.reserve(is_in_place(object) ? 0 : object.move->value_size,
                          std::max<std::uint32_t>(object.move->value_align, 16));
    };
    Frame whole = frame;
    for (const Object& object : objects) reserve(whole, object);
    auto* room = static_cast<std::byte*>(__builtin_alloca(whole.size + whole.align));
    room += -reinterpret_cast<isa::Word>(room) & (whole.align - 1);

    Construction call{{before_call},
                      objects,
                      {reinterpret_cast<Life*>(room), objects.size()},
                      reinterpret_cast<void**>(room + args_at)};
    for (std::size_t i = 0; i < objects.size(); ++i) call.lives[i] = {objects[i].lifetime, nullptr};
    for (std::size_t i = 0; i < plan.recipe.argument_count; ++i) call.args[i] = given[i];

    const auto construct_and_call = [&] {
        bool needs_gate = watch != nullptr;
        for (std::size_t i = 0; i < objects.size(); ++i) {
            void* place = room + reserve(frame, objects[i]);
            is_in_place(objects[i]) ? void(needs_gate = true) : call.construct(i, place);
        }
        if (needs_gate) return interpret_call(plan.recipe, function, result, call.args, &call, watch);
        call.hand_over();
        plan.bare_entry.load(std::memory_order_acquire)(&plan, function, result, call.args);
    };
    os::finally(construct_and_call, [&] { destroy_all(call.lives); });
}

void handle_with_objects(const convoke_plan& plan, convoke_handler* handler, void* result, void* const* args,
                         void* user) {
    if (plan.returns_this) std::memcpy(result, args[0], sizeof(void*));
    const std::size_t count = plan.objects.size();
    const std::span lives(static_cast<Life*>(__builtin_alloca(count * sizeof(Life))), count);
    // Microsoft's callees destroy from left to right.
    std::ranges::transform(plan.objects, lives.rbegin(), [&](const Object& object) {
        return Life{object.lifetime, object.callee_destroys ? args[object.move->argument] : nullptr};
    });
    os::finally([&] { handler(result, args, user); }, [&] { destroy_all(lives); });
}

}  // namespace convoke
