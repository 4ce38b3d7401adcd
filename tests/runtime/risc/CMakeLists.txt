convoke_test(runtime_risc_test convoke)
target_compile_options(runtime_risc_test PRIVATE -Wno-psabi)

# The least processors that Debian supports: ARMv5TE without VFP, and VFPv3 with 16 doubles and no NEON.
if(CONVOKE_TARGET STREQUAL arm-linux-gnueabi)
  set(least_processor arm946)
elseif(CONVOKE_TARGET STREQUAL arm-linux-gnueabihf)
  set(least_processor cortex-r5f)
elseif(CONVOKE_TARGET STREQUAL aarch64-linux-gnu)
  # It has neither BTI nor pointer authentication.
  set(least_processor cortex-a53)
endif()
if(least_processor)
  add_test(NAME runtime_test_on_least COMMAND runtime_test --gtest_brief=1 --gtest_filter=*Exceptions*:*NoByte*compiled)
  add_test(NAME runtime_risc_test_on_least COMMAND runtime_risc_test --gtest_brief=1 --gtest_filter=-Hardening.*)
  set_tests_properties(runtime_test_on_least runtime_risc_test_on_least PROPERTIES ENVIRONMENT QEMU_CPU=${least_processor})
endif()

if(convoke_isa STREQUAL arm64)
  add_test(NAME runtime_marks_every_object
           COMMAND sh -c "test $($0 -n $1 | grep -c 'feature: BTI, PAC') = $($2 t $1 | wc -l)" ${CMAKE_READELF}
                   $<TARGET_FILE:convoke_static> ${CMAKE_AR})
  add_test(NAME runtime_test_on_large_pages COMMAND runtime_test --gtest_brief=1 --gtest_filter=Process.*Callbacks*:Process.*Page)
  set_tests_properties(runtime_test_on_large_pages PROPERTIES ENVIRONMENT QEMU_PAGESIZE=65536)
endif()
