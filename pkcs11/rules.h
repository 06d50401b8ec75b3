/* Between an object's attributes and what the daemons know and enforce of a key. */
#ifndef PKCS11_RULES_H
#define PKCS11_RULES_H

#include "pkcs11/attributes.h"

/* Later daemons may have other types. Such an object gets no attributes, and so no handle. */
bool is_known_type(symphony_key_type type);

/* They point into `key`. A key that was not made here has its name as label,
 * and its id as CKA_ID. */
CK_RV attributes_of_key(struct attributes *attributes, const symphony_key_info *key);

struct spec {
    symphony_key_spec key;
    struct buffer stored;
};

void spec_free(struct spec *spec);

/* `bytes` is 0 for a secret whose length is not known yet. `earlier` is the key that is copied or
 * changed, or NULL: what no attribute speaks of stays as it has it. */
CK_RV spec_of_attributes(struct spec *spec, const struct attributes *attributes, size_t bytes,
                         const symphony_key_info *earlier);

/* Whether PKCS#11 knows keys of this type by that CKK_ constant. */
bool is_of_kind(const struct key_type *type, CK_KEY_TYPE key_type);

#endif
