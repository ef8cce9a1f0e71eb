add_executable(delta_bench_worker delta/worker/worker.cc delta/worker/allocations.cc)
target_link_libraries(delta_bench_worker PRIVATE ingle_delta)
set_target_properties(delta_bench_worker PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(lnt_bench lnt/baseline.cc lnt/made_blob.cc lnt/main.cc lnt/served.cc)
target_link_libraries(lnt_bench PRIVATE ingle_lnt ingle_collect BZip2::BZip2)
set_target_properties(lnt_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
