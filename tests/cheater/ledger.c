/* Cheating in what a peer is sent of the table and the seeds. */
#include "mpcd/daemon/mesh_link.h"
#include "tests/cheater/cheater.h"

/* It follows the number of the format. */
#define TYPE_AT 1

/* Alters the end of each message whose type is the orders' step. */
WRAPPED(link_send);
void __wrap_link_send(struct mesh_link *link, struct span message)
{
    struct orders orders = read_orders();
    struct buffer lie = {0};

    if (ordered(&orders, "alter-ledger") && message.bytes[TYPE_AT] == orders.step &&
        buffer_set(&lie, message) == SYMPHONY_OK) {
        lie.bytes[lie.length - 1] ^= 1;
        message = buffer_span(&lie);
        note_done();
    }
    __real_link_send(link, message);
    buffer_free(&lie);
}
