# Debian's cross compiler for CONVOKE_TARGET, and what runs its programs.
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES CONVOKE_TARGET)
string(REGEX MATCH "^[^-]+" CMAKE_SYSTEM_PROCESSOR ${CONVOKE_TARGET})

if(CONVOKE_TARGET MATCHES "windows")
  set(CMAKE_SYSTEM_NAME Windows)
  set(prefix ${CMAKE_SYSTEM_PROCESSOR}-w64-mingw32)
  set(CMAKE_CROSSCOMPILING_EMULATOR env WINEPATH=${CMAKE_BINARY_DIR}/bin ${CMAKE_CURRENT_LIST_DIR}/../scripts/wine)
elseif(CONVOKE_TARGET MATCHES "none")
  set(CMAKE_SYSTEM_NAME Generic)
  set(prefix arm-none-eabi)
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  set(processor "-mcpu=cortex-m4 -mthumb")
  if(CONVOKE_TARGET MATCHES "hf$")
    string(APPEND processor " -mfloat-abi=hard -mfpu=fpv4-sp-d16")
  endif()
  foreach(language C CXX ASM)
    set(CMAKE_${language}_FLAGS_INIT ${processor})
  endforeach()
else()
  set(CMAKE_SYSTEM_NAME Linux)
  set(prefix ${CONVOKE_TARGET})
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL i686)
    # The cross C library only works with its own loader.
    set(CMAKE_EXE_LINKER_FLAGS_INIT
        "-Wl,--dynamic-linker=/usr/${prefix}/lib/ld-linux.so.2,-rpath,/usr/${prefix}/lib,--disable-new-dtags")
  else()
    # After fork, QEMU 7 may wait for ever for a lock of GLib's own allocator.
    set(CMAKE_CROSSCOMPILING_EMULATOR env G_SLICE=always-malloc qemu-${CMAKE_SYSTEM_PROCESSOR} -L /usr/${prefix})
  endif()
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
    # Signing return addresses with the architecture's own cipher would take most of QEMU's time.
    list(APPEND CMAKE_CROSSCOMPILING_EMULATOR -cpu max,pauth-impdef=on)
  endif()
endif()

set(CMAKE_C_COMPILER ${prefix}-gcc)
set(CMAKE_CXX_COMPILER ${prefix}-g++)
