#include "pkcs11/slot.h"

#include <inttypes.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SUFFIX_BYTES 9

const struct meanings TOKEN_MEANINGS = {CKR_PIN_INCORRECT, CKR_PIN_LEN_RANGE, CKR_FUNCTION_REJECTED,
                                        CKR_USER_PIN_NOT_INITIALIZED};

void name_for_label(char name[NAME_BYTES], struct span label, bool unique)
{
    size_t length = 0;

    label = label.length > 0 ? label : span_of_text("unnamed");
    for (; length < min_size(label.length, SYMPHONY_MAX_NAME - (unique ? SUFFIX_BYTES : 0));
         length++) {
        name[length] = (char)label.bytes[length];
        name[length + 1] = '\0';
        if (name[length] == '\0' || name_check("key", name) != SYMPHONY_OK)
            name[length] = '_';
    }
    if (unique)
        snprintf(name + length, SUFFIX_BYTES + 1, "+%08" PRIx32, randombytes_random());
}

void slot_free(struct slot *slot)
{
    if (!slot)
        return;
    symphony_close(slot->client);
    lock_destroy(&slot->lock);
    free(slot);
}

void count_sessions(const struct slot *slot, CK_ULONG *all, CK_ULONG *writing)
{
    LOCKED(&module.tables);

    *all = slot ? slot->open_sessions : 0;
    *writing = slot ? slot->writing_sessions : 0;
}

static CK_RV add_slot(const symphony_token_info *token)
{
    LOCKED(&module.tables);

    if (token->slot >= COUNT_OF(module.slots) || module.slots[token->slot])
        return CKR_OK;

    struct slot *slot = malloc(sizeof *slot);
    REQUIRE(slot, CKR_HOST_MEMORY);
    *slot = (struct slot){token->slot};

    CK_RV rv = lock_create(&slot->lock);
    if (rv != CKR_OK) {
        free(slot);
        return rv;
    }
    rv = translate(symphony_open_token(module.client, token->name, &slot->client), &TOKEN_MEANINGS);
    if (rv == CKR_OK)
        module.slots[token->slot] = slot;
    else
        slot_free(slot);
    return rv;
}

static CK_FLAGS try_flags(uint32_t tries, CK_FLAGS low, CK_FLAGS final, CK_FLAGS locked)
{
    return (tries > 0 ? low : 0) | (tries + 1 == SYMPHONY_MAX_PIN_TRIES ? final : 0) |
           (tries >= SYMPHONY_MAX_PIN_TRIES ? locked : 0);
}

static void describe_token(CK_TOKEN_INFO *info, const symphony_token_info *token)
{
    char serial[2 * sizeof token->serial + 1];

    set_field(info->label, sizeof info->label, (struct span){token->label, token->label_bytes});
    sodium_bin2hex(serial, sizeof serial, token->serial, sizeof token->serial);
    set_field(info->serialNumber, sizeof info->serialNumber, span_of_text(serial));
    info->flags |= CKF_TOKEN_INITIALIZED | (token->has_user_pin ? CKF_USER_PIN_INITIALIZED : 0) |
                   try_flags(token->user_tries, CKF_USER_PIN_COUNT_LOW, CKF_USER_PIN_FINAL_TRY,
                             CKF_USER_PIN_LOCKED) |
                   try_flags(token->officer_tries, CKF_SO_PIN_COUNT_LOW, CKF_SO_PIN_FINAL_TRY,
                             CKF_SO_PIN_LOCKED);
}

struct refresh {
    CK_SLOT_ID id;
    CK_TOKEN_INFO *info;
    CK_RV rv;
};

static int note_token(void *context, const symphony_token_info *token)
{
    struct refresh *refresh = context;

    if (refresh->info && token->slot == refresh->id)
        describe_token(refresh->info, token);
    refresh->rv = add_slot(token);
    return refresh->rv != CKR_OK;
}

CK_RV slots_refresh(CK_SLOT_ID id, CK_TOKEN_INFO *info)
{
    struct refresh refresh = {id, info};
    uint32_t empty_slot = 0;

    CHECK(translate(symphony_token_list(module.client, note_token, &refresh, &empty_slot),
                    &TOKEN_MEANINGS));
    CHECK(refresh.rv);

    LOCKED(&module.tables);
    module.empty_slot = empty_slot;
    return CKR_OK;
}

