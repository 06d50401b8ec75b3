# The ledger's tests. They run real ledgers in a simulated world, and need no daemon.
add_library(ledger_world OBJECT backups.c cheap_signatures.c forge.c lane.c machines.c memory_disk.c memory_etcd.c
  scene.c world.c)
target_link_libraries(ledger_world PUBLIC test_helpers)
wrap(ledger_world signer_sign identity_signed)

function(add_ledger_test name)
  add_test_program(${name} ${ARGN})
  target_link_libraries(${name}_objects PUBLIC ledger_world)
  target_sources(${name}_objects INTERFACE $<TARGET_OBJECTS:ledger_world>)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES LABELS address ENVIRONMENT LSAN_OPTIONS=detect_leaks=0)
endfunction()

add_ledger_test(ledger_simulation_test
  simulation_test.c cheater.c clients.c etcd_faults.c invariants.c migrator.c operators.c)
foreach(topic backups recovery changes etcd members seeds table terms)
  add_ledger_test(ledger_${topic}_test ${topic}_test.c)
endforeach()
