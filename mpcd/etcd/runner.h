/* The thread that runs the ledger's errands at etcd. It sleeps while a keeper is the sequencer. */
#ifndef MPCD_ETCD_RUNNER_H
#define MPCD_ETCD_RUNNER_H

#include "mpcd/table/table.h"

/* It runs until the exit. */
symphony_status runner_start(struct table *table);

#endif
