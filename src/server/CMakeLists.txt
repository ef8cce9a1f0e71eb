include(${PROJECT_SOURCE_DIR}/cmake/embed.cmake)

ingle_folder(server USES access cluster collect grafana jobs report runs
  LIBRARIES PkgConfig::gnutls PkgConfig::libmicrohttpd simdjson::simdjson)
ingle_embed(ingle_server server/page.h api_file ${PROJECT_SOURCE_DIR}/docs/openapi.yaml)
