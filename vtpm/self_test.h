/* Tries what libtpms.h assumes, on the libtpms that was linked. */
#ifndef VTPM_SELF_TEST_H
#define VTPM_SELF_TEST_H

#include "proto/base.h"

/*
 * Runs known answers through a scratch TPM and the cluster. That is in a child process, which
 * touches no file and may crash. It needs root_open() first.
 */
symphony_status self_test(void);

#endif
