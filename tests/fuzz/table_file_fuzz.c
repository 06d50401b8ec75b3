/* A table file, which comes from another operator. Whatever is taken must be the genuine table. */
#include "tests/fuzz/fuzz.h"
#include "tests/ledger/backups.h"
#include "tests/ledger/scene.h"

#define RESTORED 1

static uint8_t genuine[DIGEST_BYTES];

void set_up(void)
{
    static struct buffer file;

    scene_found(FOUR);
    give_backup_keys(host_bit(RESTORED));
    restart(RESTORED);
    back_up(RESTORED);
    new_generation(THREE);
    consent(FOUR, 3);
    write_row(THREE, 1, "one");
    memcpy(genuine, write_table(2, &file).table.at.root, DIGEST_BYTES);
    ck_ok(restore_with_table(RESTORED, buffer_span(&file)));
    seed(0, buffer_span(&file));
}

void fuzz(struct reader input)
{
    static struct buffer again;

    get_u8(&input);
    if (restore_with_table(RESTORED, input.rest) == SYMPHONY_OK)
        ck_assert(digest_equal(write_table(RESTORED, &again).table.at.root, genuine));
}
