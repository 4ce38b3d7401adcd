# Programs with another allocator, unwinder, sanitizer or sandbox than the tests' own. Each exits with 0 if all is well.
include_directories(${PROJECT_SOURCE_DIR}/include)

function(host name source)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ${ARGN})
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 120)
endfunction()

host(host_with_jemalloc forks.c convoke convoke_libffi -Wl,-u,malloc -l:libjemalloc_pic.a m)
host(host_with_mlockall locked.c convoke_libffi)
host(host_with_seccomp sandboxed.c convoke convoke_libffi)
add_test(NAME host_with_seccomp_by_environment COMMAND host_with_seccomp untold)
set_tests_properties(host_with_seccomp_by_environment PROPERTIES ENVIRONMENT CONVOKE_STAY_INTERPRETED=1)

add_library(thrower OBJECT thrower.cpp)
add_library(container_failures STATIC container_failures.c)
set(llvm container_failures -l:libc++abi.so.1 -l:libunwind.so.1)
host(host_with_gcc_unwinder $<TARGET_OBJECTS:thrower> convoke)
host(host_with_private_unwinder $<TARGET_OBJECTS:thrower> convoke -static-libgcc -static-libstdc++)
host(host_with_llvm_unwinder $<TARGET_OBJECTS:thrower> convoke ${llvm})
host(host_with_both_unwinders $<TARGET_OBJECTS:thrower> convoke -Wl,--no-as-needed ${llvm} gcc_s)
host(host_with_llvm_unwinder_and_static_library $<TARGET_OBJECTS:thrower> convoke_static ${llvm})
set_target_properties(host_with_llvm_unwinder host_with_both_unwinders host_with_llvm_unwinder_and_static_library
                      PROPERTIES LINKER_LANGUAGE C)

# GCC has no function check. A trap needs no run-time library.
add_custom_command(OUTPUT checked.o DEPENDS checked.c ${PROJECT_SOURCE_DIR}/include/convoke/convoke.h
  COMMAND clang-19 -c -fPIE -fsanitize=function -fsanitize-trap=function -I${PROJECT_SOURCE_DIR}/include
          -I${PROJECT_SOURCE_DIR}/include/convoke/libffi ${CMAKE_CURRENT_SOURCE_DIR}/checked.c -o checked.o)
host(host_with_function_check checked.o convoke convoke_libffi)
set_target_properties(host_with_function_check PROPERTIES LINKER_LANGUAGE C)
