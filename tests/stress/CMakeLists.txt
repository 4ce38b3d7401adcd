# An emulator's own threads, forks and memory would be under test.
if(CMAKE_CROSSCOMPILING_EMULATOR)
  set_directory_properties(PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

add_library(stress_subject OBJECT subject/subject.cpp)
target_link_libraries(stress_subject PUBLIC convoke_static ${CMAKE_DL_LIBS})
target_compile_options(stress_subject PUBLIC -O1)

add_executable(soak soak/main.cpp)
target_link_libraries(soak PRIVATE stress_subject)
target_compile_definitions(soak PRIVATE CONVOKE_SHARED_LIBRARY="$<TARGET_FILE:convoke>")
add_dependencies(soak convoke)
if(CMAKE_CROSSCOMPILING_EMULATOR)
  return()
endif()
add_test(NAME stress_soak COMMAND soak 2 1)

# The linker sends each request for memory, of both libraries, through faults.cpp.
convoke_test(stress_test stress_subject $<FILTER:$<TARGET_OBJECTS:convoke_libffi>,EXCLUDE,unwinder> convoke_static)
target_include_directories(stress_test PRIVATE ${PROJECT_SOURCE_DIR}/include/convoke/libffi)
target_compile_definitions(stress_test PRIVATE CONVOKE_SHARED_LIBRARY="$<TARGET_FILE:convoke>"
                                               CONVOKE_LIBFFI="$<TARGET_FILE:convoke_libffi>")
add_dependencies(stress_test convoke convoke_libffi)
foreach(function malloc free mmap munmap mprotect mremap memfd_create syscall)
  target_link_options(stress_test PRIVATE LINKER:--wrap=${function})
endforeach()
# For the replacement's versioned symbols.
file(CONFIGURE OUTPUT versions.map CONTENT "LIBFFI_CALL_PLAN_8.4 {}; LIBFFI_CALL_PLAN_8.5 {};")
target_link_options(stress_test PRIVATE LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/versions.map)
