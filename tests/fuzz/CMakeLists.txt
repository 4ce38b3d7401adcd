# Each file here is a libFuzzer target, whose first line lists the sources that it needs.
# A script NAME.seeds, if there is one, makes the inputs that it starts from.
# A test runs it briefly, from a fixed seed; run build/release/tests/fuzz/fuzz_NAME for longer.
find_program(FUZZ_COMPILER clang++-19 REQUIRED)
set(flags -std=c++20 -O1 -g1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)

file(GLOB fuzzers CONFIGURE_DEPENDS *.cpp)
foreach(fuzzer ${fuzzers})
  cmake_path(GET fuzzer STEM name)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${fuzzer})
  file(STRINGS ${fuzzer} listed REGEX "^// (sources: )?src/")
  string(REGEX MATCHALL "src/[^ ;]+" sources "${listed}")
  set(objects "")
  foreach(source ${sources} tests/fuzz/${name}.cpp)
    string(MAKE_C_IDENTIFIER ${source} object)
    list(APPEND objects ${object}.o)
    if(NOT object IN_LIST built)
      list(APPEND built ${object})
      add_custom_command(OUTPUT ${object}.o DEPENDS ${PROJECT_SOURCE_DIR}/${source} DEPFILE ${object}.d
        COMMAND ${FUZZ_COMPILER} ${flags} -I${PROJECT_SOURCE_DIR}/src -I${PROJECT_SOURCE_DIR}/include
                -isystem ${llvm_includedir} -MD -MF ${object}.d -c ${PROJECT_SOURCE_DIR}/${source} -o ${object}.o)
    endif()
  endforeach()
  add_custom_command(OUTPUT fuzz_${name} DEPENDS ${objects}
    COMMAND ${FUZZ_COMPILER} ${flags} ${objects} $<TARGET_LINKER_FILE:fmt::fmt> ${CONVOKE_LLVM_LIBRARY} -o fuzz_${name})
  list(APPEND programs fuzz_${name})
  set(corpus "")
  set(runs 30000)
  set(seeds ${CMAKE_CURRENT_SOURCE_DIR}/${name}.seeds)
  if(EXISTS ${seeds})
    add_custom_command(OUTPUT ${name}.seeded DEPENDS ${seeds}
      COMMAND sh -ec "rm -rf ${name} && mkdir ${name} && cd ${name} && sh '${seeds}' && touch ../${name}.seeded" VERBATIM)
    list(APPEND programs ${name}.seeded)
    set(corpus ${name})
    set(runs 3000)
  endif()
  # Compared values include addresses, which would make each run differ.
  add_test(NAME fuzz_${name} COMMAND ./fuzz_${name} -seed=1 -runs=${runs} -max_total_time=20 -verbosity=0
                                     -use_cmp=0 ${corpus})
endforeach()
add_custom_target(fuzzers ALL DEPENDS ${programs})

# Never built: it gives the linter these files' flags.
add_library(fuzzers_for_lint OBJECT EXCLUDE_FROM_ALL ${fuzzers})
target_link_libraries(fuzzers_for_lint PRIVATE convoke_tool)
