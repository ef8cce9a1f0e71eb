ingle_folder(native USES symbols LIBRARIES PkgConfig::libdw PkgConfig::libelf PkgConfig::libzstd ${CMAKE_DL_LIBS})
