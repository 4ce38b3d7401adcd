#pragma once

#include <convoke/convoke.h>

#include "isa/gates.hpp"
#include "os/lock.hpp"

/// The data beside one trampoline. It is also the record of a callback made through the C API.
struct convoke_callback {
    /// What the trampoline hands on. In a free slot, the next free one.
    void* record;
    convoke_handler* handler = nullptr;
    // libffi's closures are records too, and decide where the Port fits.
#if CONVOKE_RECORD_PORT_WORD == 2
    convoke::isa::Port* port = nullptr;
    void* user = nullptr;
#else
    void* user = nullptr;
    convoke::isa::Port* port = nullptr;
#endif
};

namespace convoke {

using Slot = convoke_callback;
static_assert(sizeof(Slot) == CONVOKE_SLOT_SIZE && offsetof(Slot, port) == CONVOKE_RECORD_PORT_AT);

convoke_status take_slot(const os::Lock& held, Slot** out);
void return_slot(const os::Lock& held, Slot* slot);
const void* trampoline_of(const Slot* slot);

}  // namespace convoke
