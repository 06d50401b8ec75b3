# The defences against an etcd that lies, and a host that misuses it. ledger.cmake has the function.
add_ledger_mutant(etcd_unsigned_block etcd a_block_counts_only_with_its_offerers_signature envelope.c
  "!member_signed(members, offerer, digest, signature.bytes)" "false")
add_ledger_mutant(etcd_any_height etcd an_envelope_for_another_height_counts_as_empty envelope.c
  "put_u64(buffer, at->height);" "")
add_ledger_mutant(etcd_public_key etcd the_key_of_envelopes_depends_on_the_generation envelope.c
  "put_generation(&encoding, newest);" "")
add_ledger_mutant(etcd_without_a_key etcd there_is_no_consent_to_etcd_before_there_is_a_key_for_it
  operator.c "ledger->head.generation_count == 0" "false")
add_ledger_mutant(etcd_one_voter etcd one_hosts_vote_is_not_etcds_choice etcd.c
  "voters(ledger, checkpoint)) > 1" "voters(ledger, checkpoint)) > 0")
add_ledger_mutant(etcd_lasting_offer etcd an_offer_lapses_when_its_caller_has_given_up etcd.c
  "ledger->now.ms < next->offer_until" "true")
add_ledger_mutant(etcd_kept_busy etcd a_host_that_fills_etcd_is_shown_and_keeps_nobody_busy etcd.c
  "etcd->trouble[0] || etcd->barren >= MOST_BARREN" "etcd->trouble[0]")
