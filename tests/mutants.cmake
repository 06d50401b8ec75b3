# Each mutant is a test program that is linked with a copy of one source file, in which a defence is
# taken out. It passes if the named test then fails. The product itself has no switch for any of this.
#
#   add_mutant(NAME PROGRAM TEST SOURCE OLD NEW [OLD NEW]...)
function(add_mutant name program test source)
  set(copy ${CMAKE_CURRENT_BINARY_DIR}/mutants/${name}.c)
  math(EXPR last "(${ARGC} - 4) / 2 - 1")
  set(changes "set(last ${last})\n")
  foreach(n RANGE ${last})
    math(EXPR old "4 + 2 * ${n}")
    math(EXPR new "${old} + 1")
    string(APPEND changes "set(old_${n} [=[${ARGV${old}}]=])\nset(new_${n} [=[${ARGV${new}}]=])\n")
  endforeach()
  file(CONFIGURE OUTPUT ${copy}.cmake CONTENT "${changes}" @ONLY)
  add_custom_command(OUTPUT ${copy}
    COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR}/${source} -DCHANGES=${copy}.cmake
      -DOUTPUT=${copy} -P ${CMAKE_CURRENT_SOURCE_DIR}/mutate.cmake
    DEPENDS ${PROJECT_SOURCE_DIR}/${source} ${copy}.cmake mutate.cmake)
  set_source_files_properties(${copy} PROPERTIES COMPILE_OPTIONS "-w;-O1;-g0")
  add_executable(${name} EXCLUDE_FROM_ALL ${copy})
  add_dependencies(mutants ${name})
  target_link_libraries(${name} PRIVATE ${program}_objects)
  target_link_options(${name} PRIVATE -s)
  set_target_properties(${name} PROPERTIES
    EXPORT_COMPILE_COMMANDS OFF RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/mutants)
  if(program STREQUAL "daemon_time_test")
    add_test(NAME mutant_${name} COMMAND ${valgrind} $<TARGET_FILE:${name}>)
    set_tests_properties(mutant_${name} PROPERTIES PASS_REGULAR_EXPRESSION ${test})
  else()
    add_test(NAME mutant_${name} COMMAND ${name})
    set_tests_properties(mutant_${name} PROPERTIES
      ENVIRONMENT SYMPHONY_TEST=${test} PASS_REGULAR_EXPRESSION ":[FE]:all:${test}:")
  endif()
  set_tests_properties(mutant_${name} PROPERTIES FIXTURES_REQUIRED mutants)
endfunction()

# ctest builds them when one of them is to run, and alone, since some tests use the build folder.
add_custom_target(mutants)
add_test(NAME build_mutants COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target mutants)
set_tests_properties(build_mutants PROPERTIES FIXTURES_SETUP mutants RUN_SERIAL ON COST 1000)

set(ones "memset(scratch(run, 1 << 20), 1, 1 << 20)")

# ---- The security rules ----

add_mutant(rule_1_the_check alter_aes_test in_each_sbox_protocol_and_direction mpcd/binary/check.c
  "check_triple(run, shorten(run, compress(run)));" ";")

add_mutant(rule_2_inner_products rules_test an_error_inside_an_sbox_is_caught_though_it_vanishes
  mpcd/primitive/sbox.c "{GF4, LEFT_C, RIGHT_D}," "" "ab, cd, mv, wx" "ab, mv, wx")
add_mutant(rule_2_first_equation rules_test a_lookup_is_held_to_both_equations mpcd/primitive/sbox.c
  "{GF256, .square_left = true}," "" "PLANES(u, v, u, v)" "PLANES(u, v, v)")
add_mutant(rule_2_second_equation rules_test a_lookup_is_held_to_both_equations mpcd/primitive/sbox.c
  ", {GF256, .square_right = true}" "" "PLANES(u, v, u, v)" "PLANES(u, v, u)")
add_mutant(rule_2_one_hot_products rules_test an_error_in_a_one_hot_vector_is_caught mpcd/binary/one_hot.c
  "claim(run, &ONE_HOT_SHAPE," "binary_of(run)->unclaimed -= 11 * width; (")
