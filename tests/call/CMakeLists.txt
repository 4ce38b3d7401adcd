convoke_test(call_tests convoke_headers convoke_tool)

# The tests hand subject.cpp or shop.hpp to `convoke call` as SOURCE, and its library as LIBRARY.
add_library(call_subject MODULE subject/subject.cpp)
add_library(call_shop MODULE subject/shop.cpp)
# A language binding, as its host would load it.
add_library(call_binding MODULE subject/binding.c)
target_link_libraries(call_binding PRIVATE convoke_headers)
if(NOT CONVOKE_SANITIZED_TOOL)
  target_link_options(call_binding PRIVATE LINKER:-z,defs,-z,text)
endif()
add_executable(call_host subject/host.c)
target_link_libraries(call_host PRIVATE ${CMAKE_DL_LIBS})
if(CONVOKE_SANITIZED_TOOL)
  # The address sanitizer looks for `__cxa_throw` once, at the start.
  target_link_libraries(call_host PRIVATE -Wl,--no-as-needed stdc++)
endif()
add_dependencies(call_tests call_subject call_shop call_binding call_host)
target_compile_definitions(call_tests PRIVATE BINDING_MODULE="$<TARGET_FILE:call_binding>" BINDING_HOST="$<TARGET_FILE:call_host>"
                                              SUBJECT_LIBRARY="$<TARGET_FILE:call_subject>"
                                              SHOP_LIBRARY="$<TARGET_FILE:call_shop>")
