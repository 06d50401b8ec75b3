/* All that a client can ask of the daemons. */
#ifndef MPCD_OPS_OPERATIONS_H
#define MPCD_OPS_OPERATIONS_H

#include "mpcd/batch/batch.h"

extern const struct operations OPERATIONS;

#endif
