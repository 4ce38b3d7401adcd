// A closure is its own record. Its `tramp` holds a trampoline, for programs that execute their own
// memory, and then its Port's address. Nothing is written to it after it is prepared, because
// ruby-ffi then makes the page read-only. Its cif may be prepared again, so each call reads that.

#include "libffi/closures.hpp"

#include <malloc.h>

#include <cstdlib>
#include <cstring>

#include "libffi/gates/layout.hpp"
#include "libffi/unlisted.hpp"
#include "runtime/interpreter.hpp"
#include "runtime/trampolines.hpp"

namespace convoke::libffi {
namespace {

static_assert(CONVOKE_RECORD_PORT_AT + sizeof(void*) == FFI_TRAMPOLINE_SIZE);
static_assert(offsetof(ffi_closure, cif) == CONVOKE_CLOSURE_CIF_AT && offsetof(ffi_cif, flags) == CONVOKE_CIF_FLAGS_AT);

/// Precedes each closure from ffi_closure_alloc.
struct alignas(std::max_align_t) Header {
    Slot* slot;
    /// The closure's address, inverted, until it is freed.
    volatile std::uintptr_t seal;
};

#ifdef __arm__
/// Such a closure never starts a page, so the bytes before any that might be one can be read.
constexpr std::size_t header_align = 2 * sizeof(Header);

[[gnu::no_sanitize_address]] bool is_allocated(const void* closure) {
    const auto address = reinterpret_cast<std::uintptr_t>(closure);
    return address % header_align == sizeof(Header) && static_cast<const Header*>(closure)[-1].seal == ~address;
}

void* allocate(std::size_t size) { return memalign(header_align, size); }
#else
void* allocate(std::size_t size) { return std::malloc(size); }
#endif

void receive_go(isa::Registers& registers, std::byte* stack, isa::Port& /*port*/, void* record) {
    const auto& closure = *static_cast<const ffi_go_closure*>(record);
    interpret(closure.cif, closure.fun, record, registers, stack);
}

const isa::Port port_through_cif{convoke_row_gate, receive_closure, any_vector_width(), 0};

}  // namespace

#pragma GCC visibility push(hidden)
extern "C" {
extern const std::byte convoke_chain_gate[], convoke_chain_in_eax_gate[], convoke_embedded_gate[];
extern const std::byte convoke_embedded_trampoline[CONVOKE_RECORD_PORT_AT];
extern const isa::Port convoke_chain_port;
const isa::Port convoke_chain_port{isa::convoke_callback_gate, receive_go, any_vector_width(), 0};
}
#pragma GCC visibility pop

const isa::Port* port_of(const ffi_cif& cif) {
    // A program may prepare a closure before its cif, whose `flags` may hold anything until then.
    if (!closures_check_row || cif.flags >= max_rows) return &port_through_cif;
    const Row* row = convoke_rows[cif.flags];
    return row != nullptr && row->plan != nullptr ? &row->port : &port_through_cif;
}

void receive_closure(isa::Registers& registers, std::byte* stack, isa::Port& /*port*/, void* record) {
    Row& row = row_of(*static_cast<const ffi_closure*>(record)->cif);
    if (row.plan == nullptr) return row.port.receive(registers, stack, row.port, record);
    isa::Port& plans = row.plan->port;
    if (const void* entry = plans.entry.load(std::memory_order_acquire); entry != isa::convoke_callback_gate)
        row.port.entry.store(entry, std::memory_order_release);
    plans.receive(registers, stack, plans, record);
}

void receive_unlisted(isa::Registers& registers, std::byte* stack, isa::Port& /*port*/, void* record) {
    const auto& closure = *static_cast<const ffi_closure*>(record);
    interpret(closure.cif, closure.fun, closure.user_data, registers, stack);
}

void interpret(ffi_cif* cif, ClosureHandler* handler, void* user, isa::Registers& registers, std::byte* stack) {
    with_recipe(*cif, [&](const Recipe& recipe) {
        interpret_callback(recipe, registers, stack, {reinterpret_cast<void (*)()>(handler), user, cif});
    });
}

void write_trampoline(char* tramp, const isa::Port* port, void* code) {
    const auto put = [&](std::size_t offset, auto word) { std::memcpy(tramp + offset, &word, sizeof(void*)); };
    std::memcpy(tramp, convoke_embedded_trampoline, sizeof convoke_embedded_trampoline);
    put(CONVOKE_RECORD_PORT_AT, std::bit_cast<std::uintptr_t>(port));
#if defined(__i386__)
    const auto start = reinterpret_cast<std::uintptr_t>(code);
    put(1, start);
    put(6, reinterpret_cast<std::uintptr_t>(convoke_embedded_gate) - (start + 10));
#elif defined(__arm__)
    // Two instructions cannot reach a Port, so a closure that runs in place names a gate instead.
    if (is_allocated(tramp)) return;
    put(CONVOKE_RECORD_PORT_AT, &convoke_embedded_gate);
#endif
    for (char* view : {tramp, static_cast<char*>(code)}) {
        if (view != nullptr) __builtin___clear_cache(view, view + CONVOKE_RECORD_PORT_AT);
    }
}

}  // namespace convoke::libffi

using namespace convoke;
using namespace convoke::libffi;

size_t ffi_get_closure_size() { return sizeof(ffi_closure); }

void* ffi_closure_alloc(size_t size, void** code) {
    if (code == nullptr || size > SIZE_MAX - sizeof(Header)) return nullptr;
    auto* header = static_cast<Header*>(allocate(sizeof(Header) + std::max(size, sizeof(ffi_closure))));
    if (header == nullptr || take_slot(os::Lock(), &header->slot) != CONVOKE_OK) {
        std::free(header);
        return nullptr;
    }
    header->seal = ~reinterpret_cast<std::uintptr_t>(header + 1);
    header->slot->record = header + 1;
    *code = const_cast<void*>(trampoline_of(header->slot));
    return header + 1;
}

void ffi_closure_free(void* closure) {
    if (closure == nullptr) return;
    Header* header = static_cast<Header*>(closure) - 1;
    header->seal = 0;
    return_slot(os::Lock(), header->slot);
    std::free(header);
}

ffi_status ffi_prep_closure_loc(ffi_closure* closure, ffi_cif* cif, ClosureHandler* handler, void* user, void* code) {
    if (!is_known(cif->abi)) return FFI_BAD_ABI;
    write_trampoline(closure->tramp, port_of(*cif), code);
    closure->cif = cif;
    closure->fun = handler;
    closure->user_data = user;
    return FFI_OK;
}

ffi_status ffi_prep_closure(ffi_closure* closure, ffi_cif* cif, ClosureHandler* handler, void* user) {
    return ffi_prep_closure_loc(closure, cif, handler, user, closure);
}

ffi_status ffi_prep_go_closure(ffi_go_closure* closure, ffi_cif* cif, ClosureHandler* handler) {
    const std::optional<std::uint8_t> chain = describe(cif->abi).chain;
    if (!chain) return FFI_BAD_ABI;
    const std::byte* gate = convoke_chain_gate;
    if (runs_on(Architecture::x86_32) && chain == x86::ax) gate = convoke_chain_in_eax_gate;
    *closure = {const_cast<std::byte*>(gate), cif, handler};
    return FFI_OK;
}
