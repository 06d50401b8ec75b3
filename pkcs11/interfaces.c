/* The lists of functions, of PKCS#11 2.40 and of 3.0. */
#include <string.h>

#include "pkcs11/module.h"

static CK_RV describe(CK_INFO *info, CK_VERSION version)
{
    IN_MODULE();

    REQUIRE(info, CKR_ARGUMENTS_BAD);
    *info = (CK_INFO){version, .libraryVersion = module_version()};
    set_field(info->manufacturerID, sizeof info->manufacturerID, span_of_text(MANUFACTURER));
    set_field(info->libraryDescription, sizeof info->libraryDescription,
              span_of_text("Keys shared among three daemons"));
    return CKR_OK;
}

CK_RV C_GetInfo(CK_INFO *info)
{
    return describe(info, (CK_VERSION){2, 40});
}

static CK_RV get_info_of_3_0(CK_INFO *info)
{
    return describe(info, (CK_VERSION){3, 0});
}

#define AFTER_GET_INFO                                                                             \
    C_GetFunctionList, C_GetSlotList, C_GetSlotInfo, C_GetTokenInfo, C_GetMechanismList,           \
        C_GetMechanismInfo, C_InitToken, C_InitPIN, C_SetPIN, C_OpenSession, C_CloseSession,       \
        C_CloseAllSessions, C_GetSessionInfo, C_GetOperationState, C_SetOperationState, C_Login,   \
        C_Logout, C_CreateObject, C_CopyObject, C_DestroyObject, C_GetObjectSize,                  \
        C_GetAttributeValue, C_SetAttributeValue, C_FindObjectsInit, C_FindObjects,                \
        C_FindObjectsFinal, C_EncryptInit, C_Encrypt, C_EncryptUpdate, C_EncryptFinal,             \
        C_DecryptInit, C_Decrypt, C_DecryptUpdate, C_DecryptFinal, C_DigestInit, C_Digest,         \
        C_DigestUpdate, C_DigestKey, C_DigestFinal, C_SignInit, C_Sign, C_SignUpdate, C_SignFinal, \
        C_SignRecoverInit, C_SignRecover, C_VerifyInit, C_Verify, C_VerifyUpdate, C_VerifyFinal,   \
        C_VerifyRecoverInit, C_VerifyRecover, C_DigestEncryptUpdate, C_DecryptDigestUpdate,        \
        C_SignEncryptUpdate, C_DecryptVerifyUpdate, C_GenerateKey, C_GenerateKeyPair, C_WrapKey,   \
        C_UnwrapKey, C_DeriveKey, C_SeedRandom, C_GenerateRandom, C_GetFunctionStatus,             \
        C_CancelFunction, C_WaitForSlotEvent

#define ANY(function) ((void (*)(void))(function))

static const CK_FUNCTION_LIST FUNCTIONS_OF_2_40 = {
    {2, 40}, C_Initialize, C_Finalize, C_GetInfo, AFTER_GET_INFO};

static const struct {
    CK_FUNCTION_LIST old;
    void (*added[24])(void);
} FUNCTIONS_OF_3_0 = {
    {{3, 0}, C_Initialize, C_Finalize, get_info_of_3_0, AFTER_GET_INFO},
    {ANY(C_GetInterfaceList),    ANY(C_GetInterface),        ANY(C_LoginUser),
     ANY(C_SessionCancel),       ANY(C_MessageEncryptInit),  ANY(C_EncryptMessage),
     ANY(C_EncryptMessageBegin), ANY(C_EncryptMessageNext),  ANY(C_MessageEncryptFinal),
     ANY(C_MessageDecryptInit),  ANY(C_DecryptMessage),      ANY(C_DecryptMessageBegin),
     ANY(C_DecryptMessageNext),  ANY(C_MessageDecryptFinal), ANY(C_MessageSignInit),
     ANY(C_SignMessage),         ANY(C_SignMessageBegin),    ANY(C_SignMessageNext),
     ANY(C_MessageSignFinal),    ANY(C_MessageVerifyInit),   ANY(C_VerifyMessage),
     ANY(C_VerifyMessageBegin),  ANY(C_VerifyMessageNext),   ANY(C_MessageVerifyFinal)}};

static const CK_INTERFACE INTERFACES[] = {{(char *)"PKCS 11", (void *)&FUNCTIONS_OF_3_0},
                                          {(char *)"PKCS 11", (void *)&FUNCTIONS_OF_2_40}};

CK_RV C_GetFunctionList(CK_FUNCTION_LIST **list)
{
    REQUIRE(list, CKR_ARGUMENTS_BAD);
    *list = (CK_FUNCTION_LIST *)&FUNCTIONS_OF_2_40;
    return CKR_OK;
}

CK_RV C_GetInterfaceList(CK_INTERFACE *list, CK_ULONG *count)
{
    CK_RV rv = CKR_OK;

    REQUIRE(count, CKR_ARGUMENTS_BAD);
    if (has_room(list, count, COUNT_OF(INTERFACES), &rv))
        memcpy(list, INTERFACES, sizeof INTERFACES);
    return rv;
}

CK_RV C_GetInterface(CK_UTF8CHAR *name, CK_VERSION *version, CK_INTERFACE **found, CK_FLAGS flags)
{
    REQUIRE(found, CKR_ARGUMENTS_BAD);
    for (const CK_INTERFACE *it = INTERFACES; it < INTERFACES + COUNT_OF(INTERFACES); it++) {
        if ((!name || strcmp((const char *)name, it->pInterfaceName) == 0) &&
            (!version || memcmp(version, it->pFunctionList, sizeof *version) == 0) &&
            !(flags & ~it->flags)) {
            *found = (CK_INTERFACE *)it;
            return CKR_OK;
        }
    }
    return CKR_ARGUMENTS_BAD;
}
