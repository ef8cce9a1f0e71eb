ingle_folder(formats USES symbols LIBRARIES PkgConfig::libzstd simdjson::simdjson)