add_mutant(rule_2_no_product_unclaimed binary_test a_product_that_is_not_claimed_stops_the_process
  mpcd/binary/check.c "require(binary_of(run)->unclaimed == 0);" "")

add_mutant(rule_3_no_early_output binary_test an_output_before_the_check_stops_the_process
  mpcd/binary/secret.c "require(run->verified ||" "require(true ||")
add_mutant(rule_3_masked_openings rules_test each_value_that_is_opened_has_a_mask_of_its_own
  mpcd/binary/one_hot.c "even = shared_random" "even = shared_zeros" "odd = shared_random" "odd = shared_zeros")
add_mutant(rule_3_digests attacks_test no_party_is_sent_the_digest_of_a_share_that_it_lacks
  mpcd/batch/agreement.c "task->request->view.shares[side]);" "task->request->view.shares[!side]);")

add_mutant(rule_4_coins_come_last rules_test a_party_that_owes_a_reshare_gets_no_coin mpcd/run/run.c
  "STEP_COIN, NEXT, shares[PREVIOUS]" "STEP_COIN, PREVIOUS, shares[NEXT]")
add_mutant(rule_4_fresh_coins rules_test every_coin_is_fresh mpcd/run/run.c
  "run->kernel->prg_xor(&run->prg[side], shares[side], PRG_KEY_BYTES);" ";")

add_mutant(rule_5_weights_of_rows rules_test one_error_in_two_rows_is_caught mpcd/binary/check_compress.c
  "draw_elements(run, &weights, stack->rows.groups * CELL_ROWS)" "${ones}")
add_mutant(rule_5_weights_of_results rules_test one_error_in_two_results_of_a_row_is_caught
  mpcd/binary/check_compress.c "draw_elements(run, challenges, rows->results.count)" "${ones}")
add_mutant(rule_5_weights_of_claims rules_test one_error_in_two_inner_products_is_caught
  mpcd/binary/check_compress.c "draw_elements(run, challenges, count)" "${ones}")

add_mutant(rule_6_agree_first rules_test nothing_is_opened_while_the_parties_see_different_challenges
  mpcd/binary/check.c "verify_openings(run);" "")
add_mutant(rule_6_no_zero rules_test a_challenge_of_zero_is_refused mpcd/binary/check.c "(t == 0)" "(false)")

add_mutant(rule_7_barrier attacks_test a_party_that_holds_back_its_last_reshare_cannot_pass_a_cheat
  mpcd/binary/check.c "barrier(run);" "")

add_mutant(rule_8_both_holders rules_test a_verdict_cannot_be_forged_by_one_holder mpcd/binary/xor.c
  "sodium_memcmp(value, copy, length) != 0" "false")
add_mutant(rule_8_nothing_after_a_bad_verdict rogue_client_test
  a_bad_verdict_releases_no_plaintext_and_no_ticket mpcd/ops/compute_handler.c "if (good)" "if (true)")

add_mutant(rule_9_sharings attacks_test honest_parties_on_different_sharings_give_no_result
  mpcd/batch/task.c "digest_add(&task->subject, encoded.bytes, encoded.length);" ""
  "digest_add(&task->subject, generation, DIGEST_BYTES);" ""
  "digest_add(&task->subject, nonce, MASK_NONCE_BYTES);" ""
  "digest_add(&task->subject, masked.bytes, masked.length);" "")
add_mutant(rule_9_client key_rules_test a_header_from_two_clients_is_not_one_request mpcd/batch/batch.c
  "digest_add(&task->subject, request->client, PUBLIC_KEY_BYTES);" "")
add_mutant(rule_9_input_shares rogue_client_test mismatched_shares_refuse_one_request_and_spare_its_batch
  mpcd/batch/agreement.c "return DIFFERENT_SHARES;" ";")
add_mutant(rule_9_chaining_states rogue_client_test tickets_of_different_states_cannot_be_mixed
  mpcd/ops/chain.c "digest_add(&task->subject, ticket.encoded.bytes, ticket.encoded.length);" "")
add_mutant(rule_9_caches key_rules_test round_keys_from_different_runs_are_made_anew
  mpcd/batch/agreement.c "return REBUILD;" ";")
add_mutant(rule_9_pools key_rules_test pools_from_different_runs_are_never_used mpcd/binary/engine.c
  "view_add(run, pool->run, ID_BYTES);" "")

