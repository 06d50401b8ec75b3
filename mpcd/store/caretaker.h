/* The thread that looks after the store's files. It needs no peer, and works while lanes are down.
 */
#ifndef MPCD_STORE_CARETAKER_H
#define MPCD_STORE_CARETAKER_H

/* Rebuilds `store` when its pages are damaged, shrinks it, and rids its files of dropped rows
 * once no reader keeps them there. At its start and then daily it has all rows and the catalog
 * checked, so it is started after the table is open. It never returns. */
void *run_caretaker(void *store);

#endif
