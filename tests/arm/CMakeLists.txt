# The delta and its tests with no library to link, so that a bare cross compiler can build them. `./dev test arm` does.
cmake_minimum_required(VERSION 3.21)
project(IngleArm LANGUAGES CXX)

set(INGLE_GOOGLETEST /usr/src/googletest/googletest CACHE PATH "The sources of googletest")

cmake_path(SET src NORMALIZE ${PROJECT_SOURCE_DIR}/../../src)
include(../../cmake/compiler.cmake)
include_directories(${src})
add_compile_definitions(FMT_HEADER_ONLY INGLE_WITHOUT_GZIP)

file(GLOB sources CONFIGURE_DEPENDS ${src}/delta/*.cc)
set(tests ${sources})
list(FILTER sources EXCLUDE REGEX "_test\\.cc$")
list(FILTER tests INCLUDE REGEX "_test\\.cc$")
add_library(delta STATIC ${sources} ${src}/base/cpu.cc)

add_executable(print_deltas print_deltas.cc)
target_link_libraries(print_deltas PRIVATE delta)

set(helpers base/protobuf.cc formats/pprof/parse.cc formats/pprof/serialize.cc delta/testing/made_profile.cc
            collect/reference_delta.cc collect/reference_delta_identity.cc collect/testing/delta_comparison.cc
            collect/testing/random_process.cc)
list(TRANSFORM helpers PREPEND ${src}/)
add_library(helpers STATIC ${helpers})
target_link_libraries(helpers PUBLIC delta)

add_executable(make_scrapes make_scrapes.cc)
target_link_libraries(make_scrapes PRIVATE helpers)

add_library(gtest STATIC ${INGLE_GOOGLETEST}/src/gtest-all.cc ${INGLE_GOOGLETEST}/src/gtest_main.cc)
target_include_directories(gtest SYSTEM PUBLIC ${INGLE_GOOGLETEST}/include PRIVATE ${INGLE_GOOGLETEST})
target_compile_options(gtest PUBLIC -O0 PRIVATE -w) # Tests are long to optimise and short to run.

add_executable(delta_test ${tests} ${src}/delta/testing/stream_fixture.cc ${src}/collect/delta_property_test.cc)
target_link_libraries(delta_test PRIVATE helpers gtest)
