# ingle_embed(TARGET HEADER FUNCTION file...)
#
# Adds to TARGET the definition of `std::string_view ingle::FUNCTION(std::string_view name)`, which HEADER declares. It
# gives the content of the file of that name. The assembler includes the files, which is far quicker than compiling
# them as arrays.
function(ingle_embed target header function)
  set(definitions "")
  set(entries "")
  foreach(path IN LISTS ARGN)
    get_filename_component(name ${path} NAME)
    string(MAKE_C_IDENTIFIER "ingle_file_${name}" symbol)
    string(APPEND definitions
      "asm(R\"(.pushsection .rodata\n${symbol}: .incbin \"${path}\"\n${symbol}_end:\n.popsection)\");\n"
      "extern \"C\" const char ${symbol}[], ${symbol}_end[];\n")
    string(APPEND entries "  if (name == \"${name}\") return {${symbol}, ${symbol}_end};\n")
  endforeach()

  set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded_files.cc)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
// Written by cmake/embed.cmake.
#include "@header@"

@definitions@
std::string_view ingle::@function@(std::string_view name) {
@entries@  return {};
}
]])
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS "${ARGN}")
  target_sources(${target} PRIVATE ${source})
endfunction()