add_mutant(rule_10_masks attacks_test all_that_a_party_receives_is_masked_afresh_in_every_run
  mpcd/binary/xor.c "add_zero_share(run, shares[0], length);" "")
add_mutant(rule_10_fresh_keys attacks_test all_that_a_party_receives_is_masked_afresh_in_every_run
  mpcd/run/run.c "randombytes_buf(fresh," "memset(fresh, run->party,")
add_mutant(rule_10_vectors_once rules_test each_value_that_is_opened_has_a_mask_of_its_own
  mpcd/binary/one_hot.c "secret_wipe(taken);" "binary_of(run)->pool.width += entry == ENTRIES - 1 ? width : 0;")

add_mutant(rule_11_order links_test a_message_of_another_step_or_length_is_a_cheat mpcd/net/links.c
  "messages[side].type != type ||" "")
add_mutant(rule_11_lengths links_test a_message_of_another_step_or_length_is_a_cheat mpcd/net/links.c
  "|| !reader_done(&reader)" "")
add_mutant(rule_11_identity links_test only_the_previous_party_may_bring_a_lane mpcd/daemon/connection.c
  "&& party == neighbour(self->number, PREVIOUS)" "")
add_mutant(rule_11_deadlines links_test a_wait_for_a_silent_peer_ends mpcd/net/links.c
  "pending, deadline)" "pending, INT64_MAX)")

add_mutant(rule_12_alarms key_rules_test three_failed_checks_halt_a_party mpcd/batch/batch.c
  "alarms_raise(&host->alarms, party->trio);" ";")
add_mutant(rule_12_halt key_rules_test three_failed_checks_halt_a_party mpcd/batch/batch.c
  "TRY(alarms_allow_work(&batch->host->alarms, batch->party->trio));" "")
add_mutant(rule_12_pool rules_test a_failed_run_leaves_no_one_hot_vector mpcd/binary/engine.c
  "binary->pool = (struct pool){.planes = binary->pool.planes};" "")

add_mutant(rule_13_wipes rules_test shares_are_wiped_after_a_run_and_left_out_of_dumps mpcd/run/arena.c
  "explicit_bzero(arena->base, arena->touched);" ";")
add_mutant(rule_13_dumps rules_test shares_are_wiped_after_a_run_and_left_out_of_dumps mpcd/run/arena.c
  "madvise(base, ADDRESS_SPACE, MADV_DONTDUMP);" "")
if(valgrind)
  add_mutant(rule_13_constant_time daemon_time_test "uninitialised value.*double_block"
    mpcd/primitive/cmac.c "(from.share[side][0] >> 7) * (unsigned)GF128_MODULUS"
    "((volatile unsigned[]){0, GF128_MODULUS})[from.share[side][0] >> 7]"
    "static void double_block" "__attribute__((noinline)) void double_block")
  set_target_properties(rule_13_constant_time PROPERTIES LINK_OPTIONS "")
endif()

# ---- The rules of failover. Those of the ledger, the client and the migration have files of their own ----

add_mutant(rule_15_nonces_are_coins trios_test two_keys_never_share_a_nonce mpcd/table/mask.c
  "draw(run, &nonces, count" "scratch_zeros(run, count")
add_mutant(rule_15_one_value_in_a_batch tickets_test two_states_of_a_batch_never_share_a_nonce
  mpcd/batch/batch.c "nonces + --count * MASK_NONCE_BYTES" "nonces")
add_mutant(rule_15_one_value_in_a_refresh trios_test two_keys_never_share_a_nonce
  mpcd/ops/refresh_handler.c "nonces + i * MASK_NONCE_BYTES" "nonces" "kept.nonce += MASK_NONCE_BYTES;" "")

add_mutant(rule_16_trio trios_test parties_that_mean_different_trios_refuse_without_an_alarm
  mpcd/batch/batch.c "digest_add(&task->subject, batch->party->trio.hosts, PARTIES);" "")
add_mutant(rule_16_term trios_test parties_in_different_terms_refuse_without_an_alarm
  mpcd/batch/batch.c "&batch->standing.term, sizeof batch->standing.term" "NULL, 0")

