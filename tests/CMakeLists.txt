add_library(test_support INTERFACE)
target_include_directories(test_support INTERFACE . ${PROJECT_SOURCE_DIR}/src)
# Optimising test bodies would double the build for nothing.
target_compile_options(test_support INTERFACE -O0 -Wno-psabi)

add_library(test_process STATIC EXCLUDE_FROM_ALL support/process.cpp)
target_include_directories(test_process PUBLIC . ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(test_process PRIVATE CONVOKE_BINARY_DIR="${PROJECT_BINARY_DIR}"
                                                CONVOKE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

if(CMAKE_CROSSCOMPILING)
  # Distributions build GoogleTest for the host alone. This one has no matchers.
  set(googletest /usr/src/googletest/googletest)
  add_library(googletest STATIC EXCLUDE_FROM_ALL ${googletest}/src/gtest-all.cc ${googletest}/src/gtest_main.cc)
  target_include_directories(googletest SYSTEM PUBLIC ${googletest}/include PRIVATE ${googletest})
  target_compile_options(googletest PRIVATE -O0 -w -Wno-psabi)
  target_link_libraries(test_support INTERFACE googletest)
else()
  find_package(GTest REQUIRED)
  target_link_libraries(test_support INTERFACE test_process GTest::gmock GTest::gtest_main)
endif()

if(MINGW)
  target_include_directories(googletest BEFORE PUBLIC support/mingw)
  # Programs find the compiler's DLLs beside Convoke's.
  list(GET CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES 0 compiler_folder)
  file(GLOB compiler_dlls ${compiler_folder}/libgcc_s*.dll ${compiler_folder}/libstdc++*.dll)
  file(COPY ${compiler_dlls} DESTINATION ${PROJECT_BINARY_DIR}/bin)
endif()

# Builds the C++ files of the current folder into one test program.
function(convoke_test name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name} ${sources})
  convoke_unite(${name})
  target_link_libraries(${name} PRIVATE test_support ${ARGN})
  if(NOT CONVOKE_SANITIZED_TOOL)
    add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
  elseif(NOT name MATCHES "^(browser|project|harness)_")
    add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
    # LLVM's own libraries are not instrumented, so they never undo what its headers poison. Clang leaks on purpose.
    set_tests_properties(${name} PROPERTIES ENVIRONMENT
      "ASAN_OPTIONS=allow_user_poisoning=0:detect_leaks=0:abort_on_error=1;UBSAN_OPTIONS=abort_on_error=1")
  endif()
  if(TARGET convoke_cli AND convoke_tool IN_LIST ARGN)
    add_dependencies(${name} convoke_cli)
  endif()
endfunction()

file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
list(TRANSFORM suites REPLACE "/CMakeLists.txt$" "")
if(convoke_system STREQUAL bare_metal)
  list(FILTER suites INCLUDE REGEX "^firmware$")
elseif(convoke_system STREQUAL windows)
  list(FILTER suites INCLUDE REGEX "^(runtime|cxx|windows)$")
elseif(NOT CONVOKE_TOOL)
  list(FILTER suites INCLUDE REGEX "^(runtime|cxx|libffi|stress)$")
elseif(CONVOKE_SANITIZED_TOOL)
  # The libraries have sanitized builds of their own.
  list(FILTER suites EXCLUDE REGEX "^(runtime|cxx|libffi|stress|fuzz|firmware|windows)$")
else()
  list(REMOVE_ITEM suites firmware windows)
endif()
if(NOT TARGET convoke_libffi)
  list(REMOVE_ITEM suites libffi)
endif()
foreach(suite ${suites})
  add_subdirectory(${suite})
endforeach()
