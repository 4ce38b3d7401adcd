if(CONVOKE_TOOL)
  find_library(RAPIDCHECK_LIBRARY rapidcheck REQUIRED)
  convoke_test(compare_tests convoke_tool ${RAPIDCHECK_LIBRARY})
endif()
