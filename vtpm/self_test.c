#include "vtpm/self_test.h"

#include <errno.h>
#include <libtpms/tpm_error.h>
#include <libtpms/tpm_library.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "proto/text.h"
#include "vtpm/root.h"
#include "vtpm/secret.h"
#include "vtpm/storage.h"

#define HEADER_BYTES 10
#define MAX_COMMAND_BYTES 4096
#define REMEDY "build Symphony with libtpms 0.9"

/* AES-128 from SP 800-38A and RFC 4493, and an HMAC-SHA-256 of the block twice, from OpenSSL. */
#define KEY "2b7e151628aed2a6abf7158809cf4f3c"
#define HEAD "6bc1bee22e409f96"
#define TAIL "e93d7e117393172a"
#define ECB "3ad77bb40d7a3660a89ecaf32466ef97"
#define CMAC "070a16b46b4d4144f79bdd9dd04a287c"
#define DIGEST "0020" HEAD TAIL HEAD TAIL
#define SIGNATURE "0005 000b d79b8226c3d4e0503710119b32a6c07029347c43328b0106fe5c2e78ed16c6fc"

/* The scratch TPM gives out its handles in order. */
#define FIRST "80000000"
#define SECOND "80000001"
#define NULL_HIERARCHY "40000007"
#define PASSWORD "00000009 40000009 0000 00 0000"

/* TPM2_CreatePrimary of a fixedTPM object with KEY as its secret, and a template. */
#define CREATE_PRIMARY(template)                                                                   \
    "8002 00000131" NULL_HIERARCHY PASSWORD "0014 0000 0010" KEY template "0000 00000000"
#define FLUSH_FIRST "8001 00000165" FIRST

static symphony_status first_is_wrapped(struct span response);
static symphony_status swap_second(struct span response);

static const struct step {
    const char *name;
    const char *command; /* in hex, without its length */
    const char *answer;  /* a part of the response, or NULL */
    symphony_status (*then)(struct span response);
} STEPS[] = {
    {"TPM2_Startup", "8001 00000144 0000"},

    {"making a key", CREATE_PRIMARY("0012 0025 000b 00060452 0000 0006 0080 0010 0000"), NULL,
     first_is_wrapped},
    {"TPM2_EncryptDecrypt2", "8002 00000193" FIRST PASSWORD "0010" HEAD TAIL "00 0044 0000", ECB},
    {"TPM2_MAC", "8002 00000155" FIRST PASSWORD "0010" HEAD TAIL "003f", CMAC},
    {"TPM2_MAC_Start", "8002 0000015b" FIRST PASSWORD "0000 003f"},
    {"TPM2_SequenceUpdate", "8002 0000015c" SECOND PASSWORD "0008" HEAD},
    {"swapping a sequence", "8001 00000162" SECOND, NULL, swap_second},
    {"TPM2_SequenceComplete", "8002 0000013e" SECOND PASSWORD "0008" TAIL NULL_HIERARCHY, CMAC},
    {"TPM2_FlushContext", FLUSH_FIRST},

    {"loading a key",
     "8001 00000167 0018 0008 0000 0000 0010" KEY
     "0010 0008 0010 00040440 0000 0005 000b 0000" NULL_HIERARCHY,
     NULL, first_is_wrapped},
    {"TPM2_Sign", "8002 0000015d" FIRST PASSWORD DIGEST "0010 8024" NULL_HIERARCHY "0000",
     SIGNATURE},
    {"TPM2_VerifySignature", "8001 00000177" FIRST DIGEST SIGNATURE},
    {"TPM2_FlushContext", FLUSH_FIRST},

    {"sealing", CREATE_PRIMARY("000e 0008 000b 00000452 0000 0010 0000"), NULL, first_is_wrapped},
    {"TPM2_Unseal", "8002 0000015e" FIRST PASSWORD, KEY},
};

static symphony_status wrong(const char *what)
{
    return fail(SYMPHONY_E_CONFIG, "%s; " REMEDY, what);
}

static void put_hex(struct buffer *buffer, const char *hex)
{
    uint8_t bytes[MAX_COMMAND_BYTES];
    size_t length = 0;

    buffer->failed |= parse_hex(hex, bytes, sizeof bytes, &length) != SYMPHONY_OK;
    put_bytes(buffer, bytes, length);
}

static bool contains(struct span whole, struct span part)
{
    return memmem(whole.bytes, whole.length, part.bytes, part.length) != NULL;
}

static bool contains_hex(struct span whole, const char *hex)
{
    struct buffer part = {0};

    put_hex(&part, hex);
    bool found = !part.failed && contains(whole, buffer_span(&part));
    buffer_free(&part);
    return found;
}

/* Sends `hex` and then `more`. The response, without its header, lasts until the next call. */
static symphony_status transact(const char *hex, struct span more, struct span *response)
{
    static uint8_t *bytes;
    static uint32_t capacity;
    struct buffer body = {0}, command = {0};
    uint32_t length = 0;

    put_hex(&body, hex);
    put_bytes(&body, more.bytes, more.length);
    struct reader fields = reader_of(buffer_span(&body));
    put_u16(&command, get_u16(&fields));
    put_u32(&command, (uint32_t)(body.length + sizeof length));
    put_bytes(&command, fields.rest.bytes, fields.rest.length);
    bool sent = !body.failed && !command.failed &&
                TPMLIB_Process(&bytes, &length, &capacity, command.bytes,
                               (uint32_t)command.length) == TPM_SUCCESS;
    buffer_free(&body);
    buffer_free(&command);

    struct reader reader = reader_of((struct span){bytes, length});
    get_span(&reader, HEADER_BYTES - sizeof(tpm_rc));
    tpm_rc result = get_u32(&reader);
    *response = reader.rest;
    if (result == TPM_RC_NV_UNAVAILABLE || result == TPM_RC_DISABLED)
        return fail(result == TPM_RC_DISABLED ? SYMPHONY_E_DENIED : SYMPHONY_E_UNAVAILABLE,
                    "the cluster did not serve it, for the reason above");
    if (!sent || reader.failed || result != TPM_RC_SUCCESS)
        return fail(SYMPHONY_E_CONFIG, "the response code is %#x; " REMEDY, result);
    return SYMPHONY_OK;
}

