/* symphony mac and hash */
#include "cli/lines.h"

static symphony_status make_tag(struct transform *transform)
{
    TRY(transform_start(transform));
    TRY(transform_all(transform));
    TRY(transform_finish(transform));
    return files_write_hex(&transform->files, buffer_span(&transform->out), transform->out.length);
}

static symphony_status make_tags(struct transform *transform, symphony_message *lines, size_t count,
                                 uint64_t number)
{
    (void)number;
    return symphony_many(transform->call->client, transform->key, &transform->params, lines, count);
}

static symphony_status tag_lines(struct transform *transform)
{
    if (transform->mechanism->iv_bytes > 0)
        return fail(
            SYMPHONY_E_USAGE,
            "gmac needs a new IV for each message, so it does not go with --lines: use cmac");
    TRY(transform_start(transform));

    const struct tagger tagger = {symphony_finish_bound(transform->stream, 0), make_tags,
                                  transform_start, transform_update, transform_finish};
    return tag_lines_with(transform, &tagger);
}

static symphony_status verify_tag(struct transform *transform)
{
    size_t length = transform->tag.length, expected = transform->params.tag_bytes;

    if (expected != 0 && expected != length)
        return fail(SYMPHONY_E_USAGE,
                    "--verify has a tag of %zu bytes, and --tag-bytes asks for %zu", length,
                    expected);
    TRY(about(OPTION_VERIFY, mechanism_check_tag(transform->mechanism, SYMPHONY_VERIFY, length)));
    transform->params.tag_bytes = length;
    TRY(transform_start(transform));
    TRY(symphony_set_tag(transform->stream, transform->tag.bytes, length));
    TRY(transform_all(transform));
    return transform_finish(transform);
}

symphony_status run_mac(const struct invocation *call)
{
    const char *alg = call->options[OPTION_ALG];

    if (!call->options[OPTION_VERIFY])
        return run_transform(call, alg, SYMPHONY_MAC,
                             call->options[OPTION_LINES] ? tag_lines : make_tag);
    if (call->options[OPTION_LINES])
        return fail(SYMPHONY_E_USAGE,
                    "--verify checks one message, so it does not go with --lines");
    return run_transform(call, alg, SYMPHONY_VERIFY, verify_tag);
}

symphony_status run_hash(const struct invocation *call)
{
    return run_transform(call, call->options[OPTION_HASH_ALG], SYMPHONY_HASH,
                         call->options[OPTION_LINES] ? tag_lines : make_tag);
}
