# The tests read deltas back with the ordinary pprof parser.
ingle_folder(delta USES base LIBRARIES PkgConfig::libxxhash TEST_USES formats)
