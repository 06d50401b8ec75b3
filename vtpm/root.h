/* This vTPM's root key, which wraps all its secrets and never leaves the cluster. */
#ifndef VTPM_ROOT_H
#define VTPM_ROOT_H

#include "client/symphony.h"
#include "vtpm/handover.h"
#include "vtpm/libtpms.h"
#include "vtpm/mark.h"

/* Set by root_open(). */
extern struct root {
    symphony_client *client;
    symphony_key *key;
    struct mark mark;
    struct buffer mark_bytes;
} root;

/* Finds the key that the folder's mark names. A first start makes it, and a draft of the mark. */
symphony_status root_open(const char *folder);

/* The client for the next call or stream, with the parties that client.conf has by then. */
symphony_client *root_client(void);

/* Changes the mark in memory. It cannot fail. */
void root_set_version(uint8_t version);

/* Has the cluster compute a key for swtpm. It is the same at every start, and on every host. */
symphony_status root_release_key(const char *purpose, uint8_t key[SWTPM_KEY_BYTES]);

/* What the guest is told of how a call ended. The cause of a failure goes to the log. */
tpm_rc guest_result(symphony_status status);

#endif
