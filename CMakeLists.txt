cmake_minimum_required(VERSION 3.21)
project(Ingle VERSION 0.1.0 LANGUAGES CXX)

option(INGLE_WERROR "Treat compiler warnings as errors" OFF)
option(INGLE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(INGLE_LIBRARY_ONLY "Build libingle-delta in place of the ingle binary" OFF)

include(cmake/compiler.cmake)
if(INGLE_LIBRARY_ONLY)
  add_subdirectory(cmake/library lib)
  return()
endif()

include(cmake/dependencies.cmake)
include(cmake/folder.cmake)
enable_testing()

# A folder may use only those before it in this list. See docs/architecture.md.
set(folders
    base
    delta
    profile
    symbols
    native
    lnt
    formats
    analysis
    compare
    assembly
    report
    sql
    store
    access
    runs
    query
    settings
    client
    collect
    sources
    record
    jobs
    grafana
    cluster
    server
    cli)
foreach(folder IN LISTS folders)
  add_subdirectory(src/${folder})
endforeach()
add_subdirectory(src/library EXCLUDE_FROM_ALL)
add_subdirectory(bench EXCLUDE_FROM_ALL)
add_subdirectory(packaging)
