/* Lets a running vTPM follow `symphony client update`. Its identity and its token never change. */
#ifndef VTPM_PARTIES_H
#define VTPM_PARTIES_H

#include "client/symphony.h"

/*
 * Reads the parties in client.conf again, and replaces the client if they are others. None of its
 * streams may be open. A file that cannot be used is logged, and leaves the client as it is.
 */
void parties_follow(symphony_client **client);

#endif
