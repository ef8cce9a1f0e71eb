ingle_folder(store USES profile LIBRARIES PkgConfig::sqlite3)
