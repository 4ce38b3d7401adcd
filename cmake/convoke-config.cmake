include("${CMAKE_CURRENT_LIST_DIR}/convoke-targets.cmake")
# It is installed with the tool, or from a package of its own.
include("${CMAKE_CURRENT_LIST_DIR}/convoke-headers.cmake" OPTIONAL)
