/*
 * Stands between libtpms and swtpm's functions for loading and storing a state.
 *
 * A lost state cannot be refused as the process starts, because the target of a migration may
 * have a mark and nothing else too. It is refused where libtpms would make a TPM in its place.
 */
#include "vtpm/storage.h"

#include <libtpms/tpm_error.h>
#include <libtpms/tpm_library.h>
#include <libtpms/tpm_nvfilename.h>
#include <string.h>

#include "vtpm/folder.h"
#include "vtpm/root.h"

HOOK(TPMLIB_GetCallbacks);

#define LOST                                                                                       \
    "%s has " MARK_FILE " and no " SWTPM_STATE_FILE ", so only a migration can start this TPM: "   \
    "put back a copy of the state, or remove the mark to give the VM a new TPM"

static struct {
    const char *folder;
    uint8_t marked_version; /* in the folder's mark, or 0 while it has none */
    bool hooked;
} storage;

void storage_guard(const char *folder)
{
    storage.folder = folder;
    if (!folder_has_mark(folder))
        return;
    storage.marked_version = root.mark.version;

    /* With --daemon and no --log, nobody would hear of it later. */
    if (!folder_has_state(folder))
        fprintf(stderr, "symphony-vtpm: " LOST "\n", folder);
}

bool storage_is_hooked(void)
{
    return storage.hooked;
}

static bool is_guarded(const char *name)
{
    return storage.folder && strcmp(name, TPM_PERMANENT_ALL_NAME) == 0;
}

/* TPM_RETRY says that there is no such state, and has libtpms make one. */
static TPM_RESULT load(unsigned char **data, uint32_t *length, uint32_t tpm, const char *name)
{
    TPM_RESULT result = __real_TPMLIB_GetCallbacks()->tpm_nvram_loaddata(data, length, tpm, name);

    if (result != TPM_RETRY || !is_guarded(name) || HasCachedState(TPMLIB_STATE_PERMANENT))
        return result;
    if (storage.marked_version != 0) {
        LOG(LOST, storage.folder);
        return TPM_FAIL;
    }

    /* A migration that failed half way may have left its version. */
    root_set_version(MARK_NEWEST);
    return TPM_RETRY;
}

/* If this fails, the draft or the old mark still opens the state, and the next store tries again.
 */
static void update_mark(void)
{
    if (storage.marked_version == root.mark.version)
        return;
    if (folder_write_mark(storage.folder, buffer_span(&root.mark_bytes)) == SYMPHONY_OK)
        storage.marked_version = root.mark.version;
    else
        LOG("%s", failure_text());
}

static TPM_RESULT store(const unsigned char *data, uint32_t length, uint32_t tpm, const char *name)
{
    TPM_RESULT result = __real_TPMLIB_GetCallbacks()->tpm_nvram_storedata(data, length, tpm, name);

    storage.hooked = true;
    if (result == TPM_SUCCESS && is_guarded(name))
        update_mark();
    return result;
}

struct libtpms_callbacks *__wrap_TPMLIB_GetCallbacks(void)
{
    static struct libtpms_callbacks ours;

    ours = *__real_TPMLIB_GetCallbacks();
    if (ours.tpm_nvram_loaddata && ours.tpm_nvram_storedata) {
        ours.tpm_nvram_loaddata = load;
        ours.tpm_nvram_storedata = store;
    }
    return &ours;
}