static bool knows(CK_SLOT_ID id, struct slot **slot)
{
    LOCKED(&module.tables);

    *slot = id < COUNT_OF(module.slots) ? module.slots[id] : NULL;
    return *slot || (id != 0 && id == module.empty_slot);
}

CK_RV slot_find(CK_SLOT_ID id, struct slot **slot)
{
    if (knows(id, slot) && *slot)
        return CKR_OK;
    REQUIRE(id > 0 && id < COUNT_OF(module.slots), CKR_SLOT_ID_INVALID);
    CHECK(slots_refresh(0, NULL));
    return knows(id, slot) ? CKR_OK : CKR_SLOT_ID_INVALID;
}

static size_t list_slots(CK_SLOT_ID ids[COUNT_OF(module.slots)])
{
    LOCKED(&module.tables);
    size_t count = 0;

    for (CK_SLOT_ID id = 1; id < COUNT_OF(module.slots); id++)
        if (module.slots[id] || id == module.empty_slot)
            ids[count++] = id;
    return count;
}

/* The list changes only when its length is asked for, so that it then fits the caller's room. */
CK_RV C_GetSlotList(CK_BBOOL token_present, CK_SLOT_ID *slot_list, CK_ULONG *ulCount)
{
    IN_MODULE();
    CK_SLOT_ID ids[COUNT_OF(module.slots)];
    CK_RV rv = CKR_OK;

    (void)token_present;
    REQUIRE(ulCount, CKR_ARGUMENTS_BAD);
    if (!slot_list || list_slots(ids) == 0)
        CHECK(slots_refresh(0, NULL));
    if (has_room(slot_list, ulCount, list_slots(ids), &rv))
        memcpy(slot_list, ids, *ulCount * sizeof *ids);
    return rv;
}

CK_RV C_GetSlotInfo(CK_SLOT_ID slotID, CK_SLOT_INFO *info)
{
    IN_MODULE();
    struct slot *slot = NULL;

    REQUIRE(info, CKR_ARGUMENTS_BAD);
    CHECK(slot_find(slotID, &slot));
    *info = (CK_SLOT_INFO){.flags = CKF_TOKEN_PRESENT, .firmwareVersion = module_version()};
    set_field(info->slotDescription, sizeof info->slotDescription,
              span_of_text("Symphony cluster"));
    set_field(info->manufacturerID, sizeof info->manufacturerID, span_of_text(MANUFACTURER));
    return CKR_OK;
}

CK_RV C_GetTokenInfo(CK_SLOT_ID slotID, CK_TOKEN_INFO *info)
{
    IN_MODULE();
    struct slot *slot = NULL;

    REQUIRE(info, CKR_ARGUMENTS_BAD);
    CHECK(slot_find(slotID, &slot));
    memset(info, ' ', sizeof *info);
    set_field(info->manufacturerID, sizeof info->manufacturerID, span_of_text(MANUFACTURER));
    set_field(info->model, sizeof info->model, span_of_text("Three-party MPC"));
    info->flags = CKF_RNG | CKF_LOGIN_REQUIRED;
    info->ulMaxSessionCount = info->ulMaxRwSessionCount = CK_EFFECTIVELY_INFINITE;
    info->ulMinPinLen = SYMPHONY_MIN_PIN_BYTES;
    info->ulMaxPinLen = SYMPHONY_MAX_PIN_BYTES;
    info->ulTotalPublicMemory = info->ulFreePublicMemory = CK_UNAVAILABLE_INFORMATION;
    info->ulTotalPrivateMemory = info->ulFreePrivateMemory = CK_UNAVAILABLE_INFORMATION;
    info->hardwareVersion = (CK_VERSION){0, 0};
    info->firmwareVersion = module_version();
    count_sessions(slot, &info->ulSessionCount, &info->ulRwSessionCount);
    return slots_refresh(slotID, info);
}

CK_RV C_WaitForSlotEvent(CK_FLAGS flags, CK_SLOT_ID *slot, void *pReserved)
{
    IN_MODULE();

    REQUIRE(slot && !pReserved, CKR_ARGUMENTS_BAD);
    return flags & CKF_DONT_BLOCK ? CKR_NO_EVENT : CKR_FUNCTION_NOT_SUPPORTED;
}
