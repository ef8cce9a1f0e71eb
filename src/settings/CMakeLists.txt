ingle_folder(settings USES base LIBRARIES PkgConfig::yaml-cpp)
