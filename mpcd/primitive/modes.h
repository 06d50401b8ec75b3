/* The confidentiality modes of SP 800-38A. */
#ifndef MPCD_PRIMITIVE_MODES_H
#define MPCD_PRIMITIVE_MODES_H

#include "mpcd/primitive/job.h"

void evaluate_modes(struct abb *abb, const struct job *jobs, size_t count);

#endif
