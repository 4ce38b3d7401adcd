#include "libffi.hpp"

#include <dlfcn.h>

#include <stdexcept>

namespace convoke::bench {
namespace {

template <typename T>
ffi_type* ffi_type_of();

template <typename... Members>
ffi_type* ffi_struct() {
    static ffi_type* members[] = {ffi_type_of<Members>()..., nullptr};
    static ffi_type type{0, 0, FFI_TYPE_STRUCT, members};
    return &type;
}

template <typename T, unsigned short code>
ffi_type* ffi_scalar() {
    static ffi_type type{sizeof(T), alignof(T), code, nullptr};
    return &type;
}

// clang-format off
template <> ffi_type* ffi_type_of<void>() { return ffi_scalar<char, FFI_TYPE_VOID>(); }
template <> ffi_type* ffi_type_of<std::int8_t>() { return ffi_scalar<char, FFI_TYPE_SINT8>(); }
template <> ffi_type* ffi_type_of<std::uint8_t>() { return ffi_scalar<char, FFI_TYPE_UINT8>(); }
template <> ffi_type* ffi_type_of<short>() { return ffi_scalar<short, FFI_TYPE_SINT16>(); }
template <> ffi_type* ffi_type_of<int>() { return ffi_scalar<int, FFI_TYPE_SINT32>(); }
template <> ffi_type* ffi_type_of<long>() { return ffi_scalar<long, sizeof(long) == 8 ? FFI_TYPE_SINT64 : FFI_TYPE_SINT32>(); }
template <> ffi_type* ffi_type_of<float>() { return ffi_scalar<float, FFI_TYPE_FLOAT>(); }
template <> ffi_type* ffi_type_of<double>() { return ffi_scalar<double, FFI_TYPE_DOUBLE>(); }
template <> ffi_type* ffi_type_of<P>() { return ffi_scalar<P, FFI_TYPE_POINTER>(); }
template <> ffi_type* ffi_type_of<Ints>() { return ffi_struct<int, int>(); }
template <> ffi_type* ffi_type_of<Bytes>() { return ffi_struct<std::uint8_t, std::uint8_t, std::uint8_t>(); }
template <> ffi_type* ffi_type_of<Longs>() { return ffi_struct<long, long>(); }
template <> ffi_type* ffi_type_of<Floats>() { return ffi_struct<float, float, float>(); }
template <> ffi_type* ffi_type_of<Doubles>() { return ffi_struct<double, double>(); }
template <> ffi_type* ffi_type_of<Mixed>() { return ffi_struct<double, int>(); }
template <> ffi_type* ffi_type_of<Large>() { return ffi_struct<long, long, long, long, long, long, long, long>(); }
// clang-format on

/// The result's type, and then the parameters'.
template <typename R, typename... Args>
std::vector<ffi_type*> ffi_types_of(R (* /*shape*/)(Args...)) {
    return {ffi_type_of<R>(), ffi_type_of<Args>()...};
}

}  // namespace

Libffi::Libffi(std::string_view argument) : name(argument.substr(0, argument.find('='))) {
    void* library = dlopen(std::string(argument.substr(argument.find('=') + 1)).c_str(), RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) throw std::runtime_error(dlerror());
    const auto find = [&]<typename F>(F*& function, const char* symbol) {
        function = reinterpret_cast<F*>(dlsym(library, symbol));
    };
    find(prep_cif, "ffi_prep_cif");
    find(call, "ffi_call");
    find(closure_alloc, "ffi_closure_alloc");
    find(prep_closure_loc, "ffi_prep_closure_loc");
    find(closure_free, "ffi_closure_free");
    find(plan_alloc, "ffi_call_plan_alloc");
    find(plan_invoke, "ffi_call_plan_invoke");
}

ffi_cif* Libffi::cif_for(const Subject& subject) const {
    static auto all = std::apply([](auto... shapes) { return std::array{ffi_types_of(shapes)...}; }, Shapes{});
    std::vector<ffi_type*>& types = all[static_cast<std::size_t>(&subject - subjects().data())];
    auto* cif = new ffi_cif;
    prep_cif(cif, FFI_DEFAULT_ABI, static_cast<unsigned>(types.size() - 1), types[0], types.data() + 1);
    return cif;
}

void (*Libffi::new_closure(ffi_cif* cif, const Subject& subject, void** closure) const)() {
    void* code = nullptr;
    *closure = closure_alloc(sizeof(ffi_closure), &code);
    prep_closure_loc(static_cast<ffi_closure*>(*closure), cif,
                     reinterpret_cast<void (*)(ffi_cif*, void*, void**, void*)>(subject.closure_handler), nullptr,
                     code);
    return reinterpret_cast<void (*)()>(code);
}

}  // namespace convoke::bench
