convoke_test(runtime_test convoke_static)

if(WIN32)
  # The main thread gets as much stack as on Linux.
  target_link_options(runtime_test PRIVATE LINKER:--stack,0x800000)
elseif(convoke_isa STREQUAL x86)
  target_sources(runtime_test PRIVATE native/hardened_test.cpp)
else()
  add_subdirectory(risc)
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
  add_dependencies(runtime_test backtrace_subject)
endif()
