# The security rules that libsymphony keeps. mutants.cmake says what a mutant is.

add_mutant(rule_14_fresh_shares failover_test each_attempt_splits_its_input_afresh proto/request.c
  "randombytes_buf(seeds, sizeof seeds);"
  "crypto_generichash(seeds[0], sizeof seeds, credentials->change, ID_BYTES, NULL, 0);")

add_mutant(rule_20_facts failover_test a_fact_needs_all_three_of_four_hosts client/refusal.c
  "has_spare_hosts(client) ? PARTIES : 2" "2")

add_mutant(rule_24_troubled_trios failover_test troubled_trios_come_last_on_the_word_of_a_member
  client/route.c "hosts_have(trio, host) && (trios" "(trios")

add_mutant(rule_25_the_same_keys failover_test no_share_goes_to_a_trio_that_differs_on_its_keys
  client/muster.c "TRY(check_keys(retry, welcomes));" ";")
