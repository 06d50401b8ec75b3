/* This daemon's own count of the wrong tries of each PIN. */
#ifndef MPCD_ACCESS_TRIES_H
#define MPCD_ACCESS_TRIES_H

#include "mpcd/store/store.h"

symphony_status tries_count(struct database *database, const uint8_t pin[ID_BYTES],
                            uint64_t *count);

/* It is on the disk when this returns. */
symphony_status tries_add(struct database *database, const uint8_t pin[ID_BYTES]);

/* With NULL, those of every PIN. */
symphony_status tries_forget(struct database *database, const uint8_t *pin);

/* Visits the PINs that this daemon has locked. */
symphony_status tries_visit_locked(struct store *store, record_visitor *visit, void *context);

#endif
