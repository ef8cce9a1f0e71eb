ingle_folder(collect USES client query store delta formats LIBRARIES PkgConfig::libmd PkgConfig::re2 simdjson::simdjson)
