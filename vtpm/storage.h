/* Keeps the folder's mark in step with its state, and lets no new TPM replace a lost one. */
#ifndef VTPM_STORAGE_H
#define VTPM_STORAGE_H

#include <stdbool.h>

/* After root_open(). Until then no folder is touched, so a scratch TPM may run. */
void storage_guard(const char *folder);

/* For the self-test: whether libtpms has stored a state by way of this file. */
bool storage_is_hooked(void);

#endif
