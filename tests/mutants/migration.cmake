# The defences of the migration. mutants.cmake has add_mutant().

add_mutant(store_commits_with_both migration_test after_a_crash_a_key_is_at_all_three_or_at_none
  mpcd/migrate/settle.c "CHANGE_RENOUNCED || next" "CHANGE_RENOUNCED && next")
add_mutant(store_drops_with_both migration_test no_version_is_dropped_on_the_word_of_one_peer
  mpcd/migrate/settle.c "previous != next ||" "" "next == own ?" "next == own || previous == own ?")

add_mutant(recovery_seals_metadata migration_test an_altered_row_is_mended_and_never_used
  mpcd/migrate/released_record.c "key, buffer_span(metadata)," "key, span_of_text(\"\"),"
  "key, metadata, sealed)" "key, span_of_text(\"\"), sealed)")
add_mutant(recovery_shares_match migration_test a_survivor_that_offers_a_wrong_share_is_caught
  mpcd/migrate/mend.c "sodium_memcmp(found, vouched, sizeof found) == 0" "true")
add_mutant(recovery_both_commit migration_test no_altered_message_of_the_mending_changes_a_key
  mpcd/migrate/mend.c "memcmp(lacking[PREVIOUS], lacking[NEXT], DIGEST_BYTES) == 0" "true")
add_mutant(recovery_metadata_agrees migration_test
  a_version_that_the_survivors_describe_differently_is_not_taken mpcd/migrate/mend.c
  "a && b && memcmp(a, b, sizeof *a) == 0" "a && b")
add_mutant(recovery_no_rollback migration_test a_cheater_and_a_stale_party_cannot_roll_a_key_back
  mpcd/migrate/mend.c "revision >= theirs->revision" "revision == theirs->revision")
add_mutant(recovery_consent_names_rows migration_test
  a_consent_gives_up_only_the_strays_that_it_was_for mpcd/migrate/strays.c
  "strcmp(trim((char *)text.bytes), consent.code) == 0" "true")

add_mutant(migration_same_sharings migration_test different_sharings_are_refused_with_no_alarm
  mpcd/migrate/convert.c "put_object(&subject, &page->records[i].object);" ";")
add_mutant(migration_fresh_nonces migration_test every_value_is_masked_under_a_nonce_of_its_own
  mpcd/migrate/convert.c "nonces + i * MASK_NONCE_BYTES" "nonces")
add_mutant(migration_checks_first migration_test no_altered_message_of_the_masking_changes_a_key
  mpcd/migrate/convert.c "verify(run); struct reader" "run->verified = true; struct reader")
add_mutant(migration_both_holders migration_test no_altered_message_of_the_masking_changes_a_key
  mpcd/binary/xor.c "sodium_memcmp(value, copy, length) != 0"
  "step != STEP_OUTPUT && sodium_memcmp(value, copy, length) != 0")
add_mutant(migration_says_one_thing migration_test no_altered_message_of_the_masking_changes_a_key
  mpcd/migrate/announce.c "view_add(run, of[party], length);" ";")
add_mutant(migration_new_cluster_id migration_test each_attempt_has_a_cluster_id_and_seeds_of_its_own
  mpcd/migrate/convert.c "memcpy(conversion->cluster, draw(run, &ids, ID_BYTES), ID_BYTES);" "")
add_mutant(migration_keeps_grace migration_test no_party_can_shorten_the_grace_of_a_deleted_key
  mpcd/migrate/convert.c "earlier(latest, present)" "record->since")
add_mutant(migration_ends_grace migration_test no_party_can_keep_a_deleted_key_for_ever
  mpcd/migrate/convert.c "earlier(latest, present)" "latest")
