convoke_test(call_tests convoke_headers convoke_tool)

# The tests hand subject.cpp or shop.hpp to `convoke call` as SOURCE, and its library as LIBRARY.
add_library(call_subject MODULE subject/subject.cpp)
add_library(call_shop MODULE subject/shop.cpp)
add_dependencies(call_tests call_subject call_shop)
target_compile_definitions(call_tests PRIVATE SUBJECT_LIBRARY="$<TARGET_FILE:call_subject>"
                                              SHOP_LIBRARY="$<TARGET_FILE:call_shop>")
