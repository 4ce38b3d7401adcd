file(GLOB assemblers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/isa/*/assembler.cpp)
convoke_test(isa_test)
target_sources(isa_test PRIVATE ${assemblers})
