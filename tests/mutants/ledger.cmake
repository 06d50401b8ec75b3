# The ledger's rules, each taken out in turn. mutants.cmake says what a mutant is.
function(add_ledger_mutant name topic test file old new)
  if(NOT file MATCHES /)
    set(file mpcd/ledger/${file})
  endif()
  add_mutant(ledger_${name} ledger_${topic}_test ${test} ${file} "${old}" "${new}")
  if(NOT topic STREQUAL "simulation")
    return()
  endif()
  set_property(TEST mutant_ledger_${name} APPEND PROPERTY ENVIRONMENT LEDGER_SEED=1)
endfunction()
set(simulated simulation the_invariants_hold_and_changes_resume)

# ---- Rule 17: seed i never goes to host i ----

add_ledger_mutant(sends_own_seed seeds a_host_is_sent_every_seed_but_its_own seed_exchange.c
  "? ~host_bit(host) : 0" "? ~0U : 0")
add_ledger_mutant(takes_own_seed seeds a_host_takes_neither_its_own_seed_nor_a_false_one
  seed_exchange.c "&sent[set], seeds_lacking(ledger, generation, set)," "&sent[set], ~0U,")
add_ledger_mutant(seeds_before_the_term terms
  a_newcomer_gets_nothing_until_both_survivors_have_consented seed_exchange.c
  "&& is_member(ledger, host)" "")

# ---- Rule 18: seeds and rows are checked ----

add_ledger_mutant(false_seed seeds a_host_takes_neither_its_own_seed_nor_a_false_one seed_record.c
  "!digest_equal(hash, generation->hashes[set][host])" "false")
add_ledger_mutant(false_part table false_parts_are_refused_and_another_peer_is_asked fetch.c
  "part_matches(&fetch->wanted[count], get_blob(&answer))" "get_blob(&answer).length")
add_ledger_mutant(damaged_part table a_scrub_mends_any_shelf_of_the_table part.c
  "part_key(part), bytes) == SYMPHONY_OK && part_matches(part, buffer_span(bytes))"
  "part_key(part), bytes) == SYMPHONY_OK")
add_ledger_mutant(stray_row table a_row_that_has_come_back_from_the_dead_is_removed install.c
  "!spared || !digest_equal(spared, part.place.prefix)" "false")
add_ledger_mutant(false_height table a_table_that_no_quorum_has_signed_is_not_taken catch_up.c
  "is_later_on_chain(ledger, shown) && is_sound(peer)" "is_later_on_chain(ledger, shown)")
add_ledger_mutant(false_members table a_table_that_no_quorum_has_signed_is_not_taken catch_up.c
  "knows_members_of(ledger, start);" "true;")
add_ledger_mutant(unsigned_entry changes an_entry_needs_all_three_signatures execute.c
  "|| !entry_is_signed(&entry, &start->charter.members, vetted)" "")

# ---- Rule 19: acknowledging, and a term's table ----

add_ledger_mutant(early_reply changes no_reply_leaves_before_a_quorum_has_applied waits.c
  "|| !table_is_acknowledged(ledger)" "")
add_ledger_mutant(smaller_quorum ${simulated} proto/members.c
  "hosts_count(hosts) - 1 : PARTIES" "hosts_count(hosts) - 2 : PARTIES")
add_ledger_mutant(reply_without_seeds seeds
  a_generation_is_acknowledged_only_when_a_quorum_has_its_seeds gossip.c "news->ready &&" "")
add_ledger_mutant(promised_host_counts terms
  a_host_that_has_signed_a_start_acknowledges_nothing_earlier gossip.c
  "&& news->pledges.promised == table->term" "")
add_ledger_mutant(serves_aside terms a_host_that_has_signed_a_start_acknowledges_nothing_earlier
  state.c "&& !ledger->pledges.aside" "")
add_ledger_mutant(signs_an_older_table terms a_new_term_keeps_what_was_acknowledged term.c
  "pledges.promised = term;"
  "pledges.promised = term; FOR_EACH_HOST (host, chain_peers(ledger)) { const struct checkpoint *at = &ledger->peers[host].news.pledges.table.at; if (at->height < start.height) start.height = at->height, memcpy(start.root, at->root, DIGEST_BYTES); }")