add_mutant(rule_17_own_tag tickets_test no_host_is_sent_its_own_tag proto/ticket.c
  "ticket.tagged & ~host_bit(host)" "ticket.tagged")
add_mutant(rule_17_independent_seeds trios_test no_host_has_its_own_seed_and_all_seeds_differ
  mpcd/table/mask.c "draw(run, &of_absent, LEDGER_SEED_BYTES)" "scratch_zeros(run, LEDGER_SEED_BYTES)")

set(forgery tickets_test a_ticket_that_one_host_has_forged_is_refused mpcd/access/tickets.c)
add_mutant(rule_18_tags ${forgery} "sodium_memcmp(ticket->tags, right.tags, sizeof right.tags) == 0" "true")
add_mutant(rule_18_tags_cover_the_body ${forgery} "ticket->encoded.bytes, ticket->encoded.length" "NULL, 0")
add_mutant(rule_18_binding tickets_test a_temporary_key_serves_in_every_trio_and_only_its_own_process
  mpcd/access/tickets.c "digest_add(&digest, binding, DIGEST_BYTES);" "")
set(joining tickets_test the_client_notices_a_view_that_differs proto/ticket.c)
add_mutant(rule_18_client_compares_tags ${joining} "sound &= sodium_memcmp(" "sound |= 0 & sodium_memcmp(")
add_mutant(rule_18_client_compares_bodies ${joining} "span_equal(view->encoded, whole->encoded) &&" "")
add_mutant(rule_18_seed_hashes trios_test the_hash_of_a_seed_needs_both_holders mpcd/table/mask.c
  "memcmp(from[PREVIOUS], from[NEXT], sizeof *from) != 0" "false")

add_mutant(rule_19_no_reply_on_a_hope changes_test
  a_change_is_acknowledged_with_one_host_silent_and_not_with_two mpcd/ops/commit.c
  "case FATE_UNKNOWN: break;" "case FATE_UNKNOWN: return SYMPHONY_OK;")

add_mutant(rule_21_once changes_test a_repeated_change_gets_the_first_outcome mpcd/batch/batch.c
  "if (!is_repeated(batch, task))" "if (true)")
add_mutant(rule_21_own_outcomes changes_test another_client_does_not_get_the_outcome_of_a_change
  mpcd/batch/task.c "request->client, PUBLIC_KEY_BYTES" "NULL, 0")
add_mutant(rule_21_time changes_test a_leader_cannot_move_the_tables_time mpcd/ops/commit.c
  "(uint64_t)time(NULL)" "batch->time")
set(racing changes_test a_change_fails_if_its_key_or_its_name_has_changed_meanwhile)
add_mutant(changes_name_what_they_read ${racing} mpcd/ops/load.c "task_has_read(task, record);" ";")
add_mutant(changes_claim_their_names ${racing} mpcd/ops/keep.c "task_needs_absent(task, claims[i - 1].key);" ";")

add_mutant(rule_23_position trios_test a_clusters_iv_stays_with_its_trio mpcd/ops/chain.c
  "digest_add(&digest, batch->party->trio.hosts, PARTIES);" "")

add_mutant(rule_24_own_word blame_test a_word_counts_only_for_the_trios_of_its_teller proto/blame.c "if (hosts_have(trio, teller))" "if (true)")
add_mutant(rule_24_own_trios trios_test a_cheater_closes_only_trios_that_it_is_in mpcd/batch/batch.c
  "alarms_raise(&host->alarms, party->trio);" "alarms_raise(&host->alarms, FIRST_TRIO);")

add_mutant(tries_are_bounded trios_test wrong_guesses_are_bounded_by_the_honest_hosts
  mpcd/access/tries.c "if (count >= SYMPHONY_MAX_PIN_TRIES)" "if (false)")
add_mutant(tries_left_unfinished trios_test a_cheater_cannot_lock_a_pin mpcd/access/tries.c
  "|| !another_trio" "|| true")
add_mutant(logins_end_with_the_pin tickets_test a_login_serves_in_every_trio_until_its_pin_is_changed
  mpcd/access/login.c "pin->value_revision != facts.value_revision ||" "")

# ---- The rules about keys ----

