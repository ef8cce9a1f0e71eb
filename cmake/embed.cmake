# ingle_embed(TARGET file...)
#
# Adds the definition of embedded_files() (src/server/page.h) to TARGET. The assembler includes the files, which is
# far quicker than compiling them as arrays.
function(ingle_embed target)
  set(definitions "")
  set(entries "")
  foreach(path IN LISTS ARGN)
    get_filename_component(name ${path} NAME)
    string(MAKE_C_IDENTIFIER "ingle_file_${name}" symbol)
    string(APPEND definitions
      "asm(R\"(.pushsection .rodata\n${symbol}: .incbin \"${path}\"\n${symbol}_end:\n.popsection)\");\n"
      "extern \"C\" const char ${symbol}[], ${symbol}_end[];\n")
    string(APPEND entries "      {\"${name}\", {${symbol}, ${symbol}_end}},\n")
  endforeach()

  set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded_files.cc)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
// Written by cmake/embed.cmake.
#include "server/page.h"

@definitions@
std::span<const ingle::EmbeddedFile> ingle::embedded_files() {
  static const EmbeddedFile files[] = {
@entries@  };
  return files;
}
]])
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS "${ARGN}")
  target_sources(${target} PRIVATE ${source})
endfunction()
