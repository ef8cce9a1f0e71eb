# This target is for the unit tests and the linter. cmake/library/ makes the libraries that are installed.
ingle_folder(library USES delta LIBRARIES PkgConfig::libdeflate)
target_include_directories(ingle_library PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(ingle_library PRIVATE INGLE_VERSION="${PROJECT_VERSION}")
