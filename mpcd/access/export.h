/*
 * Which ways of wrapping, unwrapping and deriving let a caller compute a key, or give it rules that
 * it was not meant to have. Those need the right to export.
 *
 * Each function returns the reason as a phrase, or NULL if the use is safe without that right.
 */
#ifndef MPCD_ACCESS_EXPORT_H
#define MPCD_ACCESS_EXPORT_H

#include "mpcd/access/caller.h"
#include "proto/compute.h"
#include "proto/key_source.h"

const char *why_computing_exports(const struct compute_header *header);

/* The first needs the right on the original, and the second on the copy. */
const char *why_copying_exports(const struct caller *caller, const struct object *original,
                                const struct object *copy);
const char *why_original_exports(const struct caller *caller, const struct object *original,
                                 const struct object *copy);

/* This needs the right on the wrapping key, be it to wrap or to unwrap. */
const char *why_wrapping_key_exports(const struct key_source *source);

/* The first needs the right on the key, and the second on the parent. */
const char *why_wrapping_exports(const struct caller *caller, const struct key_source *source,
                                 const struct object *key, const struct object *kek);
const char *why_child_exports(const struct caller *caller, const struct key_source *source,
                              const struct object *child, const struct object *parent);

/* This needs the right on the input key of a derivation. */
const char *why_input_exports(const struct object *parent);

/* Succeeds if `why` is NULL, or the caller may export the object. */
symphony_status caller_may_export(const struct caller *caller, const struct object *object,
                                  const char *why);

#endif
