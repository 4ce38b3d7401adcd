# convoke::headers: header import as a static library, from the same objects as the tool.
add_library(convoke_headers STATIC $<TARGET_OBJECTS:convoke_clang>
  "$<FILTER:$<TARGET_OBJECTS:convoke_tool>,INCLUDE,convoke_tool[.]dir.*src[/_](common|declaration|symbols|import|headers)[/_]>")
add_dependencies(convoke_headers convoke_tool)
# It may be linked into a module. Nothing replaces its functions there, so the tool loses no inlining.
set_target_properties(convoke_clang convoke_tool PROPERTIES POSITION_INDEPENDENT_CODE ON)
foreach(part convoke_clang convoke_tool)
  target_compile_options(${part} PRIVATE -fno-semantic-interposition)
endforeach()
# By path, so that a program which uses the package has nothing more to find.
get_target_property(fmt_library fmt::fmt LOCATION)
target_link_libraries(convoke_headers PUBLIC convoke_static
  PRIVATE ${CONVOKE_CLANG_LIBRARY} ${CONVOKE_LLVM_LIBRARY} ${fmt_library} ${CMAKE_DL_LIBS} stdc++ m)
set_target_properties(convoke_headers PROPERTIES OUTPUT_NAME convoke-headers EXPORT_NAME headers
                                                 ARCHIVE_OUTPUT_DIRECTORY lib)
add_library(convoke::headers ALIAS convoke_headers)

install(TARGETS convoke_headers EXPORT convoke-headers COMPONENT headers)
install(EXPORT convoke-headers NAMESPACE convoke:: DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/convoke COMPONENT headers)
