ingle_folder(formats USES symbols lnt LIBRARIES PkgConfig::libzstd simdjson::simdjson)
