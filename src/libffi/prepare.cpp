#include "libffi/table.hpp"

using namespace convoke::libffi;

namespace {

[[gnu::always_inline]] inline ffi_status prepare(ffi_cif* cif, ffi_abi abi, std::optional<unsigned> named_count,
                                                 unsigned count, ffi_type* result, ffi_type** params) {
    if (!is_known(abi)) [[unlikely]]
        return FFI_BAD_ABI;
    if (params == nullptr && count != 0) [[unlikely]]
        return FFI_BAD_TYPEDEF;
    cif->abi = abi;
    cif->nargs = count;
    cif->arg_types = params;
    cif->rtype = result;
    note_variadics(*cif, named_count);
    KeyWriter writer;
    const Key key = writer.write(*cif);
    const Row* row = find_row(key);
    if (row == nullptr) [[unlikely]]
        return add_row(*cif, key);
    set_row(*cif, row->flags, row->bytes);
    return FFI_OK;
}

}  // namespace

ffi_status ffi_prep_cif(ffi_cif* cif, ffi_abi abi, unsigned count, ffi_type* result, ffi_type** params) {
    return prepare(cif, abi, std::nullopt, count, result, params);
}

ffi_status ffi_prep_cif_var(ffi_cif* cif, ffi_abi abi, unsigned named_count, unsigned count, ffi_type* result,
                            ffi_type** params) {
    if (const ffi_status status = prepare(cif, abi, named_count, count, result, params)) return status;
    for (unsigned i = named_count; i < count; ++i) {
        const ffi_type& type = *params[i];
        const bool is_narrow = type.type != FFI_TYPE_STRUCT && type.type != FFI_TYPE_COMPLEX && type.size < sizeof(int);
        if (is_narrow || &type == &ffi_type_float) return FFI_BAD_ARGTYPE;
    }
    return FFI_OK;
}

void convoke_libffi_stay_interpreted() { convoke_stay_interpreted(); }

const char* ffi_get_version() { return FFI_VERSION_STRING; }
unsigned long ffi_get_version_number() { return FFI_VERSION_NUMBER; }
unsigned int ffi_get_default_abi() { return FFI_DEFAULT_ABI; }
