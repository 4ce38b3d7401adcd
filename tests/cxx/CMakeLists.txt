convoke_test(cxx_tests convoke_static)
target_sources(cxx_tests PRIVATE foreign/liars.S)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "86")
  find_program(CONVOKE_CLANGXX clang++-19 REQUIRED)
  set(triple ${CMAKE_SYSTEM_PROCESSOR}-pc-windows-msvc)
  if(NOT WIN32)
    string(APPEND triple -elf)
    target_link_options(cxx_tests PRIVATE -no-pie)
  endif()
  add_custom_command(OUTPUT microsoft.o DEPENDS foreign/microsoft.cpp
    COMMAND ${CONVOKE_CLANGXX} --target=${triple} -O1 -ffreestanding -fno-exceptions -fno-rtti -fno-stack-protector
            -fno-addrsig -Wa,--noexecstack -c ${CMAKE_CURRENT_SOURCE_DIR}/foreign/microsoft.cpp -o microsoft.o)
  target_sources(cxx_tests PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/microsoft.o)
endif()

if(CMAKE_CROSSCOMPILING)
  add_subdirectory(${PROJECT_SOURCE_DIR}/examples examples)
endif()
