include(${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
include(${PROJECT_SOURCE_DIR}/cmake/web.cmake)

ingle_folder(server USES collect query report LIBRARIES PkgConfig::libmicrohttpd simdjson::simdjson)
ingle_build_page(page_files)
ingle_embed(ingle_server ${page_files} ${PROJECT_SOURCE_DIR}/docs/openapi.yaml)
