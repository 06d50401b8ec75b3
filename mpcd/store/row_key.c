#include "mpcd/store/row_key.h"

#include "mpcd/store/database.h"
#include "mpcd/store/sealing.h"

static struct buffer associated_data(const struct row_key *key, uint8_t format, struct span bound)
{
    struct buffer associated = {.public = true};

    put_text(&associated, "symphony store");
    put_u8(&associated, format);
    put_u8(&associated, (uint8_t)key->host);
    put_blob(&associated, bound);
    return associated;
}

static struct buffer place_data(const struct row_key *key, enum ledger_shelf shelf,
                                struct span place)
{
    struct buffer associated = associated_data(key, STORE_FORMAT_VERSION, place);

    put_u8(&associated, (uint8_t)shelf);
    return associated;
}

/* These two free `associated`. */
static void seal_with(struct buffer *sealed, const struct row_key *key, struct buffer associated,
                      struct span plain)
{
    sealed->failed |= associated.failed;
    seal(sealed, key->key, buffer_span(&associated), plain);
    buffer_free(&associated);
}

static bool unseal_with(struct buffer *plain, const struct row_key *key, struct buffer associated,
                        struct span sealed)
{
    bool opened = !associated.failed && unseal(plain, key->key, buffer_span(&associated), sealed);

    buffer_free(&associated);
    return opened;
}

void seal_row(struct buffer *sealed, const struct row_key *key, struct span metadata,
              struct span plain)
{
    seal_with(sealed, key, associated_data(key, RELEASED_STORE_FORMAT, metadata), plain);
}

bool unseal_row(struct buffer *plain, const struct row_key *key, struct span metadata,
                struct span sealed)
{
    return unseal_with(plain, key, associated_data(key, RELEASED_STORE_FORMAT, metadata), sealed);
}

void seal_value(struct buffer *sealed, const struct row_key *key, enum ledger_shelf shelf,
                struct span place, struct span plain)
{
    seal_with(sealed, key, place_data(key, shelf, place), plain);
}

bool unseal_value(struct buffer *plain, const struct row_key *key, enum ledger_shelf shelf,
                  struct span place, struct span sealed)
{
    return unseal_with(plain, key, place_data(key, shelf, place), sealed);
}
