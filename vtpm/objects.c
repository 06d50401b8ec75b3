/*
 * Where a secret changes its form: as an object is made, loaded, imported, duplicated or unsealed.
 *
 * A loaded object always holds it wrapped. So does a private blob under a fixedTPM parent, which
 * libtpms loads without checking it against its public area. Any other parent may move to another
 * TPM with its children, so their blobs are standard ones, which libtpms does check.
 *
 * Clear copies on the stack are left to scrub.c.
 */
#include <sodium.h>

#include "vtpm/root.h"
#include "vtpm/secret.h"

HOOK(TPM2_Create);
HOOK(TPM2_CreateLoaded);
HOOK(TPM2_CreatePrimary);
HOOK(CryptCreateObject);
HOOK(ObjectLoad);
HOOK(TPM2_Duplicate);
HOOK(TPM2_ObjectChangeAuth);
HOOK(TPM2_Unseal);

/* Between the three commands that make an object and CryptCreateObject, which sees no parent. */
static struct birth {
    bool stays_clear;         /* until the command has made a standard blob */
    struct tpm_object *clear; /* the object that did so */
} birth;

static bool is_fixed(const struct tpm_object *object)
{
    return object->public.attributes & TPMA_FIXED_TPM;
}

/* Triple DES and Camellia. */
static bool has_foreign_cipher(const struct tpm_public *public)
{
    return public->type == TPM_ALG_SYMCIPHER && public->cipher.algorithm != TPM_ALG_AES;
}

static void forget(struct tpm_sensitive *sensitive)
{
    sodium_memzero(sensitive, sizeof *sensitive);
}

/* Leaves no clear secret, even if it fails. */
static tpm_rc wrap(const struct tpm_public *public, struct tpm_sensitive *sensitive)
{
    if (!is_protected(public, sensitive))
        return TPM_RC_SUCCESS;

    symphony_status status = secret_convert(public, sensitive, SYMPHONY_WRAP);
    if (status != SYMPHONY_OK)
        forget(sensitive);
    return guest_result(status);
}

/*
 * A public area has a hash of the seed and the secret, against which a weak secret could be
 * guessed. Nobody outside ever checks that of a fixedTPM object, so it covers the wrapped form.
 */
static tpm_rc wrap_fixed(struct tpm_object *object)
{
    tpm_rc result = wrap(&object->public, &object->sensitive);

    if (result == TPM_RC_SUCCESS) {
        CryptComputeSymmetricUnique(&object->public, &object->sensitive, &object->public.unique);
        PublicMarshalAndComputeName(&object->public, &object->name);
    }
    return result;
}

tpm_rc __wrap_CryptCreateObject(struct tpm_object *object, struct tpm_creation *creation,
                                void *random)
{
    if (has_foreign_cipher(&object->public))
        return TPM_RC_SYMMETRIC + TPM_RC_SECOND_PARAMETER;

    tpm_rc result = __real_CryptCreateObject(object, creation, random);
    if (result != TPM_RC_SUCCESS || !holds_wrapped(object))
        return result;
    if (birth.stays_clear) {
        birth.clear = object;
        return TPM_RC_SUCCESS;
    }
    if (!is_fixed(object))
        return wrap(&object->public, &object->sensitive);

    /* Random bytes are taken as wrapped already: the key that they stand for is never here. */
    return creation->data.size == 0 ? TPM_RC_SUCCESS : wrap_fixed(object);
}

static void begin_birth(uint32_t parent_handle)
{
    const struct tpm_object *parent = HandleToObject(parent_handle);

    birth = (struct birth){.stays_clear = parent && !is_fixed(parent)};
}

tpm_rc __wrap_TPM2_CreatePrimary(uint32_t *in, void *out)
{
    begin_birth(in[0]);
    return __real_TPM2_CreatePrimary(in, out);
}

tpm_rc __wrap_TPM2_Create(uint32_t *in, void *out)
{
    begin_birth(in[0]);
    tpm_rc result = __real_TPM2_Create(in, out);

    if (birth.clear)
        forget(&birth.clear->sensitive);
    return result;
}

tpm_rc __wrap_TPM2_CreateLoaded(uint32_t *in, uint32_t *out)
{
    begin_birth(in[0]);
    tpm_rc result = __real_TPM2_CreateLoaded(in, out);

    if (result != TPM_RC_SUCCESS || !birth.clear)
        return result;
    result = wrap(&birth.clear->public, &birth.clear->sensitive);
    if (result != TPM_RC_SUCCESS)
        FlushObject(out[0]);
    return result;
}

/* TPM2_Import calls this only under a fixedTPM parent, and then makes its blob of `sensitive`. */
tpm_rc __wrap_ObjectLoad(struct tpm_object *object, struct tpm_object *parent,
                         struct tpm_public *public, struct tpm_sensitive *sensitive,
                         tpm_rc blame_public, tpm_rc blame_sensitive, struct tpm_name *name)
{
    if (sensitive && has_foreign_cipher(public))
        return TPM_RC_SYMMETRIC + blame_public;

    tpm_rc result =
        __real_ObjectLoad(object, parent, public, sensitive, blame_public, blame_sensitive, name);
    if (result != TPM_RC_SUCCESS || !sensitive || (parent && is_fixed(parent)))
        return result;
    return wrap(public, object ? &object->sensitive : sensitive);
}

/* Runs a command that makes a standard blob of the object in[0]. It refuses a fixedTPM one. */
static tpm_rc run_unwrapped(tpm_rc (*command)(uint32_t *, void *), uint32_t *in, void *out)
{
    struct tpm_object *object = HandleToObject(in[0]);

    if (!holds_wrapped(object) || is_fixed(object))
        return command(in, out);

    struct tpm_secret wrapped = object->sensitive.secret;
    tpm_rc result =
        guest_result(secret_convert(&object->public, &object->sensitive, SYMPHONY_UNWRAP));
    if (result == TPM_RC_SUCCESS)
        result = command(in, out);
    object->sensitive.secret = wrapped;
    return result;
}

tpm_rc __wrap_TPM2_Duplicate(uint32_t *in, void *out)
{
    /* libtpms refuses this one, so the cluster is not asked to export it. */
    if (HandleToObject(in[0])->public.attributes & TPMA_FIXED_PARENT)
        return __real_TPM2_Duplicate(in, out);
    return run_unwrapped(__real_TPM2_Duplicate, in, out);
}

tpm_rc __wrap_TPM2_ObjectChangeAuth(uint32_t *in, void *out)
{
    const struct tpm_object *parent = HandleToObject(in[1]);

    if (!parent || is_fixed(parent))
        return __real_TPM2_ObjectChangeAuth(in, out);
    return run_unwrapped(__real_TPM2_ObjectChangeAuth, in, out);
}

tpm_rc __wrap_TPM2_Unseal(uint32_t *in, struct tpm_secret *out)
{
    const struct tpm_object *object = HandleToObject(in[0]);

    tpm_rc result = __real_TPM2_Unseal(in, out);
    if (result != TPM_RC_SUCCESS || !holds_wrapped(object))
        return result;

    struct tpm_sensitive sensitive = object->sensitive;
    result = guest_result(secret_convert(&object->public, &sensitive, SYMPHONY_UNWRAP));
    *out = sensitive.secret;
    return result;
}
