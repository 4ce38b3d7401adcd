# Programs for QEMU's MPS2 board with a Cortex-M4. Counting instructions lets an interrupt arrive at any of them.
set(board qemu-system-arm -M mps2-an386 -display none -nic none -semihosting -icount shift=4 -kernel)
set(memory_map ${CMAKE_CURRENT_SOURCE_DIR}/board.ld)

foreach(program small runtime)
  set(image firmware_${program})
  add_executable(${image} ${program}.c board.c)
  target_compile_options(${image} PRIVATE -Os -ffunction-sections -fdata-sections)
  target_compile_definitions(${image} PRIVATE POOL_BYTES=${CONVOKE_POOL_BYTES} POOL_CALLBACKS=${CONVOKE_POOL_CALLBACKS})
  target_link_libraries(${image} PRIVATE convoke_static)
  target_link_options(${image} PRIVATE -nostartfiles -T${memory_map} LINKER:--gc-sections)
  set_target_properties(${image} PROPERTIES LINKER_LANGUAGE C LINK_DEPENDS ${memory_map})
  add_test(NAME ${image} COMMAND ${board} $<TARGET_FILE:${image}>)
endforeach()

add_test(NAME firmware_footprint
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/footprint $<TARGET_FILE:firmware_small> $<TARGET_FILE:convoke_static>
                 "${CMAKE_C_FLAGS}")
