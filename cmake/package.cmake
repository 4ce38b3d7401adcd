# Debian packages, one for each component: `cpack --config build/release/CPackConfig.cmake`.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_CONTACT "The Convoke maintainers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")

function(convoke_package component name section description)
  string(TOUPPER ${component} key)
  list(JOIN ARGN ", " depends)
  set(CPACK_DEBIAN_${key}_PACKAGE_NAME ${name} PARENT_SCOPE)
  set(CPACK_DEBIAN_${key}_PACKAGE_SECTION ${section} PARENT_SCOPE)
  set(CPACK_DEBIAN_${key}_DESCRIPTION ${description} PARENT_SCOPE)
  set(CPACK_DEBIAN_${key}_PACKAGE_DEPENDS ${depends} PARENT_SCOPE)
endfunction()

set(same "(= ${PROJECT_VERSION})")
convoke_package(library libconvoke0 libs "The library that makes calls, callbacks and adapters at run time.")
convoke_package(development libconvoke-dev libdevel "Headers, the static library, and files for CMake and pkg-config."
                "libconvoke0 ${same}" libc6-dev)
convoke_package(libffi convoke-libffi libs "A faster libffi.so.8, in a folder of its own.")
# Clang's own headers, such as stdarg.h, are read at run time.
convoke_package(tool convoke devel "The tool that explains, checks and makes calls." "convoke-libffi ${same}"
                libclang-common-19-dev)
convoke_package(headers libconvoke-headers-dev libdevel "The library that makes callables from C and C++ headers."
                "libconvoke-dev ${same}" libclang-cpp19-dev llvm-19-dev libclang-common-19-dev libfmt-dev)
set(CPACK_DEBIAN_TOOL_PACKAGE_RECOMMENDS "libc6-dev, g++")

include(CPack)
