/*
 * What the launcher tells the shim, in the environment of swtpm.
 *
 * The launcher has no key to give. It names the reading ends of empty pipes in swtpm's options, and
 * the shim fills them as it is loaded. So an swtpm that loads the stock libtpms by mistake gets no
 * key, and stops.
 */
#ifndef VTPM_HANDOVER_H
#define VTPM_HANDOVER_H

#include <stdio.h>

#include "proto/base.h"

#define STATE_FOLDER_VARIABLE "SYMPHONY_VTPM_STATE"

/* The writing ends. The second is not set if the caller has a migration key of its own. */
#define STATE_KEY_VARIABLE "SYMPHONY_VTPM_STATE_KEY_FD"
#define MIGRATION_KEY_VARIABLE "SYMPHONY_VTPM_MIGRATION_KEY_FD"

/* Set if swtpm must stay in the folder that it was started in: see working_folder.c. */
#define RELATIVE_PATHS_VARIABLE "SYMPHONY_VTPM_RELATIVE_PATHS"

/* The user sets this where SYMPHONY_CONFIG is only a copy of client.conf, to the original. */
#define PARTIES_VARIABLE "SYMPHONY_VTPM_PARTIES"

#define SWTPM_KEY_BYTES 32
#define SWTPM_KEY_FORMAT "format=binary,mode=aes-256-cbc"

/* Prints failure_text(), and gives the code that the command `symphony` would exit with. */
static inline int report_failure(symphony_status status)
{
    fprintf(stderr, "symphony-vtpm: %s\n", failure_text());
    return status <= SYMPHONY_E_CHEATED ? (int)status : SYMPHONY_E_USAGE;
}

#endif
