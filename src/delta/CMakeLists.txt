ingle_folder(delta USES base LIBRARIES PkgConfig::libxxhash)
