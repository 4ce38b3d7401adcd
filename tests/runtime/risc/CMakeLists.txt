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

if(convoke_isa MATCHES "^arm")
  # Static, because Debian's C library for Arm 32 loads on pages of 4 KiB alone.
  add_executable(every_route programs/every_route.c)
  target_link_libraries(every_route PRIVATE convoke_static code_outside -static)
  target_link_options(every_route PRIVATE LINKER:-z,max-page-size=0x10000)
  set(pages 16384 65536)
  if(convoke_isa STREQUAL arm32)
    # QEMU 7 starts no Arm 32 program on pages of 64 KiB, so only the layout is held to those.
    set(pages 16384 32768)
  endif()
  add_test(NAME runtime_suits_the_largest_pages
           COMMAND sh -c "test $($0 $2 | grep -c '0000 b convoke_generated') = 3 && ! $1 -lW $2 | grep LOAD | grep -v 0x10000$"
                   ${CMAKE_NM} ${CMAKE_READELF} $<TARGET_FILE:convoke>)
  foreach(page ${pages})
    add_test(NAME runtime_on_pages_of_${page}
             COMMAND ${CMAKE_CROSSCOMPILING_EMULATOR} -p ${page} $<TARGET_FILE:every_route> ${page})
  endforeach()
endif()

if(CONVOKE_TARGET STREQUAL aarch64-linux-gnu)
  foreach(name runtime_keeps_shadow_stack runtime_keeps_shadow_stack_outside)
    add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/shadow-stack $<TARGET_FILE:every_route>
                                  ${CMAKE_CROSSCOMPILING_EMULATOR})
  endforeach()
  set_tests_properties(runtime_keeps_shadow_stack_outside PROPERTIES ENVIRONMENT CODE_OUTSIDE=1)
  # The compiler marks the other objects, if it knows GCS. An older readelf has no name for it.
  add_test(NAME runtime_marks_its_assembly_for_gcs
           COMMAND sh -c "test $($0 -n \"$@\" | grep -cE 'BTI, PAC, (GCS|<unknown: 4>)') = $#" ${CMAKE_READELF}
                   "$<FILTER:$<TARGET_OBJECTS:convoke_objects>$<SEMICOLON>$<TARGET_OBJECTS:convoke_libffi>,INCLUDE,[.]S[.]o$>"
           COMMAND_EXPAND_LISTS)
  run_again(runtime_test_on_large_pages runtime_test Process.*Callbacks*:Process.*Page -p 65536)
  add_test(NAME runtime_marks_every_object
           COMMAND sh -c "test $($0 -n $1 | grep -c 'feature: BTI, PAC') = $($2 t $1 | wc -l)" ${CMAKE_READELF}
                   $<TARGET_FILE:convoke_static> ${CMAKE_AR})
endif()
