ingle_folder(cli USES report server sources)

add_executable(ingle main.cc)
target_link_libraries(ingle PRIVATE ingle_cli)
target_compile_definitions(ingle PRIVATE INGLE_VERSION="${PROJECT_VERSION}")
target_compile_options(ingle PRIVATE -O1) # Nearly all of it is CLI11, which is slow to optimise and runs once.
set_target_properties(ingle PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
