ingle_folder(symbols USES profile LIBRARIES ${libiberty})
