convoke_test(libffi_test convoke_libffi)

# The survey is built against each header, and runs on each library.
if(CMAKE_CROSSCOMPILING)
  set(debian ${PROJECT_SOURCE_DIR}/build/toolchains/libffi-${CONVOKE_TARGET})
  set(their_include ${debian}/include)
  set(their_lib ${debian}/lib)
else()
  set(their_include /usr/include/${CMAKE_LIBRARY_ARCHITECTURE})
  set(their_lib /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE})
endif()
set(our_include ${PROJECT_SOURCE_DIR}/include/convoke/libffi)
file(GLOB survey CONFIGURE_DEPENDS programs/survey/*.c)
foreach(header their our)
  add_executable(survey_${header}_header ${survey})
  target_include_directories(survey_${header}_header PRIVATE ${${header}_include})
  target_compile_options(survey_${header}_header PRIVATE -O0 -Wno-psabi)
  target_link_libraries(survey_${header}_header PRIVATE ${their_lib}/libffi.so)
  set_target_properties(survey_${header}_header PROPERTIES SKIP_BUILD_RPATH ON)
endforeach()
add_test(NAME libffi_survey COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/compare ${their_lib} $<TARGET_FILE_DIR:convoke_libffi>
  $<TARGET_FILE:survey_their_header> $<TARGET_FILE:survey_our_header> ${CMAKE_CROSSCOMPILING_EMULATOR})

# Real programs, through `convoke run`.
if(TARGET convoke_cli)
  add_subdirectory(clients)
endif()
