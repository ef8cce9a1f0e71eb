add_custom_target(unit_tests)

# ingle_folder(NAME [USES folder...] [LIBRARIES target...] [TEST_USES folder...])
#
# Makes the library ingle_NAME from the .cc files under the current folder, and the test program NAME_test from
# its *_test.cc files. A testing/ subfolder holds helpers for tests, which later folders' tests get too.
# main.cc and a binary/ subfolder are left to the executable.
# The build fails if a file includes a header from a folder that USES does not lead to.
function(ingle_folder name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;LIBRARIES;TEST_USES")
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cc *.h)
  set(sources ${files})
  set(tests ${files})
  set(helpers ${files})
  list(FILTER sources EXCLUDE REGEX "_test\\.cc$|^testing/|^main\\.cc$|^binary/")
  list(FILTER tests INCLUDE REGEX "_test\\.cc$")
  list(FILTER helpers INCLUDE REGEX "^testing/")

  add_library(ingle_${name} STATIC ${sources})
  target_include_directories(ingle_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  list(TRANSFORM arg_USES PREPEND ingle_ OUTPUT_VARIABLE used)
  target_link_libraries(ingle_${name} PUBLIC ${used} PRIVATE ${arg_LIBRARIES})
  ingle_check_includes(${name} "${arg_USES}" "${sources}")

  if(GTest_FOUND)
    ingle_folder_tests(${name} "${arg_USES};${arg_TEST_USES}" "${helpers}" "${tests}" "${arg_LIBRARIES}")
  endif()
endfunction()

function(ingle_check_includes name uses sources)
  set(allowed ${name})
  foreach(used IN LISTS uses)
    get_target_property(inherited ingle_${used} INGLE_FOLDERS) # Fails for a folder that comes later.
    list(APPEND allowed ${inherited})
  endforeach()
  list(REMOVE_DUPLICATES allowed)
  set_target_properties(ingle_${name} PROPERTIES INGLE_FOLDERS "${allowed}")

  set(script ${PROJECT_SOURCE_DIR}/cmake/check_includes.cmake)
  set(stamp ${CMAKE_CURRENT_BINARY_DIR}/includes.checked)
  add_custom_command(
    OUTPUT ${stamp}
    COMMAND ${CMAKE_COMMAND} "-DALLOWED=${allowed}" "-DFILES=${sources}" -DSTAMP=${stamp} -P ${script}
    DEPENDS ${sources} ${script}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMENT "Checking the includes of src/${name}"
    VERBATIM)
  target_sources(ingle_${name} PRIVATE ${stamp})
endfunction()

function(ingle_folder_tests name uses helpers tests libraries)
  list(FILTER uses EXCLUDE REGEX "^$")
  list(TRANSFORM uses REPLACE "(.+)" "ingle_\\1_testing")
  set(helper_sources ${helpers})
  list(FILTER helper_sources INCLUDE REGEX "\\.cc$")
  if(helper_sources)
    add_library(ingle_${name}_testing STATIC EXCLUDE_FROM_ALL ${helpers})
    target_link_libraries(ingle_${name}_testing PUBLIC ingle_${name} ${uses} GTest::gtest)
  else()
    add_library(ingle_${name}_testing INTERFACE)
    target_link_libraries(ingle_${name}_testing INTERFACE ingle_${name} ${uses} GTest::gtest)
  endif()

  if(tests)
    add_executable(${name}_test EXCLUDE_FROM_ALL ${tests})
    target_link_libraries(${name}_test PRIVATE ingle_${name}_testing ${libraries} GTest::gtest_main)
    target_compile_options(${name}_test PRIVATE -O0) # Test bodies are long to optimise and short to run.
    add_dependencies(unit_tests ${name}_test)
    add_test(NAME ${name} COMMAND ${name}_test --gtest_brief=1)
  endif()
endfunction()
