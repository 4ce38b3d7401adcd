file(GLOB sources CONFIGURE_DEPENDS *.cpp rows/*.cpp engines/*.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")

# Nothing refers to a file of rows, so an archive would drop it.
add_library(harness_objects OBJECT ${sources})
convoke_unite(harness_objects)
target_link_libraries(harness_objects PUBLIC convoke_tool test_process)
# These work on every byte of every call.
set_source_files_properties(batch.cpp places.cpp probe.cpp program.cpp trial.cpp engines/story.cpp
                            PROPERTIES COMPILE_OPTIONS -O1)

add_executable(convoke_harness main.cpp)
target_link_libraries(convoke_harness PRIVATE harness_objects CLI11::CLI11)
set_target_properties(convoke_harness PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_subdirectory(selftest)
if(CONVOKE_SANITIZED_TOOL)
  return()
endif()

foreach(shard RANGE 5)
  add_test(NAME harness_rows_${shard} COMMAND convoke_harness "!(runtime/*|libffi/*|deduced/*)" --shard ${shard} 6)
endforeach()
# By target, so that each engine is compiled once.
foreach(targets x86_64 i686-linux i686-windows aarch64 arm riscv64 thumbv7em)
  add_test(NAME harness_runtime_${targets} COMMAND convoke_harness "@(runtime|libffi|deduced)/${targets}*")
endforeach()
