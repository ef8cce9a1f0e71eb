add_executable(delta_bench_worker delta/worker/worker.cc delta/worker/allocations.cc)
target_link_libraries(delta_bench_worker PRIVATE ingle_delta)
set_target_properties(delta_bench_worker PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(lnt_bench lnt/baseline.cc lnt/made_blob.cc lnt/main.cc lnt/served.cc)
target_link_libraries(lnt_bench PRIVATE ingle_lnt ingle_client BZip2::BZip2)
set_target_properties(lnt_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# The generated fleets are helpers of the tests.
if(GTest_FOUND)
  foreach(part changes leaks)
    add_executable(${part}_bench EXCLUDE_FROM_ALL findings/${part}.cc)
    target_link_libraries(${part}_bench PRIVATE ingle_jobs ingle_query_testing)
    set_target_properties(${part}_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  endforeach()
endif()
