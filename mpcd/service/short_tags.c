#include "mpcd/service/short_tags.h"

/* Whether the client may make every tag that it can check with these usages. A key that the caller
 * keeps wrapped has no rules of its own. */
static bool may_make_tags(const struct batch *batch, const struct task *task,
                          const struct object *key, uint32_t usages)
{
    uint32_t allowed = task->header.key.wrapped_bytes > 0 ? ORDINARY_USAGES : key->rules.usages;

    for (const struct usage *usage = USAGES; usage->name; usage++)
        if ((usages & usage->id) && usage->checks &&
            (!(allowed & usage->checks) ||
             task_may(batch, task, usage_find(usage->checks)->right, key) != SYMPHONY_OK))
            return false;
    return true;
}

static symphony_status may_guess(const struct batch *batch, const struct task *task,
                                 const struct object *key, uint32_t usages, size_t bytes)
{
    if (bytes == 0 || bytes >= SAFE_TAG_BYTES || may_make_tags(batch, task, key, usages))
        return SYMPHONY_OK;
    return policy_allows_tag(batch->party->policy, task->request->client, bytes);
}

symphony_status task_may_use_tag(const struct batch *batch, const struct task *task,
                                 const struct object *key, symphony_usage usage, size_t bytes)
{
    if (key->rules.min_tag_bytes == 0)
        return may_guess(batch, task, key, usage, bytes);
    if (bytes > 0 && bytes < key->rules.min_tag_bytes)
        return fail(SYMPHONY_E_DENIED,
                    "key '%s' allows no tag of fewer than %u bytes, and this has %zu", key->name,
                    key->rules.min_tag_bytes, bytes);
    return SYMPHONY_OK;
}

symphony_status task_may_set_tags(const struct batch *batch, const struct task *task,
                                  const struct key_rules *before, const struct object *key)
{
    if (before->min_tag_bytes != 0)
        return SYMPHONY_OK;
    return may_guess(batch, task, key, key->rules.usages, key->rules.min_tag_bytes);
}
