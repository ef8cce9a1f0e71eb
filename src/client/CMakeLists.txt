ingle_folder(client USES profile settings LIBRARIES PkgConfig::libcurl simdjson::simdjson)
