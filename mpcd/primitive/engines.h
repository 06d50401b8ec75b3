/* The engines that the mechanisms compute on. Every run has them all. */
#ifndef MPCD_PRIMITIVE_ENGINES_H
#define MPCD_PRIMITIVE_ENGINES_H

#include "mpcd/run/run.h"

extern engine_set ENGINES;

#endif
