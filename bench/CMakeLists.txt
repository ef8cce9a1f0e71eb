add_executable(delta_bench_worker delta/worker/worker.cc delta/worker/allocations.cc)
target_link_libraries(delta_bench_worker PRIVATE ingle_delta)
set_target_properties(delta_bench_worker PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(lnt_bench lnt/baseline.cc lnt/made_blob.cc lnt/main.cc lnt/served.cc)
target_link_libraries(lnt_bench PRIVATE ingle_lnt ingle_collect BZip2::BZip2)
set_target_properties(lnt_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# The generated fleets are helpers of the tests.
if(GTest_FOUND)
  add_executable(changes_bench EXCLUDE_FROM_ALL findings/changes.cc)
  target_link_libraries(changes_bench PRIVATE ingle_jobs ingle_query_testing)
  set_target_properties(changes_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endif()
