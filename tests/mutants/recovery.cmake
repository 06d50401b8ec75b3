# Rule 27, and what a restore believes. ledger.cmake says what add_ledger_mutant() does.

# ---- Rule 27: a host that has forgotten neither signs nor serves ----

add_ledger_mutant(restored_votes recovery a_restored_host_does_not_vote_again state.c
  "&& !is_recovering(ledger)" "")
add_ledger_mutant(restored_at_once ${simulated} recovery.c
  "return witnesses(ledger) == other_members(ledger);" "return true;")
add_ledger_mutant(restored_by_quorum recovery a_quorums_word_is_not_enough recovery.c
  "return witnesses(ledger) == other_members(ledger);"
  "return hosts_count(witnesses(ledger)) + 1 >= present_quorum(ledger);")
add_ledger_mutant(promised_witness recovery nor_is_the_word_of_a_host_that_has_promised_or_forgotten
  recovery.c "&& theirs->promised == term" "")
add_ledger_mutant(restored_witness recovery nor_is_the_word_of_a_host_that_has_promised_or_forgotten
  recovery.c "ledger->recovery.height) & ~recovering_peers(ledger)" "ledger->recovery.height)")
add_ledger_mutant(stale_challenge recovery an_earlier_challenge_does_not_count ledger.c
  "memset(pledges.nonce, 0, ID_BYTES);" "")
add_ledger_mutant(empty_disk_remembers recovery
  a_host_that_has_forgotten_serves_once_all_have_applied_its_challenge pledges.c
  "!remembers_all(pledges, start)" "pledges->restored")
add_ledger_mutant(note_twice recovery a_note_is_its_authors_alone_and_applies_once execute.c
  "&& entry->note.serial == last.serial + 1" "")

# ---- Table files ----

add_ledger_mutant(file_with_false_part backups no_byte_of_a_table_file_can_change table_take.c
  "!part_matches(part, buffer_span(bytes))" "false")
add_ledger_mutant(file_unsigned backups no_byte_of_a_table_file_can_change table_take.c
  "signed_table_check(table) ?" "true ?")
add_ledger_mutant(file_of_other_members backups a_term_needs_a_quorum_of_the_same_members
  table_take.c "has_members_of(start, parent) &&" "")
add_ledger_mutant(file_of_another_cluster backups an_older_table_or_another_clusters_is_refused
  table_take.c "!has_members_of(parent, own)" "false")
add_ledger_mutant(file_without_this_host backups a_change_of_members_needs_this_hosts_signature
  table_take.c "start->kind != START_TERM &&" "false &&")
add_ledger_mutant(file_with_false_seeds backups the_seeds_in_a_box_are_checked_against_their_hashes
  seed_record.c "!digest_equal(hash, generation->hashes[set][host])" "false")
