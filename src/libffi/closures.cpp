// A closure is its own record. Its `tramp` holds a trampoline, for programs that execute their own
// memory, and then its Port's address. Nothing is written to it after it is prepared, because
// ruby-ffi then makes the page read-only.

#include <cstdlib>

#include "libffi/table.hpp"
#include "runtime/interpreter.hpp"
#include "runtime/trampolines.hpp"

namespace convoke::libffi {
namespace {

static_assert(sizeof(isa::Trampoline) <= CONVOKE_RECORD_PORT_AT &&
              CONVOKE_RECORD_PORT_AT + sizeof(void*) <= FFI_TRAMPOLINE_SIZE);

/// Precedes each closure from ffi_closure_alloc.
struct alignas(std::max_align_t) Header {
    Slot* slot;
};

using ClosureHandler = void(ffi_cif*, void*, void**, void*);

void interpret(ffi_cif* cif, ClosureHandler* handler, void* user, isa::Registers& registers, std::byte* stack) {
    with_recipe(*cif, [&](const Recipe& recipe) {
        interpret_callback(recipe, registers, stack, {reinterpret_cast<void (*)()>(handler), user, cif});
    });
}

void receive_unlisted(isa::Registers& registers, std::byte* stack, isa::Port& /*port*/, void* record) {
    const auto& closure = *static_cast<const ffi_closure*>(record);
    interpret(closure.cif, closure.fun, closure.user_data, registers, stack);
}

void receive_go(isa::Registers& registers, std::byte* stack, isa::Port& /*port*/, void* record) {
    const auto& closure = *static_cast<const ffi_go_closure*>(record);
    interpret(closure.cif, closure.fun, record, registers, stack);
}

constinit isa::Port unlisted_port{isa::convoke_callback_gate, receive_unlisted, 16, 0};

}  // namespace

#pragma GCC visibility push(hidden)
extern "C" {
extern const std::byte convoke_chain_gate[];
extern const isa::Trampoline convoke_embedded_trampoline;
constinit isa::Port convoke_chain_port{isa::convoke_callback_gate, receive_go, 16, 0};
}
#pragma GCC visibility pop

}  // namespace convoke::libffi

using namespace convoke;
using namespace convoke::libffi;

size_t ffi_get_closure_size() { return sizeof(ffi_closure); }

void* ffi_closure_alloc(size_t size, void** code) {
    if (code == nullptr || size > SIZE_MAX - sizeof(Header)) return nullptr;
    auto* header = static_cast<Header*>(std::malloc(sizeof(Header) + std::max(size, sizeof(ffi_closure))));
    if (header == nullptr || take_slot(os::Lock(), &header->slot) != CONVOKE_OK) {
        std::free(header);
        return nullptr;
    }
    header->slot->record = header + 1;
    *code = const_cast<void*>(trampoline_of(header->slot));
    return header + 1;
}

void ffi_closure_free(void* closure) {
    if (closure == nullptr) return;
    Header* header = static_cast<Header*>(closure) - 1;
    return_slot(os::Lock(), header->slot);
    std::free(header);
}

ffi_status ffi_prep_closure_loc(ffi_closure* closure, ffi_cif* cif, ClosureHandler* handler, void* user,
                                void* /*code*/) {
    if (!is_known(cif->abi)) return FFI_BAD_ABI;
    const isa::Port* port = cif->flags != 0 ? &rows[cif->flags].plan->port : &unlisted_port;
    std::memcpy(closure->tramp, &convoke_embedded_trampoline, sizeof(isa::Trampoline));
    std::memcpy(closure->tramp + CONVOKE_RECORD_PORT_AT, static_cast<const void*>(&port), sizeof(void*));
    closure->cif = cif;
    closure->fun = handler;
    closure->user_data = user;
    return FFI_OK;
}

ffi_status ffi_prep_closure(ffi_closure* closure, ffi_cif* cif, ClosureHandler* handler, void* user) {
    return ffi_prep_closure_loc(closure, cif, handler, user, closure);
}

ffi_status ffi_prep_go_closure(ffi_go_closure* closure, ffi_cif* cif, ClosureHandler* handler) {
    if (!is_known(cif->abi)) return FFI_BAD_ABI;
    *closure = {const_cast<std::byte*>(convoke_chain_gate), cif, handler};
    return FFI_OK;
}