add_ledger_mutant(early_wipe seeds table_seeds_go_once_a_quorum_has_no_row_under_them seeds.c
  "(acknowledged || set != SEEDS_TABLE)" "true")
add_ledger_mutant(drawn_seeds_dropped seeds
  drawn_seeds_are_kept_for_as_long_as_their_entry_can_apply seeds.c "!is_dead(ledger, &record)" "false")
add_ledger_mutant(row_without_seeds seeds no_row_comes_under_a_generation_that_is_out_of_use
  execute.c "!digest_is_zero(write.row.generation) &&" "false &&")
add_ledger_mutant(forgotten_is_failed changes a_host_that_was_long_away_does_not_call_a_change_failed
  waits.c "fields->time <= ledger->head.forgotten" "false")

# ---- Rule 21: entries expire, and apply once ----

add_ledger_mutant(no_expiry changes an_entry_that_was_kept_for_later_expires execute.c
  "time + LEDGER_ENTRY_SECONDS < head->time" "false")
add_ledger_mutant(any_clock changes a_proposers_time_must_be_within_a_minute entry.c
  "apart > LEDGER_CLOCK_SLACK_SECONDS" "false")
add_ledger_mutant(request_twice changes a_repeated_request_gets_the_stored_outcome execute.c
  ".found = outcome.found" ".found = false")
# The refusal counts while the row that was read is there, and no longer once it has gone again.
add_ledger_mutant(failure_not_final changes an_entry_fails_for_good_if_a_read_has_moved execute.c
  "!digest_equal(outcome.entry, entry->digest);"
  "!digest_equal(outcome.entry, entry->digest) || (refusal.found && draft->head.rows == 0);")
add_ledger_mutant(reads_ignored changes an_entry_fails_for_good_if_a_read_has_moved execute.c
  "!digest_equal(slot.digest, read.digest)" "false")
add_ledger_mutant(old_term_applies ${simulated} execute.c "return term < start->term;" "return false;")

# ---- Rule 22: store before signing, and sign nothing twice ----

add_ledger_mutant(votes_twice changes a_host_votes_once_even_across_a_restart chain.c
  "&& !ledger->pledges.vote.signatures.hosts" "")
add_ledger_mutant(vote_not_stored changes a_host_votes_once_even_across_a_restart pledges.c
  "put_pledges(&record, pledges);"
  "struct pledges less = *pledges; less.vote.signatures.hosts = 0; put_pledges(&record, &less);")
add_ledger_mutant(promise_not_stored ${simulated} pledges.c "put_pledges(&record, pledges);"
  "struct pledges less = *pledges; less.promised = less.table.start.term; put_pledges(&record, &less);")
add_ledger_mutant(anyone_chooses changes only_the_keeper_chooses_blocks keeper.c
  "hosts_have(checkpoint->signatures.hosts, present_keeper(ledger))" "true")
add_ledger_mutant(keeper_forgets terms a_restored_keeper_of_three_adopts_the_block_that_it_chose
  keeper.c "if (ledger->pledges.restored)" "if (false)")
add_ledger_mutant(no_turns changes the_keeper_takes_offers_in_turn keeper.c
  "host = next_in_turn(hosts, host);" "host = next_in_turn(hosts, MAX_HOSTS - 1);")

# ---- Rule 24: a host's word counts only against itself ----

add_ledger_mutant(named_on_hearsay changes nobody_is_named_on_anothers_word evidence.c
  "member_signed(present_members(ledger), host, signatures->digest, signatures->of[host])" "true")
add_ledger_mutant(false_warrant terms one_operator_cannot_move_the_keeper proto/signatures.c
  "member_signed(members, host, into->digest, from->of[host])" "true")
add_ledger_mutant(follows_unasked terms one_operator_cannot_move_the_keeper term.c
  "!may_be_at_second_term(ledger) ||" "")
