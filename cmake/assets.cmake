# Makes each file of src/report/picture/assets a constant in <report/picture/assets.hpp>: page.css is assets::page_css.
file(GLOB assets CONFIGURE_DEPENDS src/report/picture/assets/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${assets})
set(constants "")
foreach(asset ${assets})
  cmake_path(GET asset FILENAME name)
  string(MAKE_C_IDENTIFIER ${name} name)
  file(READ ${asset} content)
  string(APPEND constants "inline constexpr std::string_view ${name} = R\"asset(${content})asset\";\n")
endforeach()
file(CONFIGURE OUTPUT generated/report/picture/assets.hpp @ONLY
     CONTENT "#pragma once\n#include <string_view>\nnamespace convoke::assets {\n@constants@}\n")
target_include_directories(convoke_tool PRIVATE ${PROJECT_BINARY_DIR}/generated)
