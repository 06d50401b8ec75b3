/*
 * Descriptors 0 to 2 are the standard streams, even when they are closed. A socket or a file that
 * took one of those numbers would be sent whatever the program prints, plaintext included.
 */
#ifndef PROTO_DESCRIPTORS_H
#define PROTO_DESCRIPTORS_H

#include "proto/base.h"

/*
 * For the start of a program's main(). Gives each closed standard stream a stand-in, which fails
 * every read and write with EBADF, as the closed one would.
 */
symphony_status hold_standard_descriptors(void);

/* For its end. Turns a `status` of success into a failure if anything printed was not written. */
symphony_status flush_output(symphony_status status);

/*
 * For a library, to which the standard streams do not belong: `above_standard(open(...))`. Returns
 * `fd`, or if that is 0 to 2 closes it and returns a higher duplicate, which is closed on exec.
 * A failure, of the call inside or of this one, is -1 with errno set.
 */
int above_standard(int fd);

/* Whether `fd` is open for this O_RDONLY or O_WRONLY. If not, errno is EBADF. */
bool descriptor_allows(int fd, int access);

#endif
