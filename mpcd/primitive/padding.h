/* PKCS#7 padding, judged without opening the block. */
#ifndef MPCD_PRIMITIVE_PADDING_H
#define MPCD_PRIMITIVE_PADDING_H

#include "mpcd/primitive/job.h"

/* Seven rounds, if any job is to be unpadded. The verdict of each such job becomes the length of
 * the padding that ends its output, or 0 if that is no padding. */
void judge_padding(struct abb *abb, const struct job *jobs, size_t count);

#endif
