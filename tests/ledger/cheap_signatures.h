/*
 * Ed25519 would take nine tenths of the simulation's time. The linker puts a stand-in around it: a
 * MAC under a key that only this file has. So a cheater still signs only with keys that it holds.
 */
#ifndef TESTS_LEDGER_CHEAP_SIGNATURES_H
#define TESTS_LEDGER_CHEAP_SIGNATURES_H

#include <stdbool.h>
#include <stddef.h>

extern bool real_signatures;
extern size_t signatures_checked;

#endif
