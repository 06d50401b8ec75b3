/* Making a change that has passed the check last. */
#ifndef MPCD_LEDGER_CHANGE_H
#define MPCD_LEDGER_CHANGE_H

#include "mpcd/access/host.h"

/* Local. */
void give_new_id(const struct run *run, struct object *object);

/* Six rounds. The record, with new shares, becomes the next version of its object. */
symphony_status commit_version(struct run *run, struct host *host, struct record *record);

/* Ends the object beyond recall. It succeeds only once the store's files lack its shares. */
symphony_status commit_end(struct run *run, struct host *host, struct record *record);

#endif
