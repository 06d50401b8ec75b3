/*
 * Who is at fault, from the alarms that hosts report. An alarm, true or false, shows that its trio
 * holds the faulty host, provided that it comes from a member: an honest one has seen a check fail,
 * and a liar is in the trio itself (rule 24). So the faulty host is always among the *suspects*,
 * the hosts that are in every alarmed trio.
 */
#ifndef PROTO_BLAME_H
#define PROTO_BLAME_H

#include "proto/trio.h"

/* Starts as {hosts}. A set of trios is made of trio_bit(). */
struct blame {
    unsigned hosts;
    uint64_t alarmed;
};

/* Takes the word of `teller`, who may say anything. */
void blame_hear(struct blame *blame, unsigned teller, uint64_t alarmed);

/* None if there is no alarm, or if no one host can have caused them all. */
unsigned blame_suspects(const struct blame *blame);

/* What follows for an operator, as a phrase. */
struct blame_text {
    char text[128];
};
struct blame_text blame_text(const struct blame *blame);

#endif
