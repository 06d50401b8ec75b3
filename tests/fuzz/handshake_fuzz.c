/* Raw bytes at either end of a handshake, and in place of the records after one. */
#include "tests/fuzz/fuzz.h"
#include "tests/support/desk.h"

enum { TO_SERVER, TO_CALLER, AFTER_HANDSHAKE, KINDS };

void set_up(void)
{
    struct visit visit;

    visit_begin(&visit);
    ck_ok(channel_initiate(visit.caller, NOISE_CHACHAPOLY, identity_of(CLIENT),
                           identity_of(0)->public_key));
    seed(TO_SERVER, buffer_span(&visit.caller->outgoing));
    ck_ok(visit_carry(&visit));
    seed(TO_CALLER, buffer_span(&visit.caller->incoming));
    seed(AFTER_HANDSHAKE, (struct span){(const uint8_t[20]){0, 18}, 20});
    visit_end(&visit);
}

void fuzz(struct reader input)
{
    enum noise_suite suite = NOISE_CHACHAPOLY;
    unsigned kind = get_u8(&input) % KINDS;
    struct visit visit;

    visit_begin(&visit);
    if (kind == AFTER_HANDSHAKE)
        visit_shake_hands(&visit, CLIENT);
    if (kind == TO_CALLER) {
        ck_ok(
            channel_initiate(visit.caller, suite, identity_of(CLIENT), identity_of(0)->public_key));
        put_bytes(&visit.caller->incoming, input.rest.bytes, input.rest.length);
        channel_confirm(visit.caller, &suite);
        ck_assert(!visit.caller->established);
    } else {
        put_bytes(&visit.caller->outgoing, input.rest.bytes, input.rest.length);
        visit_carry(&visit);
        ck_assert(visit.connection.state == CONNECTION_STRANGER ||
                  visit.connection.state == CONNECTION_REFUSED);
    }
    visit_end(&visit);
}
