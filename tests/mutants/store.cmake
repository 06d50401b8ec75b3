# The defences of the store, the table and the mesh. mutants.cmake has add_mutant().

add_mutant(store_seals_the_shelf store_test
  a_value_opens_only_on_its_shelf_under_its_key_and_at_its_host mpcd/store/row_key.c
  "put_u8(&associated, (uint8_t)shelf);" "")
add_mutant(store_checks_the_catalog store_test an_altered_row_is_reported_and_never_used
  mpcd/store/lookup.c "return catalog_agrees(" "return 1 || catalog_agrees(")
add_mutant(store_forgets_what_is_written store_test what_is_written_is_forgotten_by_the_cache
  mpcd/store/shelves.c "cache_forget(cache, transaction->touched[i]);" ";")
add_mutant(store_wipes_seeds store_test seeds_that_are_replaced_or_removed_leave_the_files
  mpcd/store/shelves.c "database_dropped(shelves->database);" "")

add_mutant(table_empties_the_cache table_test a_new_generation_empties_the_cache_and_is_the_epoch
  mpcd/table/events.c "cache_clear(table->store->cache); table->generations++;" "table->generations++;")
add_mutant(table_renews_before_seeds table_test
  a_link_gets_new_keys_before_and_after_it_carries_seeds mpcd/table/events.c
  "renew_links(table, roster_now(&table->roster)->linked.hosts);" "")
add_mutant(table_renews_after_seeds table_test
  a_link_gets_new_keys_before_and_after_it_carries_seeds mpcd/table/events.c
  "renew_links(table, host_bit(host));" "")
add_mutant(mesh_holds_back mesh_test what_follows_a_renewal_waits_for_new_keys_and_is_not_lost
  mpcd/daemon/mesh_send.c "link->phase = LINK_PARTING;" "")
