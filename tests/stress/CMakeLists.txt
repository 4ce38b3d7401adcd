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
