/* The thread that looks after the store's files. It needs no peer, and works while lanes are down.
 */
#ifndef MPCD_STORE_CARETAKER_H
#define MPCD_STORE_CARETAKER_H

/* Rebuilds `store` when its pages are damaged, shrinks it, and rids its files of dropped versions
 * once no reader keeps them there. It never returns. */
void *run_caretaker(void *store);

#endif
