ingle_folder(lnt USES base LIBRARIES BZip2::BZip2 PkgConfig::libisal simdjson::simdjson)
