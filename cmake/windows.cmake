convoke_library_options(-O2 -fasynchronous-unwind-tables)

# The DLL's exports are listed, because dllexport would also export them from programs that link the static library.
file(GLOB c_headers include/convoke/convoke.h include/convoke/variadic.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${c_headers})
set(exports "")
foreach(header ${c_headers})
  file(READ ${header} text)
  string(REGEX MATCHALL "\nCONVOKE_API[^;]*" declarations "${text}")
  foreach(declaration ${declarations})
    string(REGEX MATCH "(convoke_[a-z0-9_]+)\\(" name "${declaration}")
    string(APPEND exports "  ${CMAKE_MATCH_1}\n")
  endforeach()
endforeach()
file(CONFIGURE OUTPUT lib/convoke.def CONTENT "LIBRARY convoke.dll\nEXPORTS\n@exports@" @ONLY)
set(convoke_shared_sources ${PROJECT_BINARY_DIR}/lib/convoke.def)
install(FILES ${convoke_shared_sources} TYPE LIB)

if(CMAKE_SIZEOF_VOID_P EQUAL 8)
  target_sources(convoke_objects PRIVATE src/os/windows/finally_64.S)
else()
  target_sources(convoke_objects PRIVATE src/os/windows/finally_32.c)
  list(APPEND convoke_shared_sources src/os/windows/unwinder_32.c)
  set_source_files_properties(src/os/windows/finally_32.c src/os/windows/unwinder_32.c PROPERTIES
                              COMPILE_OPTIONS "-O2;-fexceptions")
  # Microsoft's compiler keeps the stack aligned to 4 bytes only, and stack walks follow ebp.
  convoke_library_options(-mincoming-stack-boundary=2 -fno-omit-frame-pointer)
endif()
