/* What the message functions share with those of 2.40. */
#ifndef PKCS11_CRYPT_H
#define PKCS11_CRYPT_H

#include "pkcs11/session.h"

/* Every Init. A NULL mechanism ends the operation that there is. */
CK_RV init_operation(CK_SESSION_HANDLE handle, enum purpose purpose, const CK_MECHANISM *mechanism,
                     CK_OBJECT_HANDLE key);

#endif
