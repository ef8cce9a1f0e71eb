ingle_folder(query USES analysis store LIBRARIES PkgConfig::re2)
