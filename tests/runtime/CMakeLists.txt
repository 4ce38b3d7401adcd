convoke_test(runtime_test convoke_static)

if(NOT WIN32)
  add_library(code_outside INTERFACE)
  target_sources(code_outside INTERFACE programs/outside.cpp)
  target_link_options(code_outside INTERFACE LINKER:--wrap=_ZN7convoke3isa14unwinds_arenasEv)
  target_link_libraries(runtime_test PRIVATE code_outside)
  add_test(NAME runtime_test_with_code_outside COMMAND runtime_test --gtest_brief=1
                                                       --gtest_filter=-Process.*:*DeathTest.*:*interpreted:*Megabyte*:*GuardPage*)
  set_tests_properties(runtime_test_with_code_outside PROPERTIES ENVIRONMENT CODE_OUTSIDE=1)
endif()

if(WIN32)
  # The main thread gets as much stack as on Linux.
  target_link_options(runtime_test PRIVATE LINKER:--stack,0x800000)
elseif(convoke_isa STREQUAL x86)
  target_sources(runtime_test PRIVATE native/hardened_test.cpp)
else()
  add_subdirectory(risc)
endif()

if(convoke_isa STREQUAL riscv64)
  # GNU ld takes minutes to relax an object of this size.
  target_link_options(runtime_test PRIVATE LINKER:--no-relax)
endif()

if(CMAKE_SYSTEM_PROCESSOR STREQUAL i686 AND NOT WIN32)
  # Position-independent code would take ebx, which a test watches.
  target_compile_options(runtime_test PRIVATE -fno-pie)
  target_link_options(runtime_test PRIVATE -no-pie)
endif()

if(NOT CMAKE_CROSSCOMPILING)
  target_sources(runtime_test PRIVATE native/debugger_test.cpp)
  add_executable(backtrace_subject programs/backtrace.cpp)
  target_link_libraries(backtrace_subject PRIVATE convoke)
  add_executable(backtrace_outside programs/backtrace.cpp)
  target_link_libraries(backtrace_outside PRIVATE convoke_static code_outside)
  add_dependencies(runtime_test backtrace_subject backtrace_outside)
  # The sanitizers have an allocator, an unwinder and mappings of their own.
  if(NOT CMAKE_C_FLAGS MATCHES sanitize)
    add_subdirectory(hosts)
  endif()
endif()
