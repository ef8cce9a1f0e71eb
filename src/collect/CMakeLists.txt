ingle_folder(collect USES query store delta formats
  LIBRARIES PkgConfig::libcurl PkgConfig::libmd PkgConfig::re2 PkgConfig::yaml-cpp simdjson::simdjson)
