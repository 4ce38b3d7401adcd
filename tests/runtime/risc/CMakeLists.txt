convoke_test(runtime_risc_test convoke)

# The least processors that Debian supports: ARMv5TE without VFP, and VFPv3 with 16 doubles and no NEON.
if(CONVOKE_TARGET STREQUAL arm-linux-gnueabi)
  set(least_processor arm946)
elseif(CONVOKE_TARGET STREQUAL arm-linux-gnueabihf)
  set(least_processor cortex-r5f)
elseif(CONVOKE_TARGET STREQUAL aarch64-linux-gnu)
  # It has neither BTI nor pointer authentication.
  set(least_processor cortex-a53)
endif()

# Runs the tests of `program` that match `filter` again, with further options for QEMU.
function(run_again name program filter)
  add_test(NAME ${name} COMMAND ${CMAKE_CROSSCOMPILING_EMULATOR} ${ARGN} $<TARGET_FILE:${program}> --gtest_brief=1
                                --gtest_filter=${filter})
endfunction()

if(least_processor)
  run_again(runtime_test_on_least runtime_test *Exceptions*:*NoByte*compiled -cpu ${least_processor})
  run_again(runtime_risc_test_on_least runtime_risc_test -Hardening.* -cpu ${least_processor})
endif()
if(CONVOKE_TARGET STREQUAL aarch64-linux-gnu)
  run_again(runtime_test_on_large_pages runtime_test Process.*Callbacks*:Process.*Page -p 65536)
  add_test(NAME runtime_marks_every_object
           COMMAND sh -c "test $($0 -n $1 | grep -c 'feature: BTI, PAC') = $($2 t $1 | wc -l)" ${CMAKE_READELF}
                   $<TARGET_FILE:convoke_static> ${CMAKE_AR})
endif()
