# LLVM's CMake package demands libraries that the tool does not use, so ask llvm-config.
find_program(CONVOKE_LLVM_CONFIG NAMES llvm-config-19 llvm-config REQUIRED)
foreach(place includedir libdir bindir)
  execute_process(COMMAND ${CONVOKE_LLVM_CONFIG} --${place} OUTPUT_VARIABLE llvm_${place}
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endforeach()
find_library(CONVOKE_LLVM_LIBRARY LLVM PATHS ${llvm_libdir} NO_DEFAULT_PATH REQUIRED)
find_library(CONVOKE_CLANG_LIBRARY clang-cpp PATHS ${llvm_libdir} NO_DEFAULT_PATH REQUIRED)
find_package(fmt REQUIRED)
find_package(CLI11 REQUIRED)

add_library(convoke_llvm INTERFACE)
target_include_directories(convoke_llvm SYSTEM INTERFACE ${llvm_includedir})
target_link_libraries(convoke_llvm INTERFACE ${CONVOKE_LLVM_LIBRARY})

convoke_sources(clang_sources import/clang)
add_library(convoke_clang OBJECT ${clang_sources})
convoke_unite(convoke_clang)
target_include_directories(convoke_clang PRIVATE src)
target_link_libraries(convoke_clang PRIVATE convoke_static convoke_llvm fmt::fmt)
# GCC 12 sees a null `this` on a path in Clang's headers that never runs.
target_compile_options(convoke_clang PRIVATE -Wno-nonnull)

convoke_sources(tool_sources common declaration symbols import binary compare headers report commands)
list(REMOVE_ITEM tool_sources ${clang_sources})
# Listings are written for every instruction set, and the library has only the host's.
file(GLOB assemblers CONFIGURE_DEPENDS src/isa/*/assembler.cpp)
list(REMOVE_ITEM assemblers ${library_sources})
add_library(convoke_tool STATIC ${tool_sources} ${assemblers} $<TARGET_OBJECTS:convoke_clang>)
convoke_unite(convoke_tool)
target_include_directories(convoke_tool PUBLIC src)
target_compile_definitions(convoke_tool PRIVATE CONVOKE_LLVM_BINDIR="${llvm_bindir}")
target_link_libraries(convoke_tool PUBLIC convoke_static convoke_llvm fmt::fmt PRIVATE ${CONVOKE_CLANG_LIBRARY})
include(cmake/assets.cmake OPTIONAL)

convoke_sources(cli_sources cli)
add_executable(convoke_cli ${cli_sources})
convoke_unite(convoke_cli)
target_compile_definitions(convoke_cli PRIVATE CONVOKE_VERSION="${PROJECT_VERSION}")
target_link_libraries(convoke_cli PRIVATE convoke_tool CLI11::CLI11 ${CMAKE_DL_LIBS})
set_target_properties(convoke_cli PROPERTIES OUTPUT_NAME convoke RUNTIME_OUTPUT_DIRECTORY bin)
set_source_files_properties(src/cli/run.cpp PROPERTIES
  COMPILE_DEFINITIONS CONVOKE_LIBFFI_FROM_BINDIR="../${CMAKE_INSTALL_LIBDIR}/convoke/libffi.so.8")
add_dependencies(convoke_cli convoke_libffi)
install(TARGETS convoke_cli COMPONENT tool)

# Installs what `convoke ARGN` prints.
function(install_printed file folder)
  set(path ${PROJECT_BINARY_DIR}/printed/${file})
  add_custom_command(TARGET convoke_cli POST_BUILD COMMAND convoke_cli ${ARGN} > ${path} BYPRODUCTS ${path})
  install(FILES ${path} DESTINATION ${folder} COMPONENT tool)
endfunction()
install_printed(convoke.1 ${CMAKE_INSTALL_MANDIR}/man1 manual)
install_printed(convoke ${CMAKE_INSTALL_DATADIR}/bash-completion/completions completion bash)
install_printed(_convoke ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions completion zsh)
install_printed(convoke.fish ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d completion fish)
install(DIRECTORY docs TYPE DOC COMPONENT tool)
install(FILES README.md CHANGELOG.md TYPE DOC COMPONENT tool)
