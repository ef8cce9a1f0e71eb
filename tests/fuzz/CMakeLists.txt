# A project of its own, because libFuzzer needs clang. `./dev test fuzz` builds it: see docs/architecture/fuzzing.md.
cmake_minimum_required(VERSION 3.21)
project(IngleFuzz LANGUAGES CXX)

cmake_path(SET src NORMALIZE ${PROJECT_SOURCE_DIR}/../../src)
set(INGLE_SANITIZE ON)
include(../../cmake/compiler.cmake)
add_compile_options(-O1 -g1 -DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)

find_package(PkgConfig REQUIRED)
pkg_check_modules(libraries REQUIRED QUIET IMPORTED_TARGET fmt libdeflate libisal liblz4 libxxhash libzstd)
find_package(BZip2 REQUIRED)
find_package(simdjson REQUIRED)
find_library(libiberty iberty REQUIRED)

# add_sources(NAME PATTERN... [EXCEPT REGEX...]) makes a library of the files under src/ that match, less the tests.
function(add_sources name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" EXCEPT)
  list(TRANSFORM arg_UNPARSED_ARGUMENTS PREPEND ${src}/ OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  foreach(unwanted ".*_test" ${arg_EXCEPT})
    list(FILTER sources EXCLUDE REGEX "/${unwanted}\\.cc$")
  endforeach()
  add_library(${name} STATIC EXCLUDE_FROM_ALL ${sources})
  target_include_directories(${name} PUBLIC ${src})
  target_compile_options(${name} PRIVATE -fsanitize=fuzzer-no-link)
  target_link_libraries(${name} PUBLIC PkgConfig::libraries)
endfunction()

add_sources(wire base/protobuf.cc formats/pprof/parse.cc formats/pprof/serialize.cc)
add_sources(deltas base/cpu.cc delta/*.cc collect/reference_delta*.cc collect/testing/delta_comparison.cc)
# A new reader needs no entry. What no reader uses is left out, to keep the build short.
add_sources(readers base/*.cc profile/*.cc lnt/*.cc formats/*.cc formats/*/*.cc
            symbols/demangle.cc symbols/libiberty.cc symbols/short_name.cc
            EXCEPT "base/(cpu|json_writer|deadline|log|metrics|pattern|protobuf|repeater|worker_pool)"
                   "testing/[^/]*"
                   "profile/(filter|label_matcher|model_bytes|series|summary|transfer)"
                   "formats/(pprof/parse|pprof/serialize|pprof_sum|folded_write|speedscope_write|merged_stacks)")
target_link_libraries(deltas PUBLIC wire)
target_link_libraries(readers PUBLIC wire BZip2::BZip2 simdjson::simdjson ${libiberty})

add_library(helpers STATIC mutation.cc wrapping.cc)
target_link_libraries(helpers PUBLIC wire)

add_executable(delta_fuzzer delta_fuzzer.cc)
target_link_libraries(delta_fuzzer PRIVATE helpers deltas -fsanitize=fuzzer)
add_executable(reader_fuzzer reader_fuzzer.cc profile_checks.cc ${src}/formats/testing/lazy_comparison.cc)
target_link_libraries(reader_fuzzer PRIVATE helpers readers -fsanitize=fuzzer)
add_executable(lnt_fuzzer lnt_fuzzer.cc)
target_link_libraries(lnt_fuzzer PRIVATE helpers readers -fsanitize=fuzzer)

add_executable(sort_seeds sort_seeds.cc)
target_link_libraries(sort_seeds PRIVATE helpers readers)
add_executable(make_seeds EXCLUDE_FROM_ALL make_seeds.cc ${src}/delta/testing/made_profile.cc)
target_link_libraries(make_seeds PRIVATE readers)