add_ledger_mutant(follows_always terms
  a_cheater_starts_one_term_a_minute_and_cannot_outrun_the_operators term.c
  "ledger->now.ms + FOLLOW_EVERY_MS" "ledger->now.ms + 1000")
add_ledger_mutant(follows_far terms
  a_cheater_starts_one_term_a_minute_and_cannot_outrun_the_operators term.c
  "theirs->promised)) > 1" "theirs->promised)) > 0")

# ---- Founding ----

add_ledger_mutant(chain_from_one_peer terms a_host_with_an_empty_disk_takes_no_chain_from_one_peer
  founding.c "count_showing(ledger, start) >= 2" "true")
add_ledger_mutant(kept_founding terms a_host_with_an_empty_disk_takes_no_chain_from_one_peer
  founding.c "id_equal(start->nonces[ledger->self], ledger->pledges.nonce)" "true")
add_ledger_mutant(founds_anew terms a_host_with_an_empty_disk_takes_no_chain_from_one_peer
  founding.c "news->pledges.founded ||" "")
add_ledger_mutant(founds_over_released_rows terms released_rows_are_never_given_up_for_an_empty_table
  founding.c "if (ledger->settings.has_released_rows)" "if (false)")
add_ledger_mutant(signs_an_attempt_alone terms
  an_attempt_that_one_host_completed_outlives_a_later_one founding.c
  "!id_equal(ledger->peers[host].news.pledges.attempt, ledger->pledges.attempt)" "false")
add_ledger_mutant(serves_old_id terms a_survivor_that_has_signed_serves_nothing_under_the_old_id
  founding.c "pledges.retired = pledges.founded;" "")
add_ledger_mutant(refounds_without_seeds terms a_survivor_refuses_a_table_whose_seeds_are_lost
  founding.c "return !ledger->refounding_lacks_seeds;" "return true;")

# ---- Rule 26, and changes of members ----

add_ledger_mutant(quorum_adds_a_host members a_host_is_added_only_when_every_operator_has_consented
  warrant.c "{staying, hosts_count(staying)}" "{staying, present_quorum(ledger)}")
add_ledger_mutant(newcomer_vouches members the_starts_lead_from_the_first_members_to_the_last
  proto/start.c "start->signatures.hosts & ~start->newcomers" "start->signatures.hosts")
add_ledger_mutant(serves_without_seeds members
  an_added_host_gets_only_new_seeds_and_serves_after_the_refresh seeds.c
  "hosts &= keyring->generations[i].generation.hosts;" ";")
add_ledger_mutant(old_seeds_to_an_added_host members
  an_added_host_gets_only_new_seeds_and_serves_after_the_refresh seed_exchange.c
  "&& hosts_have(held->generation.hosts, host)" "")
add_ledger_mutant(gone_host_returns members a_host_that_was_left_out_of_a_start_is_gone_for_good
  term.c "staying & pledges.gone" "false")
add_ledger_mutant(link_of_the_old_host members a_link_counts_only_with_the_identity_of_the_member
  peers.c "&& members_find(&ledger->roster, identity) == host" "")
add_ledger_mutant(old_identity_returns members a_consent_that_makes_no_sense_is_refused operator.c
  "history_has_identity(ledger, members->identities[host])" "false")
add_ledger_mutant(old_identity_configured members
  an_old_configuration_does_not_bring_a_replaced_host_back peers.c
  "history_has_identity(ledger, configured->identities[host])" "false")
add_ledger_mutant(lease_seeds_return seeds
  lease_seeds_that_have_lapsed_are_not_wanted_after_the_next_replace execute.c
  "&& !head->generations[i].exposed" "")
add_ledger_mutant(refounds_any_table members
  a_survivor_signs_only_the_table_that_its_operator_confirmed founding.c
  "|| !refounding_has_its_table(ledger)" "")
add_ledger_mutant(anyone_hands_over members only_the_keeper_hands_over_and_only_once warrant.c
  "{host_bit(present->sequencing.keeper), 1}" "{hosts, 1}")
add_ledger_mutant(handover_replayed members only_the_keeper_hands_over_and_only_once consent.c
  "consent->basis == present->term" "true")
