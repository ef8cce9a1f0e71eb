ingle_folder(collect USES delta formats LIBRARIES PkgConfig::libcurl PkgConfig::yaml-cpp)
