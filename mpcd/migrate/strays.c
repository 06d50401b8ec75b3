#include "mpcd/migrate/strays.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "mpcd/base/log.h"
#include "mpcd/migrate/released_write.h"

#define CODE_BYTES 16
#define MAX_FILE_BYTES 256

struct consent {
    char path[PATH_MAX + sizeof ".give-up"];
    char code[2 * CODE_BYTES + 1];
};

static struct consent consent_for(const struct store *store, const struct mending *mending)
{
    struct consent consent;
    uint8_t digest[DIGEST_BYTES];

    snprintf(consent.path, sizeof consent.path, "%s.give-up", database_path(store->database));
    digest_of(digest, "symphony strays", buffer_span(&mending->strays));
    sodium_bin2hex(consent.code, sizeof consent.code, digest, CODE_BYTES);
    return consent;
}

/* An object's token and name if this host knows them, and else its id. */
struct object_name {
    char text[2 * NAME_BYTES + 2 * ID_BYTES];
};

static struct object_name name_of_object(struct store *store, const uint8_t id[ID_BYTES])
{
    struct released_record record;
    struct object_name name;

    if (released_get(store, id, &record) == SYMPHONY_OK && record.object.state != OBJECT_GONE)
        snprintf(name.text, sizeof name.text, "%s/%s", record.object.token, record.object.name);
    else
        sodium_bin2hex(name.text, sizeof name.text, id, ID_BYTES);
    sodium_memzero(&record, sizeof record);
    return name;
}

symphony_status strays_report(struct store *store, const struct mending *mending)
{
    struct consent consent = consent_for(store, mending);
    size_t strays = mending->strays.length / ID_BYTES;

    if (mending->strays.failed)
        return out_of_memory();

    /* The operator is to see all that they would give up. */
    for (size_t i = 0; i < strays; i++)
        log_line("no peer has this host's version of %s",
                 name_of_object(store, mending->strays.bytes + i * ID_BYTES).text);

    struct object_name first =
        name_of_object(store, strays > 0 ? mending->strays.bytes : mending->first_unmatched);
    if (strays == 0)
        return fail(SYMPHONY_E_UNAVAILABLE,
                    "the three stores differ on %" PRIu64 " objects, such as %s; `mpcctl status` "
                    "at the other parties has the remedy",
                    mending->unmatched, first.text);
    return fail(SYMPHONY_E_UNAVAILABLE,
                "no peer has its version of %zu objects, such as %s; restore backups that match, "
                "or to give those versions up write %s into the file %s",
                strays, first.text, consent.code, consent.path);
}

bool strays_are_given_up(const struct store *store, const struct mending *mending)
{
    if (!mending->done || mending->strays.failed || mending->strays.length == 0)
        return false;

    struct consent consent = consent_for(store, mending);
    struct buffer text = {0};
    bool given_up = read_file(consent.path, MAX_FILE_BYTES, &text) == SYMPHONY_OK &&
                    strcmp(trim((char *)text.bytes), consent.code) == 0;

    buffer_free(&text);
    return given_up;
}

symphony_status strays_discard(struct store *store, const struct mending *mending)
{
    TRY(released_discard(store, buffer_span(&mending->strays)));
    unlink(consent_for(store, mending).path);
    return SYMPHONY_OK;
}