/* Right answers prove little unless the slot is without the key. */
static symphony_status first_is_wrapped(struct span response)
{
    struct reader reader = reader_of(response);
    struct tpm_object *object = HandleToObject(get_u32(&reader));
    struct tpm_name name = {0};

    if (!holds_wrapped(object) || object->sensitive.secret.size != BLOCK_BYTES ||
        contains_hex((struct span){(const uint8_t *)object, sizeof *object}, KEY))
        return wrong("the secret is not wrapped");
    PublicMarshalAndComputeName(&object->public, &name);
    if (!span_equal(SPAN_OF(name), SPAN_OF(object->name)) || !contains(response, SPAN_OF(name)))
        return wrong("the name is not where it should be");
    return SYMPHONY_OK;
}

static symphony_status swap_second(struct span response)
{
    struct buffer context = {0};

    symphony_status status = buffer_set(&context, response);
    if (status == SYMPHONY_OK)
        status = transact("8001 00000165" SECOND, (struct span){0}, &response);
    if (status == SYMPHONY_OK)
        status = transact("8001 00000161", buffer_span(&context), &response);
    buffer_free(&context);
    return status;
}

static symphony_status take_step(const struct step *step)
{
    struct span response;

    TRY(transact(step->command, (struct span){0}, &response));
    if (step->answer && !contains_hex(response, step->answer))
        return wrong("the result is wrong");
    return step->then ? step->then(response) : SYMPHONY_OK;
}

/* Each state must have the mark, and be taken back with it. */
static symphony_status migrate(void)
{
    static const enum TPMLIB_StateType KINDS[] = {TPMLIB_STATE_PERMANENT, TPMLIB_STATE_VOLATILE};
    uint8_t *states[COUNT_OF(KINDS)] = {0};
    uint32_t lengths[COUNT_OF(KINDS)] = {0};
    bool good = true;

    for (size_t i = 0; i < COUNT_OF(KINDS); i++)
        good = good && TPMLIB_GetState(KINDS[i], &states[i], &lengths[i]) == TPM_SUCCESS &&
               contains((struct span){states[i], lengths[i]}, buffer_span(&root.mark_bytes));
    TPMLIB_Terminate();
    for (size_t i = 0; i < COUNT_OF(KINDS); i++) {
        good = good && TPMLIB_SetState(KINDS[i], states[i], lengths[i]) == TPM_SUCCESS;
        free(states[i]);
    }
    return good ? SYMPHONY_OK : wrong("the self-test fails at marking the state");
}

static TPM_RESULT need_no_start(void)
{
    return TPM_SUCCESS;
}

static TPM_RESULT load_nothing(unsigned char **data, uint32_t *length, uint32_t tpm,
                               const char *name)
{
    (void)tpm, (void)name;
    *data = NULL;
    *length = 0;
    return TPM_RETRY;
}

static TPM_RESULT store_nothing(const unsigned char *data, uint32_t length, uint32_t tpm,
                                const char *name)
{
    (void)data, (void)length, (void)tpm, (void)name;
    return TPM_SUCCESS;
}

static symphony_status run_scratch_tpm(void)
{
    struct libtpms_callbacks in_memory = {sizeof in_memory, need_no_start, load_nothing,
                                          store_nothing};

    if (TPMLIB_ChooseTPMVersion(TPMLIB_TPM_VERSION_2) != TPM_SUCCESS ||
        TPMLIB_RegisterCallbacks(&in_memory) != TPM_SUCCESS || TPMLIB_MainInit() != TPM_SUCCESS)
        return wrong("the self-test cannot start a TPM");
    for (const struct step *step = STEPS; step < STEPS + COUNT_OF(STEPS); step++) {
        symphony_status status = take_step(step);
        if (status != SYMPHONY_OK)
            return fail(status, "the self-test fails at %s: %s", step->name, failure_text());
    }
    return storage_is_hooked() ? migrate() : wrong("the self-test fails at storing the state");
}

symphony_status self_test(void)
{
    int ending = 0;

    if ((TPMLIB_GetVersion() & ~0xffU) != LIBTPMS_RELEASE)
        return wrong("this libtpms is of another release");

    /* Whoever started us may have left it ignored, and then no ending can be waited for. */
    signal(SIGCHLD, SIG_DFL);
    pid_t child = fork();
    if (child == 0) {
        symphony_status status = run_scratch_tpm();
        _exit(status == SYMPHONY_OK ? 0 : report_failure(status));
    }
    if (child < 0 || waitpid(child, &ending, 0) != child)
        return fail(SYMPHONY_E_SYSTEM, "cannot run the self-test: %s", strerror(errno));
    if (!WIFEXITED(ending))
        return wrong("the self-test crashed");
    return WEXITSTATUS(ending) == 0
               ? SYMPHONY_OK
               : fail(WEXITSTATUS(ending), "no TPM was started, because its self-test failed");
}
