#include "client/membership.h"

#include <inttypes.h>
#include <sodium.h>
#include <stdio.h>
#include <string.h>

#include "proto/members.h"
#include "proto/text.h"

bool membership_has_passed(const struct membership *membership, const uint8_t cluster_id[ID_BYTES],
                           uint64_t term)
{
    return memcmp(membership->cluster_id, cluster_id, ID_BYTES) == 0 && term <= membership->term;
}

unsigned clusters_differ(const struct cluster *a, const struct cluster *b)
{
    struct members one = members_of(a), other = members_of(b);

    return members_differ(&one, &other);
}

static bool is_client_key(const struct ini_line *line, const char *key)
{
    return ini_section_is(line, "client") && line->key && ini_key_is(line, key);
}

static symphony_status parse_followed(const char *value, struct membership *membership)
{
    const char *id = value;
    char term[LIST_ITEM_BYTES];

    if (next_item(&id, term) &&
        parse_number(term, 1, UINT64_MAX, &membership->term) == SYMPHONY_OK &&
        parse_hex_exactly(id, membership->cluster_id, ID_BYTES) == SYMPHONY_OK)
        return SYMPHONY_OK;
    return fail(SYMPHONY_E_CONFIG, "'" FOLLOWED_KEY "' is a term and a cluster id, as the library "
                                   "wrote them: put that back, or remove the line");
}

symphony_status membership_visit(void *context, const struct ini_line *line)
{
    struct membership *membership = context;

    if (ini_section_is(line, "party"))
        return cluster_visit(&membership->cluster, line);
    return is_client_key(line, FOLLOWED_KEY) ? parse_followed(line->value, membership)
                                             : SYMPHONY_OK;
}

symphony_status membership_parse(const char *path, struct span text, struct membership *membership)
{
    *membership = (struct membership){0};
    TRY(ini_parse(path, text, NULL, membership_visit, membership));
    return cluster_complete(&membership->cluster, path);
}

struct editing {
    const struct membership *membership;
    unsigned hosts, written;
    struct span text;
    size_t done; /* of `text` */
    const char *newline;
    struct buffer *edited;
};

static const char *newline_of(struct span text)
{
    if (!memchr(text.bytes, '\r', text.length))
        return "\n";
    return memchr(text.bytes, '\n', text.length) ? "\r\n" : "\r";
}

static void copy_up_to(struct editing *editing, size_t end)
{
    put_bytes(editing->edited, editing->text.bytes + editing->done, end - editing->done);
    editing->done = end;
}

static void put_lines(struct editing *editing, const char *lines)
{
    for (; *lines; lines++) {
        if (*lines == '\n')
            put_bytes(editing->edited, editing->newline, strlen(editing->newline));
        else
            put_u8(editing->edited, (uint8_t)*lines);
    }
}

/* The last line of a file may lack its ending. */
static void end_line(struct editing *editing)
{
    const struct buffer *edited = editing->edited;

    if (edited->length > 0 && !strchr("\r\n", edited->bytes[edited->length - 1]))
        put_lines(editing, "\n");
}

static void put_section(struct editing *editing, unsigned host)
{
    put_lines(editing, member_section(&editing->membership->cluster, host).text);
    editing->written |= host_bit(host);
}

static void put_followed(struct editing *editing)
{
    const struct membership *membership = editing->membership;
    char id[2 * ID_BYTES + 1], line[sizeof FOLLOWED_KEY + sizeof(struct decimal) + sizeof id + 8];

    snprintf(line, sizeof line, FOLLOWED_KEY " = %" PRIu64 " %s\n", membership->term,
             sodium_bin2hex(id, sizeof id, membership->cluster_id, ID_BYTES));
    end_line(editing);
    put_lines(editing, line);
}

static symphony_status edit_line(void *context, const struct ini_line *line)
{
    struct editing *editing = context;
    uint64_t host = MAX_HOSTS;

    if (ini_section_is(line, "party"))
        TRY(parse_number(line->label, 0, MAX_HOSTS - 1, &host));

    bool goes = hosts_have(editing->hosts, (unsigned)host) || is_client_key(line, FOLLOWED_KEY);
    copy_up_to(editing, goes ? line->start : line->end);
    editing->done = line->end;
    if (goes && hosts_have(editing->membership->cluster.hosts & ~editing->written, (unsigned)host))
        put_section(editing, (unsigned)host);
    if (is_client_key(line, "identity") && editing->membership->term > 0)
        put_followed(editing);
    return SYMPHONY_OK;
}

symphony_status membership_edit(const char *path, struct span text,
                                const struct membership *membership, unsigned hosts,
                                struct buffer *edited)
{
    struct editing editing = {membership, hosts, .text = text, .newline = newline_of(text), edited};

    TRY(ini_parse(path, text, NULL, edit_line, &editing));
    copy_up_to(&editing, text.length);
    FOR_EACH_HOST (host, membership->cluster.hosts & hosts & ~editing.written) {
        end_line(&editing);
        put_lines(&editing, "\n");
        put_section(&editing, host);
    }
    return edited->failed ? out_of_memory() : SYMPHONY_OK;
}
