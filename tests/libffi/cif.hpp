#pragma once

#include <ffi.h>

#include <array>
#include <cstring>

#include "support/isolation.hpp"

namespace convoke {

using testing::enough_to_compile;

struct Compound : ffi_type {
    explicit Compound(std::vector<ffi_type*> parts, std::size_t preset_size = 0, unsigned short preset_align = 0,
                      unsigned short code = FFI_TYPE_STRUCT)
        : ffi_type{preset_size, preset_align, code, nullptr}, members(std::move(parts)) {
        members.push_back(nullptr);
        elements = members.data();
    }
    std::vector<ffi_type*> members;
};

struct Cif : ffi_cif {
    Cif(ffi_type* result, std::vector<ffi_type*> types, ffi_abi chosen = FFI_DEFAULT_ABI)
        : ffi_cif{}, params(std::move(types)) {
        status = ffi_prep_cif(this, chosen, static_cast<unsigned>(params.size()), result, params.data());
    }

    template <typename R, typename F, typename... Args>
    R call(F* function, Args... args) {
        void* pointers[] = {&args..., nullptr};
        R result;
        std::memset(static_cast<void*>(&result), 0x55, sizeof result);
        ffi_call(this, FFI_FN(function), &result, pointers);
        return result;
    }

    std::vector<ffi_type*> params;
    ffi_status status;
};

/// Interpreted at first, and compiled by the end.
#define EXPECT_ALWAYS_EQ(actual, expected) \
    for (int use = 0; use < enough_to_compile; ++use) ASSERT_EQ(actual, expected) << "use " << use

}  // namespace convoke
