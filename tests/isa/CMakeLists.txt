file(GLOB assemblers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/isa/*/assembler.cpp)
find_package(fmt REQUIRED)
convoke_test(isa_test fmt::fmt)
target_sources(isa_test PRIVATE ${assemblers})
