#pragma once

#include "model/target.hpp"

namespace convoke {

/// The target that this build runs on.
inline constexpr Target host_target = *find_target(
#if defined(_WIN64)
    "x86_64-windows-gnu"
#elif defined(_WIN32)
    "i686-windows-gnu"
#elif defined(__x86_64__) && defined(__linux__)
    "x86_64-linux-gnu"
#elif defined(__i386__) && defined(__linux__)
    "i686-linux-gnu"
#elif defined(__aarch64__) && defined(__linux__)
    "aarch64-linux-gnu"
#elif defined(__riscv_float_abi_double) && defined(__linux__)
    "riscv64-linux-gnu"
#elif defined(__ARM_PCS_VFP) && defined(__linux__)
    "arm-linux-gnueabihf"
#elif defined(__arm__) && defined(__linux__)
    "arm-linux-gnueabi"
#elif defined(__ARM_PCS_VFP) && defined(__ARM_ARCH_7EM__)
    "thumbv7em-none-eabihf"
#elif defined(__ARM_ARCH_7EM__)
    "thumbv7em-none-eabi"
#else
#error "Convoke's runtime has no port to this system."
#endif
);

}  // namespace convoke
