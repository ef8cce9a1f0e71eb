# libingle-delta, static and shared. Of its dependencies only libdeflate is linked; the others are used as headers.
find_package(PkgConfig REQUIRED)
pkg_check_modules(libdeflate REQUIRED QUIET libdeflate)
pkg_check_modules(headers REQUIRED QUIET fmt libxxhash)

set(src ${PROJECT_SOURCE_DIR}/src)
file(GLOB sources CONFIGURE_DEPENDS ${src}/delta/*.cc ${src}/library/*.cc)
list(FILTER sources EXCLUDE REGEX "_test\\.cc$")
add_library(delta_objects OBJECT ${sources} ${src}/base/cpu.cc ${src}/base/gzip_codec.cc)
target_include_directories(delta_objects PRIVATE ${src} ${PROJECT_SOURCE_DIR}/include)
target_include_directories(delta_objects SYSTEM PRIVATE ${libdeflate_INCLUDE_DIRS} ${headers_INCLUDE_DIRS})
target_compile_definitions(delta_objects PRIVATE FMT_HEADER_ONLY INGLE_VERSION="${PROJECT_VERSION}")
target_compile_options(delta_objects PRIVATE $<$<CONFIG:Release>:-O3>)
set_target_properties(delta_objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

# What a C or Go program must link beside the static library.
set(cxx_runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(FILTER cxx_runtime INCLUDE REGEX "c\\+\\+|^m$")
list(TRANSFORM cxx_runtime PREPEND -l)
set(private_libraries ${libdeflate_LDFLAGS} ${cxx_runtime})

include(GNUInstallDirs)
add_library(delta SHARED $<TARGET_OBJECTS:delta_objects>)
add_library(delta_static STATIC $<TARGET_OBJECTS:delta_objects>)
foreach(target delta delta_static)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ingle-delta)
  target_link_libraries(${target} PRIVATE ${private_libraries})
  target_include_directories(${target} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endforeach()

# The soname counts breaks of the C interface, of which there are to be none. It does not follow Ingle's version.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(delta PROPERTIES SOVERSION 1 LINK_DEPENDS ${exports})
target_link_options(delta PRIVATE LINKER:--version-script=${exports} LINKER:--no-undefined LINKER:--as-needed)

install(TARGETS delta delta_static EXPORT IngleDelta)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ingle TYPE INCLUDE)

# The package files name no absolute path of their own, so an installed prefix can be moved.
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/IngleDelta)
write_basic_package_version_file(IngleDeltaConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT IngleDelta NAMESPACE Ingle:: FILE IngleDeltaConfig.cmake DESTINATION ${package_folder})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/IngleDeltaConfigVersion.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH includedir_from_libdir ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN private_libraries " " private_flags)
foreach(name ingle-delta ingle-delta-static)
  configure_file(${name}.pc.in ${name}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()
