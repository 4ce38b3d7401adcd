# Alignment keeps the luck of code placement out of the comparison.
add_compile_options(-O2 -falign-functions=64 -falign-loops=64)

add_library(bench_compiled SHARED compiled.cpp)
target_include_directories(bench_compiled PUBLIC ${PROJECT_SOURCE_DIR}/include)

add_library(bench_shared STATIC subject.cpp timing.cpp)
target_link_libraries(bench_shared PUBLIC bench_compiled convoke)

add_executable(bench_calls calls.cpp table.cpp)
target_link_libraries(bench_calls PRIVATE bench_shared)

if(TARGET convoke_libffi AND NOT WIN32)
  target_sources(bench_shared PRIVATE libffi.cpp)
  target_include_directories(bench_shared PUBLIC ${PROJECT_SOURCE_DIR}/include/convoke/libffi)
  target_sources(bench_calls PRIVATE peers.cpp)
endif()

if(NOT CMAKE_CROSSCOMPILING)
  find_package(fmt REQUIRED)
  add_executable(bench_costs costs.cpp)
  target_link_libraries(bench_costs PRIVATE bench_shared test_process fmt::fmt)

  add_executable(bench_one_call clients/one_call.c)
  target_link_libraries(bench_one_call PRIVATE ffi)
endif()

if(TARGET convoke_headers)
  add_executable(bench_headers headers.cpp timing.cpp)
  target_link_libraries(bench_headers PRIVATE convoke_headers)
endif()
