#include "mpcd/access/short_tags.h"

#include "mpcd/access/policy_file.h"

/* Whether the caller may make every tag that it can check with these usages. */
static bool may_make_tags(const struct caller *caller, const struct object *key, uint32_t usages)
{
    for (const struct usage *usage = USAGES; usage->name; usage++)
        if ((usages & usage->id) && usage->checks &&
            (!(key->rules.usages & usage->checks) ||
             caller_may(caller, usage_find(usage->checks)->right, key) != SYMPHONY_OK))
            return false;
    return true;
}

static symphony_status may_guess(const struct caller *caller, const struct object *key,
                                 uint32_t usages, size_t bytes)
{
    if (bytes == 0 || bytes >= SAFE_TAG_BYTES || may_make_tags(caller, key, usages))
        return SYMPHONY_OK;
    return policy_allows_tag(caller->host->policy, caller->client, bytes);
}

symphony_status caller_may_use_tag(const struct caller *caller, const struct object *key,
                                   symphony_usage usage, size_t bytes)
{
    if (key->rules.min_tag_bytes == 0)
        return may_guess(caller, key, usage, bytes);
    if (bytes > 0 && bytes < key->rules.min_tag_bytes)
        return fail(SYMPHONY_E_DENIED,
                    "key '%s' allows no tag of fewer than %u bytes, and this has %zu", key->name,
                    key->rules.min_tag_bytes, bytes);
    return SYMPHONY_OK;
}

symphony_status caller_may_set_tags(const struct caller *caller, const struct key_rules *before,
                                    const struct object *key)
{
    if (before->min_tag_bytes != 0)
        return SYMPHONY_OK;
    return may_guess(caller, key, key->rules.usages, key->rules.min_tag_bytes);
}

/* A key that the caller keeps wrapped has no usages of its own, and so has them all. */
symphony_status caller_may_use_wrapped_tag(const struct caller *caller, const struct object *root,
                                           symphony_usage usage, size_t bytes)
{
    struct object wrapped = *root;

    wrapped.rules.usages = ORDINARY_USAGES;
    return caller_may_use_tag(caller, &wrapped, usage, bytes);
}
