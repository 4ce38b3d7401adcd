// The raw APIs, which repack arguments and go through the ordinary one.

#include <alloca.h>

#include <cstring>
#include <span>

#include "libffi/closures.hpp"
#include "libffi/table.hpp"

namespace convoke::libffi {
namespace {

/// The native form is x86-32's stack, where structs stand in line.
enum class Form : std::uint8_t { plain, java, native };
/// What raw calls and closures use, as against the functions that convert.
constexpr Form called_form = FFI_NATIVE_RAW_API ? Form::native : Form::plain;

using RawHandler = void(ffi_cif*, void*, ffi_raw*, void*);

std::span<ffi_type* const> params_of(const ffi_cif* cif) { return {cif->arg_types, cif->nargs}; }

std::size_t words_for(std::size_t bytes) { return (bytes + sizeof(ffi_raw) - 1) / sizeof(ffi_raw); }

bool is_by_address(const ffi_type& type, Form form) { return has_parts(type.type) && form != Form::native; }

std::size_t words_of(const ffi_type& type, Form form) {
    if (is_by_address(type, form)) return 1;
    const bool is_java_long =
        type.type == FFI_TYPE_UINT64 || type.type == FFI_TYPE_SINT64 || type.type == FFI_TYPE_DOUBLE;
    return form == Form::java && is_java_long ? 2 : words_for(type.size);
}

std::size_t raw_size(const ffi_cif* cif, Form form) {
    std::size_t words = 0;
    // libffi counts a complex number's whole size, though it stores an address.
    for (const ffi_type* type : params_of(cif))
        words += type->type == FFI_TYPE_COMPLEX ? words_for(type->size) : words_of(*type, form);
    return words * sizeof(ffi_raw);
}

void unpack(const ffi_cif* cif, ffi_raw* raw, void** args, Form form) {
    for (const ffi_type* type : params_of(cif)) {
        *args++ = is_by_address(*type, form) ? raw->ptr : raw;
        raw += words_of(*type, form);
    }
}

void pack_one(const ffi_type& type, void* value, ffi_raw* raw, Form form) {
    switch (type.type) {
    case FFI_TYPE_UINT8: raw->uint = *static_cast<std::uint8_t*>(value); break;
    case FFI_TYPE_SINT8: raw->sint = *static_cast<std::int8_t*>(value); break;  // NOLINT(bugprone-signed-char-misuse)
    case FFI_TYPE_UINT16: raw->uint = *static_cast<std::uint16_t*>(value); break;
    case FFI_TYPE_SINT16: raw->sint = *static_cast<std::int16_t*>(value); break;
    case FFI_TYPE_UINT32: raw->uint = *static_cast<std::uint32_t*>(value); break;
    case FFI_TYPE_INT:
    case FFI_TYPE_SINT32: raw->sint = *static_cast<std::int32_t*>(value); break;
    default: is_by_address(type, form) ? raw->ptr = value : std::memcpy(raw, value, type.size);
    }
}

void pack(const ffi_cif* cif, void* const* args, ffi_raw* raw, Form form) {
    for (const ffi_type* type : params_of(cif)) {
        pack_one(*type, *args++, raw, form);
        raw += words_of(*type, form);
    }
}

void call(ffi_cif* cif, void (*function)(), void* result, ffi_raw* raw, Form form) {
    auto** args = static_cast<void**>(alloca((cif->nargs + 1) * sizeof(void*)));
    unpack(cif, raw, args, form);
    ffi_call(cif, function, result, args);
}

template <Form form, typename Closure>
void repack(ffi_cif* cif, void* result, void** args, void* self) {
    auto* raw = static_cast<ffi_raw*>(alloca(raw_size(cif, form) + 1));
    pack(cif, args, raw, form);
    static_cast<Closure*>(self)->fun(cif, result, raw, static_cast<Closure*>(self)->user_data);
}

#if FFI_NATIVE_RAW_API
/// The closure has no room to name `repack`, so it has a Port of its own.
void receive_native(isa::Registers& registers, std::byte* stack, isa::Port& /*port*/, void* record) {
    interpret(static_cast<ffi_raw_closure*>(record)->cif, repack<Form::native, ffi_raw_closure>, record, registers,
              stack);
}

constinit const isa::Port native_port{isa::convoke_callback_gate, receive_native, 0, 0};
#endif

template <Form form, typename Closure>
ffi_status prepare(Closure* closure, ffi_cif* cif, RawHandler* handler, void* user, void* code) {
#if FFI_NATIVE_RAW_API
    for (const ffi_type* type : params_of(cif)) {
        if (type->type == FFI_TYPE_STRUCT || type->type == FFI_TYPE_LONGDOUBLE) return FFI_BAD_TYPEDEF;
    }
    if (cif->abi != FFI_SYSV && cif->abi != FFI_THISCALL) return FFI_BAD_ABI;
    write_trampoline(closure->tramp, &native_port, code);
#else
    if (!is_known(cif->abi)) return FFI_BAD_ABI;
    write_trampoline(closure->tramp, port_of(*cif), code);
    // These lie where an ordinary closure has its handler and its user's pointer.
    closure->translate_args = repack<form, Closure>;
    closure->this_closure = closure;
#endif
    closure->cif = cif;
    closure->fun = handler;
    closure->user_data = user;
    return FFI_OK;
}

}  // namespace
}  // namespace convoke::libffi

using namespace convoke::libffi;

size_t ffi_raw_size(ffi_cif* cif) { return raw_size(cif, Form::plain); }
size_t ffi_java_raw_size(ffi_cif* cif) { return raw_size(cif, Form::java); }

void ffi_raw_to_ptrarray(ffi_cif* cif, ffi_raw* raw, void** args) { unpack(cif, raw, args, Form::plain); }
void ffi_java_raw_to_ptrarray(ffi_cif* cif, ffi_raw* raw, void** args) { unpack(cif, raw, args, Form::java); }

void ffi_ptrarray_to_raw(ffi_cif* cif, void** args, ffi_raw* raw) { pack(cif, args, raw, Form::plain); }
void ffi_java_ptrarray_to_raw(ffi_cif* cif, void** args, ffi_raw* raw) { pack(cif, args, raw, Form::java); }

void ffi_raw_call(ffi_cif* cif, void (*function)(), void* result, ffi_raw* raw) {
    call(cif, function, result, raw, called_form);
}

ffi_status ffi_prep_raw_closure_loc(ffi_raw_closure* closure, ffi_cif* cif, RawHandler* handler, void* user,
                                    void* code) {
    return prepare<called_form>(closure, cif, handler, user, code);
}

ffi_status ffi_prep_raw_closure(ffi_raw_closure* closure, ffi_cif* cif, RawHandler* handler, void* user) {
    return ffi_prep_raw_closure_loc(closure, cif, handler, user, closure);
}

#if !FFI_NATIVE_RAW_API
void ffi_java_raw_call(ffi_cif* cif, void (*function)(), void* result, ffi_raw* raw) {
    call(cif, function, result, raw, Form::java);
}

ffi_status ffi_prep_java_raw_closure_loc(ffi_java_raw_closure* closure, ffi_cif* cif, RawHandler* handler, void* user,
                                         void* code) {
    return prepare<Form::java>(closure, cif, handler, user, code);
}

ffi_status ffi_prep_java_raw_closure(ffi_java_raw_closure* closure, ffi_cif* cif, RawHandler* handler, void* user) {
    return ffi_prep_java_raw_closure_loc(closure, cif, handler, user, closure);
}
#endif
