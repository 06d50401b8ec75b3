# libsymphony against scripted hosts. It is an archive here, so that a mutant can replace one file.
add_library(client_archive STATIC $<TARGET_OBJECTS:client>)
target_link_libraries(client_archive PUBLIC proto)

add_library(failover_test_objects OBJECT
  client/failover_test.c client/scripted_hosts.c support/main.c support/test.c)
target_link_libraries(failover_test_objects PUBLIC client_archive PkgConfig::CHECK Threads::Threads)
add_executable(failover_test)
target_link_libraries(failover_test PRIVATE failover_test_objects)
add_test(NAME failover_test COMMAND failover_test)
set_tests_properties(failover_test PROPERTIES LABELS address ENVIRONMENT LSAN_OPTIONS=detect_leaks=0)
