/* PKCS#11 3.0's message-based GCM: one Init, and then any number of messages. */
#include "pkcs11/crypt.h"
#include "pkcs11/message_iv.h"

static CK_RV check_params(const struct gcm_message_params *gcm, CK_ULONG bytes)
{
    REQUIRE(gcm && bytes == sizeof *gcm && gcm->iv && gcm->iv_bytes > 0 &&
                gcm->iv_bytes <= SYMPHONY_MAX_IV_BYTES && gcm->tag_bits > 0 &&
                gcm->tag_bits % 8 == 0,
            CKR_MECHANISM_PARAM_INVALID);
    return CKR_OK;
}

static CK_RV begin(struct operation *operation, const struct gcm_message_params *gcm,
                   struct span aad)
{
    bool generates =
        operation->params.usage == SYMPHONY_ENCRYPT && gcm->generator != CKG_NO_GENERATE;
    symphony_params params = {sizeof params, SYMPHONY_AES_GCM, operation->params.usage,
                              .iv = gcm->iv, gcm->iv_bytes,    aad.bytes,
                              aad.length,    gcm->tag_bits / 8};

    REQUIRE(aad.length <= (aad.bytes ? MAX_CALL_BYTES : 0), CKR_ARGUMENTS_BAD);
    if (takes_clusters_iv(operation))
        REQUIRE(generates && gcm->fixed_bits == 0, CKR_MECHANISM_PARAM_INVALID);
    else if (generates)
        CHECK(generate_iv(&operation->counter, gcm));
    return operation_start(operation, &params);
}

static CK_RV step(struct operation *operation, const struct gcm_message_params *gcm,
                  struct step part)
{
    CK_RV rv = CKR_MECHANISM_PARAM_INVALID;

    part.tag = part.last ? gcm->tag : NULL;
    if (!part.last || (gcm->tag && gcm->tag_bits == 8 * operation->params.tag_bytes))
        rv = operation_step(operation, part);
    if (!goes_on(part, rv))
        operation_end_message(operation);
    return rv;
}

/* Declares `operation`, which must have a message open or must not. */
#define IN_OPERATION(handle, purpose, is_open)                                                     \
    IN_SESSION(handle);                                                                            \
    struct operation *operation = &session->operations[purpose];                                   \
    REQUIRE(operation->offer && (operation->stream || !(is_open)), CKR_OPERATION_NOT_INITIALIZED); \
    REQUIRE(!operation->stream || (is_open), CKR_OPERATION_ACTIVE)

static CK_RV whole(CK_SESSION_HANDLE handle, enum purpose purpose, const void *params,
                   CK_ULONG params_bytes, struct span aad, struct step all)
{
    IN_OPERATION(handle, purpose, false);
    CK_RV rv = CKR_OK;

    CHECK(check_params(params, params_bytes));
    REQUIRE(all.out_bytes, CKR_ARGUMENTS_BAD);
    if (!has_room(all.out, all.out_bytes, all.in.length, &rv))
        return rv;
    CHECK(begin(operation, params, aad));
    return step(operation, params, all);
}

static CK_RV first(CK_SESSION_HANDLE handle, enum purpose purpose, const void *params,
                   CK_ULONG params_bytes, struct span aad)
{
    IN_OPERATION(handle, purpose, false);

    CHECK(check_params(params, params_bytes));
    return begin(operation, params, aad);
}

static CK_RV next(CK_SESSION_HANDLE handle, enum purpose purpose, const void *params,
                  CK_ULONG params_bytes, struct step part)
{
    IN_OPERATION(handle, purpose, true);

    CHECK(part.last ? check_params(params, params_bytes) : CKR_OK);
    return step(operation, params, part);
}

static CK_RV final(CK_SESSION_HANDLE handle, enum purpose purpose)
{
    IN_SESSION(handle);

    REQUIRE(session->operations[purpose].offer, CKR_OPERATION_NOT_INITIALIZED);
    operation_end(&session->operations[purpose]);
    return CKR_OK;
}

#define DEFINE_DIRECTION(Verb, purpose)                                                            \
    CK_RV C_Message##Verb##Init(CK_SESSION_HANDLE handle, CK_MECHANISM *mechanism,                 \
                                CK_OBJECT_HANDLE key)                                              \
    {                                                                                              \
        return init_operation(handle, purpose, mechanism, key);                                    \
    }                                                                                              \
    CK_RV C_##Verb##Message(CK_SESSION_HANDLE handle, void *params, CK_ULONG params_bytes,         \
                            CK_BYTE *aad, CK_ULONG aad_bytes, CK_BYTE *in, CK_ULONG in_bytes,      \
                            CK_BYTE *out, CK_ULONG *out_bytes)                                     \
    {                                                                                              \
        return whole(handle, purpose, params, params_bytes, (struct span){aad, aad_bytes},         \
                     (struct step){{in, in_bytes}, true, out, out_bytes});                         \
    }                                                                                              \
    CK_RV C_##Verb##MessageBegin(CK_SESSION_HANDLE handle, void *params, CK_ULONG params_bytes,    \
                                 CK_BYTE *aad, CK_ULONG aad_bytes)                                 \
    {                                                                                              \
        return first(handle, purpose, params, params_bytes, (struct span){aad, aad_bytes});        \
    }                                                                                              \
    CK_RV C_##Verb##MessageNext(CK_SESSION_HANDLE handle, void *params, CK_ULONG params_bytes,     \
                                CK_BYTE *in, CK_ULONG in_bytes, CK_BYTE *out, CK_ULONG *out_bytes, \
                                CK_FLAGS flags)                                                    \
    {                                                                                              \
        return next(                                                                               \
            handle, purpose, params, params_bytes,                                                 \
            (struct step){{in, in_bytes}, (flags & CKF_END_OF_MESSAGE) != 0, out, out_bytes});     \
    }                                                                                              \
    CK_RV C_Message##Verb##Final(CK_SESSION_HANDLE handle)                                         \
    {                                                                                              \
        return final(handle, purpose);                                                             \
    }

DEFINE_DIRECTION(Encrypt, ENCRYPTING_MESSAGES)
DEFINE_DIRECTION(Decrypt, DECRYPTING_MESSAGES)
