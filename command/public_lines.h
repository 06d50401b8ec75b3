/* The one line that a party's operator hands to the others and to clients. It holds no secret. */
#ifndef COMMAND_PUBLIC_LINES_H
#define COMMAND_PUBLIC_LINES_H

#include "proto/cluster.h"
#include "report/report.h"

void report_public_line(struct report *report, const struct cluster *cluster, unsigned host);

/* Puts each party that the text has a line for into `cluster`, and sets its bit in `named`. */
symphony_status parse_public_lines(char *text, struct cluster *cluster, unsigned *named);

/* Likewise from a file, or with NULL from standard input. */
symphony_status read_public_lines(const char *path, struct cluster *cluster, unsigned *named);

/* Checks that the lines, with what `cluster` had before, make a whole cluster. */
symphony_status complete_public_lines(struct cluster *cluster);

/* The fields `fingerprint` and `parties`, and no text. */
void report_cluster(struct report *report, const struct cluster *cluster);

/* Succeeds if `given` is the cluster's fingerprint.
 * With NULL it prints that, and says what to do. */
symphony_status confirm_fingerprint(struct report *report, const struct cluster *cluster,
                                    const char *given);

/* Writes the [party N] sections of the parties in `named` into an INI file. */
symphony_status write_members(const char *path, const struct cluster *cluster, unsigned named);

/* Takes those of `hosts` out, if it has them. */
symphony_status remove_members(const char *path, unsigned hosts);

#endif
