ingle_folder(store USES profile sql LIBRARIES PkgConfig::gnutls PkgConfig::libcurl)
