/* What the front ends store: the mark of a vTPM's state, and the attributes of a PKCS#11 object. */
#include "pkcs11/attributes.h"
#include "tests/fuzz/fuzz.h"
#include "vtpm/mark.h"

static struct attributes attributes;

void set_up(void)
{
    static struct buffer mark, stored;

    mark_put(&mark, &(struct mark){MARK_NEWEST, {1}, "vtpm-root"});
    seed(0, buffer_span(&mark));
    attributes_default(&attributes);
    set_number(&attributes, CKA_CLASS, CKO_SECRET_KEY);
    set_bytes(&attributes, CKA_LABEL, span_of_text("label"));
    put_attributes(&stored, &attributes);
    seed(1, buffer_span(&stored));
}

/* A search must not miss what the module takes for an object's label. */
static void compare_with_index(struct span stored)
{
    struct object object = {.attribute_bytes = stored.length};

    memcpy(object.attributes, stored.bytes, stored.length);
    ck_assert(
        span_equal(object_term(&object, SYMPHONY_TERM_LABEL), bytes_of(&attributes, CKA_LABEL)));
}

void fuzz(struct reader input)
{
    struct buffer again = {0};
    struct mark mark;
    size_t length = 0;

    if (get_u8(&input) % 2) {
        attributes_default(&attributes);
        get_attributes(input.rest, &attributes);
        put_attributes(&again, &attributes);
        if (input.rest.length <= MAX_ATTRIBUTE_BYTES)
            compare_with_index(input.rest);
    } else if (mark_parse(input.rest, &mark, &length) == SYMPHONY_OK) {
        mark_put(&again, &mark);
        ck_assert(length <= input.rest.length &&
                  span_equal(buffer_span(&again), (struct span){input.rest.bytes, length}));
    }
    buffer_free(&again);
}
