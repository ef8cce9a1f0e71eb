# The tests read deltas back with the ordinary pprof parser.
ingle_folder(delta USES base LIBRARIES PkgConfig::libxxhash TEST_USES formats)
target_compile_options(ingle_delta PRIVATE $<$<CONFIG:Release>:-O3>)
