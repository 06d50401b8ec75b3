#include "mpcd/ledger/box.h"

#include <sodium.h>

#include "mpcd/ledger/seed_record.h"
#include "proto/codec.h"

static symphony_status put_sealed(struct buffer *box, const struct held_generation *held,
                                  const uint8_t key[PUBLIC_KEY_BYTES])
{
    struct buffer plain = {0};

    for (enum seed_set set = 0; set < SEED_SETS; set++)
        put_seeds(&plain, &held->sets[set], held->sets[set].held);
    put_bytes(box, held->name, DIGEST_BYTES);
    put_u32(box, (uint32_t)(crypto_box_SEALBYTES + plain.length));

    uint8_t *sealed = put_space(box, crypto_box_SEALBYTES + plain.length);
    symphony_status status = sealed && !plain.failed ? SYMPHONY_OK : out_of_memory();
    if (status == SYMPHONY_OK && crypto_box_seal(sealed, plain.bytes, plain.length, key) != 0)
        status = fail(SYMPHONY_E_CONFIG, "the backup key is not a public key");
    buffer_free(&plain);
    return status;
}

symphony_status box_seal(const struct head *head, const struct ledger_keyring *keyring,
                         const uint8_t key[PUBLIC_KEY_BYTES], struct buffer *box)
{
    if (sodium_is_zero(key, PUBLIC_KEY_BYTES))
        return SYMPHONY_OK;
    put_format(box);
    put_bytes(box, key, PUBLIC_KEY_BYTES);
    for (size_t i = 0; i < keyring->count; i++)
        if (head_uses(head, i))
            TRY(put_sealed(box, &keyring->generations[i], key));
    return box->failed ? out_of_memory() : SYMPHONY_OK;
}

/* Gives the key that it is sealed to, which is zero for an empty box, and a reader of the rest. */
static struct reader read_key(struct span box, uint8_t key[PUBLIC_KEY_BYTES])
{
    struct reader reader = reader_of(box);

    get_format(&reader);
    get_bytes(&reader, key, PUBLIC_KEY_BYTES);
    return reader;
}

/* What is sealed of one generation, which is empty if the box does not have it. */
static struct span find(struct reader generations, const uint8_t name[DIGEST_BYTES])
{
    while (!generations.failed) {
        bool found = span_equal(get_span(&generations, DIGEST_BYTES), digest_span(name));
        struct span sealed = get_blob(&generations);

        if (found)
            return sealed;
    }
    return (struct span){0};
}

bool box_covers(struct span box, const struct head *head)
{
    uint8_t key[PUBLIC_KEY_BYTES];
    struct reader generations = read_key(box, key);

    for (size_t i = 0; i < head->generation_count; i++)
        if (head_uses(head, i) && find(generations, head->generations[i].name).length == 0)
            return false;
    return !generations.failed;
}

bool box_is_current(struct span box, const struct head *head, const uint8_t key[PUBLIC_KEY_BYTES])
{
    uint8_t sealed_to[PUBLIC_KEY_BYTES], name[DIGEST_BYTES];
    struct reader generations = read_key(box, sealed_to);

    if (sodium_is_zero(key, PUBLIC_KEY_BYTES))
        return box.length == 0;
    while (!generations.failed && generations.rest.length > 0) {
        get_bytes(&generations, name, DIGEST_BYTES);
        get_blob(&generations);
        if (!head_uses(head, head_find(head, name)))
            return false;
    }
    return memcmp(sealed_to, key, PUBLIC_KEY_BYTES) == 0 && box_covers(box, head);
}

static bool unseal(struct span sealed, const struct identity *key,
                   struct ledger_seeds sets[SEED_SETS])
{
    uint8_t plain[SEED_SETS * (1 + MAX_HOSTS * LEDGER_SEED_BYTES)];

    if (sealed.length < crypto_box_SEALBYTES ||
        sealed.length > crypto_box_SEALBYTES + sizeof plain ||
        crypto_box_seal_open(plain, sealed.bytes, sealed.length, key->public_key, key->secret) != 0)
        return false;

    struct reader reader = reader_of((struct span){plain, sealed.length - crypto_box_SEALBYTES});
    for (enum seed_set set = 0; set < SEED_SETS; set++)
        get_seeds(&reader, &sets[set]);
    sodium_memzero(plain, sizeof plain);
    return reader_done(&reader);
}

symphony_status box_open(struct span box, const uint8_t name[DIGEST_BYTES],
                         const struct identity *key, struct ledger_seeds sets[SEED_SETS])
{
    uint8_t sealed_to[PUBLIC_KEY_BYTES];
    struct span sealed = find(read_key(box, sealed_to), name);

    if (box.length == 0)
        return fail(SYMPHONY_E_VERDICT, "its mpcd.conf had no backup_key");
    if (sealed.length == 0)
        return fail(SYMPHONY_E_VERDICT, "it has been down since the table's last refresh");
    if (memcmp(sealed_to, key->public_key, PUBLIC_KEY_BYTES) != 0)
        return fail(SYMPHONY_E_VERDICT, "its backup_key was another key, %s",
                    public_key_text(sealed_to).hex);
    return unseal(sealed, key, sets) ? SYMPHONY_OK
                                     : fail(SYMPHONY_E_VERDICT, "its box does not open");
}
