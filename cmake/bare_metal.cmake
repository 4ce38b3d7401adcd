# The library for firmware: interpreted, and with fixed pools in place of a heap and executable memory.
set(CONVOKE_POOL_BYTES 8192 CACHE STRING "Bytes of RAM for types, plans, adapters and guards")
set(CONVOKE_POOL_CALLBACKS 8 CACHE STRING "How many callbacks, adapters and guards can exist at once")
if(NOT CONVOKE_POOL_BYTES MATCHES "^[0-9]+$" OR CONVOKE_POOL_BYTES LESS 512)
  message(FATAL_ERROR "CONVOKE_POOL_BYTES must be a decimal number, 512 or more.")
endif()
if(NOT CONVOKE_POOL_CALLBACKS MATCHES "^[1-9][0-9]*$")
  message(FATAL_ERROR "CONVOKE_POOL_CALLBACKS must be a decimal number, 1 or more.")
endif()

convoke_library_options(-Os -fdata-sections)
# GCC makes int32_t a long here, and an int on every other target. The C API has neither.
convoke_library_options(-U__INT32_TYPE__ -D__INT32_TYPE__=int -U__UINT32_TYPE__ -D__UINT32_TYPE__=unsigned)
target_compile_definitions(convoke_objects PRIVATE CONVOKE_POOL_BYTES=${CONVOKE_POOL_BYTES}
                                                   CONVOKE_FIXED_TRAMPOLINES=${CONVOKE_POOL_CALLBACKS})

get_target_property(firmware_sources convoke_objects SOURCES)
list(FILTER firmware_sources EXCLUDE REGEX "/src/(isa/stubs/.*|isa/[^/]+/assembler|runtime/code_cache)\\.cpp$")
set_target_properties(convoke_objects PROPERTIES SOURCES "${firmware_sources}")
