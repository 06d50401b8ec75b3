#include "mpcd/ledger/consent.h"

#include "proto/codec.h"

#define CONSENT_LABEL "symphony ledger consent"

static bool names_members(const struct consent *consent)
{
    return consent->kind == CONSENT_MEMBERS || consent->kind == CONSENT_REFOUNDING;
}

static void put_consent_fields(struct buffer *buffer, const struct consent *consent)
{
    put_format(buffer);
    put_u8(buffer, (uint8_t)consent->kind);
    put_bytes(buffer, consent->cluster, ID_BYTES);
    put_u64(buffer, consent->basis);
    put_u64(buffer, consent->mandate);
    if (consent->kind == CONSENT_SEQUENCER)
        put_sequencing(buffer, &consent->sequencing);
    if (names_members(consent))
        put_members(buffer, &consent->members);
    if (consent->kind == CONSENT_MEMBERS)
        put_whereabouts(buffer, &consent->whereabouts);
    if (consent->kind == CONSENT_REFOUNDING)
        put_bytes(buffer, consent->root, DIGEST_BYTES);
}

symphony_status consent_seal(struct consent *consent)
{
    struct buffer fields = {.public = true};

    put_consent_fields(&fields, consent);
    return signatures_begin(&consent->signatures, CONSENT_LABEL, &fields);
}

void put_consent(struct buffer *buffer, const struct consent *consent)
{
    put_consent_fields(buffer, consent);
    put_signatures(buffer, &consent->signatures);
}

void get_consent(struct reader *reader, struct consent *consent)
{
    struct span before = reader->rest;

    get_format(reader);
    *consent = (struct consent){.kind = get_below(reader, CONSENT_KINDS)};
    get_bytes(reader, consent->cluster, ID_BYTES);
    consent->basis = get_u64(reader);
    consent->mandate = get_u64(reader);
    if (consent->kind == CONSENT_SEQUENCER)
        get_sequencing(reader, &consent->sequencing);
    if (names_members(consent))
        get_members(reader, &consent->members);
    if (consent->kind == CONSENT_MEMBERS)
        get_whereabouts(reader, &consent->whereabouts);
    if (consent->kind == CONSENT_REFOUNDING)
        get_bytes(reader, consent->root, DIGEST_BYTES);
    get_signatures(reader, CONSENT_LABEL, read_since(reader, before), &consent->signatures);
}

bool consent_is_open(const struct consent *consent, const struct start *present)
{
    if (!consent->signatures.hosts || !id_equal(consent->cluster, present->cluster))
        return false;
    if (consent->kind == CONSENT_HANDOVER)
        return consent->basis == present->term;
    return consent->basis == present->members_since && consent->mandate > present->charter.mandate;
}
