/* Printing JSON. A value that is passed in is taken over, and NULL stands for a lack of memory. */
#ifndef REPORT_JSON_H
#define REPORT_JSON_H

#include <jansson.h>

#include "proto/hosts.h"

/* A string from any bytes: each that is no part of a UTF-8 character becomes U+FFFD. */
json_t *json_text(const char *text);

/* Likewise, but null for "". */
json_t *json_text_or_null(const char *text);

/* An integer. One that jansson cannot hold, as a liar may send, becomes the largest that it can. */
json_t *json_count(uint64_t count);

/* An array of the hosts' numbers. */
json_t *json_hosts(unsigned hosts);

/* MAX_HOSTS stands for none. */
json_t *json_host_or_null(unsigned host);

/* A number with so many decimals at most; an integer with none; null if it is not finite. */
json_t *json_rounded(double number, int decimals);

/* Adds the members of `more` to `object`, and returns that. */
json_t *json_joined(json_t *object, json_t *more);

/* Prints one line, of printable ASCII. */
symphony_status write_json(FILE *out, json_t *value);
symphony_status print_json(json_t *value);

/* An array is printed as its items come, each on a line of its own. It starts zeroed. */
struct json_list {
    size_t count;
    bool failed;
};
void print_json_item(struct json_list *list, json_t *item);
symphony_status print_json_end(const struct json_list *list);

#endif
