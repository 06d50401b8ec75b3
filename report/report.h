/*
 * What a command has to tell: as text for a person, or with --json as one object for a program.
 * The code that knows a fact gives both forms, side by side, and the report keeps the one that is
 * wanted. docs/json.md lists the fields. A value that is passed in is taken over.
 */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include <stdio.h>

#include "report/json.h"

/* One that is zeroed keeps nothing. */
struct report {
    FILE *out;
    bool as_json;
    json_t *fields;
    bool failed; /* for lack of memory */
};

struct report report_to(FILE *out, bool as_json);

/* The text, which is printed at once. */
void report_say(struct report *report, const char *format, ...) PRINTF_LIKE(2);

/* Sets a field. */
void report_set(struct report *report, const char *name, json_t *value);

/* Sets each field of `object`. */
void report_join(struct report *report, json_t *object);

/* Appends to a field that was set to an array. */
void report_add(struct report *report, const char *name, json_t *item);

/* Prints the object, whose `error` is the cause of `status`, and returns that status. */
symphony_status report_end(struct report *report, symphony_status status);

#endif
