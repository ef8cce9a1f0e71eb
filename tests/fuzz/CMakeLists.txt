# A project of its own, because libFuzzer needs clang. `./dev test fuzz` builds it: see docs/fuzzing.md.
cmake_minimum_required(VERSION 3.21)
project(IngleFuzz LANGUAGES CXX)

cmake_path(SET src NORMALIZE ${PROJECT_SOURCE_DIR}/../../src)
set(INGLE_SANITIZE ON)
include(../../cmake/compiler.cmake)
add_compile_options(-O1 -g1 -DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)

find_package(PkgConfig REQUIRED)
pkg_check_modules(libraries REQUIRED QUIET IMPORTED_TARGET fmt libdeflate libisal liblz4 libxxhash libzstd)

# add_sources(NAME PATTERN...) makes a library of the files under src/ that match, less the tests.
function(add_sources name)
  list(TRANSFORM ARGN PREPEND ${src}/)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  list(FILTER sources EXCLUDE REGEX "_test\\.cc$")
  add_library(${name} STATIC EXCLUDE_FROM_ALL ${sources})
  target_include_directories(${name} PUBLIC ${src})
  target_compile_options(${name} PRIVATE -fsanitize=fuzzer-no-link)
  target_link_libraries(${name} PUBLIC PkgConfig::libraries)
endfunction()

add_sources(wire base/protobuf.cc formats/pprof_parse.cc formats/pprof_serialize.cc)
add_sources(deltas base/cpu.cc delta/*.cc collect/reference_delta*.cc collect/testing/delta_comparison.cc)
add_sources(reader base/block.cc base/gzip*.cc base/hash.cc base/limits.cc base/text.cc profile/call_tree.cc
            profile/profile*.cc profile/*_builder.cc profile/tree_copy.cc formats/formats.cc formats/pprof_read.cc
            formats/pprof_write.cc)

add_library(mutation STATIC mutation.cc)
target_link_libraries(mutation PUBLIC wire)

function(add_fuzzer name library)
  add_executable(${name}_fuzzer ${name}_fuzzer.cc)
  target_link_libraries(${name}_fuzzer PRIVATE ${library} mutation -fsanitize=fuzzer)
endfunction()
add_fuzzer(delta deltas)
add_fuzzer(pprof reader)

add_executable(make_seeds EXCLUDE_FROM_ALL make_seeds.cc ${src}/delta/testing/made_profile.cc)
target_link_libraries(make_seeds PRIVATE reader)