add_mutant(objects_generated_as_shares key_rules_test a_generated_key_is_nothing_that_is_public
  mpcd/ops/create_handler.c "secret_random(run, value.length)" "secret_of_public(run, run->id, ID_BYTES)")
add_mutant(objects_unique_names key_rules_test a_name_is_given_once mpcd/ops/keep.c
  "return store_name_is_free(" "return 0 && store_name_is_free(")
add_mutant(objects_only_narrow key_rules_test rules_only_narrow mpcd/ops/update_handlers.c
  "!rules_within(&asked->rules, &old)" "false")
add_mutant(objects_rules_hold rogue_client_test the_daemons_enforce_a_keys_usages_mechanisms_and_shortest_tag
  mpcd/ops/compute_handler.c "TRY(key_permits(&task->record.object, &task->header));" "")
add_mutant(objects_leases leases_test a_lease_outlasts_a_reconnection_and_ends_after_its_grace
  mpcd/access/leases.c "memcmp(&holding->lease->id, &id, sizeof id) == 0" "true")

add_mutant(policy_denies key_rules_test what_is_not_granted_is_denied_and_a_login_can_be_demanded
  mpcd/access/policy.c "(grant->rights & rights) &&" "")
add_mutant(policy_login key_rules_test what_is_not_granted_is_denied_and_a_login_can_be_demanded
  mpcd/access/policy.c "status = grant->after_login ?" "status = false ?")
add_mutant(policy_tries key_rules_test a_try_of_a_pin_is_stored_before_its_verdict
  mpcd/ops/token_handlers.c "tries_begin(" "0 && tries_begin(")

set(wrapping key_rules_test a_wrap_that_shows_the_key_needs_the_right_to_export mpcd/access/export.c)
set(deriving key_rules_test a_child_that_shows_a_key_needs_the_right_to_export mpcd/access/export.c)
add_mutant(export_imported_wrapping_key ${wrapping} "kek->origin != SYMPHONY_GENERATED ||" "")
add_mutant(export_wrapping_key_with_other_uses ${wrapping} "has_had_other_usages(kek, WRAP_USAGES)" "false")
add_mutant(export_callers_iv ${wrapping} "source->iv.length > 0" "false")
add_mutant(export_parent_with_other_uses ${deriving} "has_had_other_usages(parent, purpose)" "false")
add_mutant(export_children_are_fixed ${deriving} "!rules_within(&child->rules, &parent->child) ||" "")

add_mutant(ivs_one_mechanism key_rules_test a_key_with_the_clusters_ivs_allows_one_mechanism
  proto/object.c "if ((rules->flags & SYMPHONY_KEY_CLUSTER_IV) &&" "if (false &&")
add_mutant(ivs_are_coins key_rules_test the_clusters_iv_and_the_nonce_of_a_sealed_file_are_coins
  mpcd/ops/compute_handler.c "draw(batch->run, &ivs, length)" "scratch_zeros(batch->run, length)")
add_mutant(ivs_used_once rogue_client_test a_clusters_iv_gives_each_byte_of_keystream_once_and_one_tag
  mpcd/ops/chain.c "TRY(take_position(batch, task, job));" "")
add_mutant(ivs_not_empty key_rules_test an_empty_iv_is_refused proto/catalog.c "(bytes == 0 ||" "(")
add_mutant(ivs_seal_is_apart key_rules_test no_mac_gives_the_key_of_a_sealed_file mpcd/primitive/kmac.c
  "\"Symphony\"" "\"KMAC\"")

add_mutant(store_seals_places store_test a_value_opens_only_on_its_shelf_under_its_key_and_at_its_host
  mpcd/store/row_key.c "STORE_FORMAT_VERSION, place)" "STORE_FORMAT_VERSION, span_of_text(\"\"))")
add_mutant(store_is_durable key_rules_test a_change_waits_for_the_disk mpcd/store/database.c
  "synchronous = FULL" "synchronous = OFF")

add_mutant(recovery_refresh_reaches_states key_rules_test a_piece_that_continues_a_stream_is_not_empty
  proto/compute.c "piece->length + piece->aad_length == 0" "false")
add_mutant(recovery_refresh_renews key_rules_test a_refresh_gives_a_new_mask mpcd/ops/refresh_handler.c
  "return commit_objects(batch, task);" "return SYMPHONY_OK;")
