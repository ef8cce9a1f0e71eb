ingle_folder(sql USES base LIBRARIES PkgConfig::sqlite3 PkgConfig::libpq)
if(GTest_FOUND)
  target_link_libraries(ingle_sql_testing PRIVATE PkgConfig::libpq)
endif()
