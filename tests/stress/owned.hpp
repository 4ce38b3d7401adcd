#pragma once

#include <convoke/convoke.h>

namespace convoke::stress {

template <typename T, void (*release)(T*)>
struct Owned {
    Owned() = default;
    Owned(const Owned&) = delete;
    ~Owned() { release(pointer); }
    T* pointer = nullptr;
};
using OwnedType = Owned<convoke_type, convoke_type_free>;
using OwnedPlan = Owned<convoke_plan, convoke_plan_free>;
using OwnedCallback = Owned<convoke_callback, convoke_callback_free>;

}  // namespace convoke::stress
