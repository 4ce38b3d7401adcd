#pragma once

#include <ffi.h>

#include "subject.hpp"

namespace convoke::bench {

/// A libffi.so.8, loaded privately, so that several can be timed in one process.
struct Libffi {
    /// From `NAME=PATH`.
    explicit Libffi(std::string_view argument);

    std::string name;
    decltype(&ffi_prep_cif) prep_cif;
    decltype(&ffi_call) call;
    decltype(&ffi_closure_alloc) closure_alloc;
    decltype(&ffi_prep_closure_loc) prep_closure_loc;
    decltype(&ffi_closure_free) closure_free;
    /// Null before 3.7.
    decltype(&ffi_call_plan_alloc) plan_alloc;
    decltype(&ffi_call_plan_invoke) plan_invoke;

    /// It lasts until the process ends.
    [[nodiscard]] ffi_cif* cif_for(const Subject& subject) const;
    /// Returns its code, and stores the closure.
    void (*new_closure(ffi_cif* cif, const Subject& subject, void** closure) const)();
};

}  // namespace convoke::bench
