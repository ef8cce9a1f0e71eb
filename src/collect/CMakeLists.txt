ingle_folder(collect USES delta formats
  LIBRARIES PkgConfig::libcurl PkgConfig::libmd PkgConfig::re2 PkgConfig::yaml-cpp simdjson::simdjson)
