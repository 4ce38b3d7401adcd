# libconvoke needs the C library alone at run time.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)")
  set(convoke_isa arm64)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(arm|thumb)")
  set(convoke_isa arm32)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^riscv")
  set(convoke_isa riscv64)
else()
  set(convoke_isa x86)
endif()
if(WIN32)
  set(convoke_system windows)
elseif(CMAKE_SYSTEM_NAME STREQUAL Generic)
  set(convoke_system bare_metal)
else()
  set(convoke_system linux)
endif()

convoke_sources(library_sources lower moves isa/stubs isa/${convoke_isa} os/${convoke_system} runtime)
add_library(convoke_objects OBJECT ${library_sources} src/isa/${convoke_isa}/gates.S)
if(convoke_system STREQUAL linux)
  target_sources(convoke_objects PRIVATE src/os/linux/finally.c)
  set(convoke_shared_sources src/os/linux/unwinder.c)
  set_source_files_properties(src/os/linux/finally.c ${convoke_shared_sources} PROPERTIES
                              COMPILE_OPTIONS "-O2;-fexceptions;-fvisibility=hidden")
endif()
set_target_properties(convoke_objects PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden
                                                 VISIBILITY_INLINES_HIDDEN ON)

# What the library's own code, and the libffi replacement's, is compiled and linked with.
add_library(convoke_freestanding INTERFACE)
target_include_directories(convoke_freestanding INTERFACE include src)
target_compile_options(convoke_freestanding INTERFACE $<$<STREQUAL:${convoke_isa},x86>:-fcf-protection>
  "$<$<COMPILE_LANGUAGE:CXX>:-O2;-fno-exceptions;-fno-rtti;-fasynchronous-unwind-tables;-fstack-clash-protection>"
  "$<$<COMPILE_LANGUAGE:CXX>:-ffunction-sections;-fdata-sections;-fno-plt;-fno-semantic-interposition>")
target_link_options(convoke_freestanding INTERFACE -static-libgcc
  LINKER:--gc-sections,--as-needed,-Bsymbolic-functions,-z,relro,-z,now)
target_link_libraries(convoke_objects PRIVATE convoke_freestanding)

add_library(convoke_static STATIC $<TARGET_OBJECTS:convoke_objects>)
add_library(convoke SHARED $<TARGET_OBJECTS:convoke_objects> ${convoke_shared_sources})
target_link_libraries(convoke PRIVATE $<BUILD_INTERFACE:convoke_freestanding>)
set_target_properties(convoke PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
set_target_properties(convoke_static PROPERTIES OUTPUT_NAME convoke EXPORT_NAME static)
foreach(library convoke convoke_static)
  target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                               $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  set_target_properties(${library} PROPERTIES LIBRARY_OUTPUT_DIRECTORY lib ARCHIVE_OUTPUT_DIRECTORY lib)
endforeach()
add_library(convoke::convoke ALIAS convoke)
add_library(convoke::static ALIAS convoke_static)
