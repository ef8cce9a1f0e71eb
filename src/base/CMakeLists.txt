ingle_folder(base LIBRARIES PkgConfig::libdeflate PkgConfig::libisal PkgConfig::liblz4 PkgConfig::libxxhash PkgConfig::libzstd
             PkgConfig::re2)
target_link_libraries(ingle_base PUBLIC PkgConfig::fmt Threads::Threads)
