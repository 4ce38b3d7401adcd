# A DLL in Microsoft's ABI, which itself uses Convoke's header and DLL.
find_program(CONVOKE_CLANGXX clang++-19 REQUIRED)
find_program(CONVOKE_LLD_LINK lld-link-19 REQUIRED)
string(REPLACE i686 x86 machine ${CMAKE_SYSTEM_PROCESSOR})
string(REPLACE x86_64 x64 machine ${machine})
set(msvc ${CMAKE_CURRENT_SOURCE_DIR}/msvc)
set(subject ${PROJECT_BINARY_DIR}/bin/subject.dll)
add_custom_command(OUTPUT ${subject} DEPENDS msvc/subject.cpp msvc/msvcrt.def ${PROJECT_SOURCE_DIR}/include/convoke/msvc.h convoke
  COMMAND ${CONVOKE_CLANGXX} --target=${CMAKE_SYSTEM_PROCESSOR}-pc-windows-msvc -O1 -msse2 -Wall -Wextra -Werror
          -ffreestanding -fno-rtti -fno-stack-protector -I${PROJECT_SOURCE_DIR}/include -c ${msvc}/subject.cpp
          -o subject.obj
  COMMAND ${CONVOKE_LLD_LINK} /lib /machine:${machine} /def:${msvc}/msvcrt.def /out:msvcrt.lib
  COMMAND ${CONVOKE_LLD_LINK} /lib /machine:${machine} /def:${PROJECT_BINARY_DIR}/lib/convoke.def /out:convoke.lib
  COMMAND ${CONVOKE_LLD_LINK} /dll /nodefaultlib /noentry /safeseh:no /alternatename:__CxxThrowException@8=__CxxThrowException
          subject.obj msvcrt.lib convoke.lib /out:${subject})

convoke_test(windows_test convoke)
target_sources(windows_test PRIVATE ${subject})

# The other suites take the static library and the compiler's DLLs.
add_executable(all_static programs/all_static.cpp)
target_link_libraries(all_static PRIVATE convoke_static -static)
target_compile_options(all_static PRIVATE -O0)
add_test(NAME all_static COMMAND all_static)
