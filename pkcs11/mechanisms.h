/* The mechanisms of PKCS#11 that the module offers, and which of the cluster's each is. */
#ifndef PKCS11_MECHANISMS_H
#define PKCS11_MECHANISMS_H

#include "pkcs11/view.h"

enum parameter_form {
    NO_PARAMETER,
    AN_IV,
    A_LENGTH,
    CTR_PARAMETERS,
    GCM_PARAMETERS,
    KMAC_PARAMETERS,
    KDF_PARAMETERS
};

struct offer {
    CK_MECHANISM_TYPE type;
    CK_FLAGS flags;
    enum parameter_form form;
    symphony_mechanism id, wrap_id; /* on data, and on keys; either may be 0 */
};

/* NULL unless there is one that has `flag`. */
const struct offer *offer_of(CK_MECHANISM_TYPE type, CK_FLAGS flag);

/* The cluster's mechanisms for a value of CKA_ALLOWED_MECHANISMS. */
uint64_t mechanisms_of_list(struct span list);

/* The daemons decide. This tells the caller at once, and with the error that the standard names. */
CK_RV key_allows(const struct view *key, const struct offer *offer, symphony_usage usage);

/* Fills in the IV, AAD, tag length and customisation, which then point into the caller's memory. */
CK_RV read_parameters(const struct offer *offer, const CK_MECHANISM *given,
                      symphony_params *params);

#endif
