# The rules for the Legendre PRFs, MiMC, records and children. mutants.cmake says what a mutant is.

set(masks field_prfs_test each_mask_serves_once_and_no_chain_value_is_seen)
add_mutant(rule_F7_chain_values ${masks} mpcd/primitive/field_prfs.c
  "#include \"mpcd/primitive/links.h\"" "#include \"mpcd/primitive/links.h\"\n#include \"mpcd/prime/open.h\""
  "links.prf = prf;" "links.prf = prf; verify(run); prime_open(run, links.c);")
add_mutant(rule_F7_masks_legendre ${masks} mpcd/primitive/legendre.c
  "prime_random(run, a.field, a.count)" "prime_random(run, a.field, 1)")
add_mutant(rule_F7_masks_cube ${masks} mpcd/primitive/mimc.c
  "struct two_products powers" "prime_copy(m.all, prime_random(run, x.field, 1)); struct two_products powers")
add_mutant(rule_F7_flips field_prfs_test an_opened_symbol_says_nothing_of_the_output mpcd/primitive/legendre.c
  "prime_random_bits(run, a.field, a.count)" "prime_zeros(run, a.field, a.count)")

set(pairs field_prfs_test errors_in_a_square_and_its_cube_are_caught mpcd/prime/check.c
  "draw(run, &challenges, firsts.count * sizeof *u)")
add_mutant(rule_F1_first_of_two ${pairs} "scratch_zeros(run, firsts.count * sizeof *u)")
add_mutant(rule_5_weights_of_two ${pairs} "weights")

set(record mpcd/primitive/record.c)
add_mutant(rule_F2_records records_test no_element_is_opened_under_a_spoilt_pad ${record}
  "verify(run);" "run->verified = true;")
add_mutant(rule_F3_nonces records_test nothing_is_computed_with_a_nonce_that_is_not_agreed ${record}
  "verify_openings(run);" "")
add_mutant(rule_F6_records records_test a_number_outside_the_field_is_refused_without_an_alarm ${record}
  "!is_record(record, elements_of(job))" "false")
add_mutant(rule_F7_nonces records_test each_record_has_a_nonce_of_its_own ${record}
  "draw(run, &nonces, " "scratch_zeros(run, ")
add_mutant(rule_F7_tags records_test no_daemon_sees_a_pad_or_the_right_tag ${record}
  "const bool *good" "verify(run); prime_open(run, records->tags); const bool *good")
add_mutant(rule_8_records records_test a_wrong_record_gets_no_share_of_anything ${record}
  "{good[i]}" "{1}")

add_mutant(rule_F8_children records_test the_daemons_hold_a_key_to_its_use mpcd/ops/create_handler.c
  "TRY(object_permits(parent, source->mechanism, usage->id));" "")
add_mutant(rule_F8_inputs records_test an_input_must_be_a_key_of_bytes_that_derives mpcd/ops/create_handler.c
  "TRY(input_key_check(input));" "")
add_mutant(export_input_of_a_known_parent records_test a_known_parent_needs_the_right_to_export_the_input
  mpcd/ops/create_handler.c "caller_may_export(&task->caller, input, why)" "SYMPHONY_OK")
add_mutant(export_input_that_is_not_extractable records_test a_known_parent_needs_the_right_to_export_the_input
  mpcd/ops/create_handler.c "why && !(input->rules.flags & SYMPHONY_KEY_EXTRACTABLE)" "false")
