/* The calls with which an application looks around: at slots, their tokens, and their events. */
#include <sodium.h>
#include <string.h>

#include "pkcs11/slot.h"

/* A caller that has asked for the list's length gets that same list, so that it fits its room. */
CK_RV C_GetSlotList(CK_BBOOL token_present, CK_SLOT_ID *slot_list, CK_ULONG *ulCount)
{
    static atomic_bool length_was_given;
    IN_MODULE();
    CK_SLOT_ID ids[SLOT_IDS];
    CK_RV rv = CKR_OK;

    REQUIRE(ulCount, CKR_ARGUMENTS_BAD);

    bool follows = atomic_exchange(&length_was_given, !slot_list);
    if (!slot_list || slots_list(false, ids) == 0 || (cluster_is_missing() && !follows))
        rv = slots_refresh(BRIEFLY, NULL, NULL);
    REQUIRE(rv == CKR_OK || rv == CKR_TOKEN_NOT_PRESENT, rv);
    if (has_room(slot_list, ulCount, slots_list(token_present, ids), &rv))
        memcpy(slot_list, ids, *ulCount * sizeof *ids);
    return rv;
}

/* The standard lets only a removable device be without its token. */
CK_RV C_GetSlotInfo(CK_SLOT_ID slotID, CK_SLOT_INFO *info)
{
    IN_MODULE();

    REQUIRE(info, CKR_ARGUMENTS_BAD);

    CK_RV rv = slot_find(slotID, BRIEFLY, &(struct slot *){NULL});
    REQUIRE(rv == CKR_OK || rv == CKR_TOKEN_NOT_PRESENT, rv);
    *info = (CK_SLOT_INFO){.flags = CKF_REMOVABLE_DEVICE | (rv == CKR_OK ? CKF_TOKEN_PRESENT : 0),
                           .firmwareVersion = module_version()};
    set_field(info->slotDescription, sizeof info->slotDescription,
              span_of_text("Symphony cluster"));
    set_field(info->manufacturerID, sizeof info->manufacturerID, span_of_text(MANUFACTURER));
    return CKR_OK;
}

static void describe_any_token(CK_TOKEN_INFO *info)
{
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

struct wanted_token {
    CK_SLOT_ID id;
    CK_TOKEN_INFO *info;
};

static int describe_if_wanted(void *context, const symphony_token_info *token)
{
    const struct wanted_token *wanted = context;

    if (token->slot == wanted->id)
        describe_token(wanted->info, token);
    return 0;
}

CK_RV C_GetTokenInfo(CK_SLOT_ID slotID, CK_TOKEN_INFO *info)
{
    IN_MODULE();
    struct wanted_token wanted = {slotID, info};
    struct slot *slot = NULL;

    REQUIRE(info, CKR_ARGUMENTS_BAD);
    CHECK(slot_find(slotID, BRIEFLY, &slot));
    describe_any_token(info);
    count_sessions(slot, &info->ulSessionCount, &info->ulRwSessionCount);
    if (info->ulSessionCount == 0)
        return slots_refresh(BRIEFLY, describe_if_wanted, &wanted);

    CK_RV rv = slots_refresh(FULLY, describe_if_wanted, &wanted);
    return rv == CKR_TOKEN_NOT_PRESENT ? CKR_DEVICE_ERROR : rv;
}

/* The module has no thread to watch with. It looks for a missing cluster when it is polled. */
CK_RV C_WaitForSlotEvent(CK_FLAGS flags, CK_SLOT_ID *slot, void *pReserved)
{
    IN_MODULE();

    REQUIRE(slot && !pReserved, CKR_ARGUMENTS_BAD);
    REQUIRE(flags & CKF_DONT_BLOCK, CKR_FUNCTION_NOT_SUPPORTED);
    if (cluster_is_missing())
        slots_refresh(BRIEFLY, NULL, NULL);

    CK_SLOT_ID changed = slots_next_event();
    REQUIRE(changed != 0, CKR_NO_EVENT);
    *slot = changed;
    return CKR_OK;
}
