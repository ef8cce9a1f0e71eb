ingle_folder(access USES store LIBRARIES PkgConfig::libmd)
