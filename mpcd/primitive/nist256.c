/* libcrypto fails here only for lack of memory, which stops the process as it does in a run. */
#include "mpcd/primitive/nist256.h"

#include <openssl/ec.h>
#include <openssl/obj_mac.h>
#include <pthread.h>
#include <sodium.h>
#include <string.h>

#include "mpcd/base/require.h"

#define SCALAR_BYTES 32

const uint8_t NIST256_BASE[NIST256_POINT_BYTES] = {
    0x04, 0x6b, 0x17, 0xd1, 0xf2, 0xe1, 0x2c, 0x42, 0x47, 0xf8, 0xbc, 0xe6, 0xe5,
    0x63, 0xa4, 0x40, 0xf2, 0x77, 0x03, 0x7d, 0x81, 0x2d, 0xeb, 0x33, 0xa0, 0xf4,
    0xa1, 0x39, 0x45, 0xd8, 0x98, 0xc2, 0x96, 0x4f, 0xe3, 0x42, 0xe2, 0xfe, 0x1a,
    0x7f, 0x9b, 0x8e, 0xe7, 0xeb, 0x4a, 0x7c, 0x0f, 0x9e, 0x16, 0x2b, 0xce, 0x33,
    0x57, 0x6b, 0x31, 0x5e, 0xce, 0xcb, 0xb6, 0x40, 0x68, 0x37, 0xbf, 0x51, 0xf5,
};

static OSSL_LIB_CTX *library;
static EC_GROUP *group;

/* A context of our own, and no configuration: that could load our provider into the daemon. Lanes
 * may still be at work when the process exits, so nothing is cleaned up then. */
static void load_group(void)
{
    require(OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG | OPENSSL_INIT_NO_ATEXIT, NULL));
    require((library = OSSL_LIB_CTX_new()) != NULL);
    require((group = EC_GROUP_new_by_curve_name_ex(library, NULL, NID_X9_62_prime256v1)) != NULL);
}

/* Loading a number skips its leading zeros, in a time that tells how many there were. So it is
 * loaded behind a 1, which is then cleared. */
static BIGNUM *load_scalar(BN_CTX *numbers, const limb *scalar)
{
    uint8_t bytes[SCALAR_BYTES + 1] = {[SCALAR_BYTES] = 1};
    BIGNUM *number = BN_CTX_get(numbers);

    require(number != NULL);
    BN_set_flags(number, BN_FLG_CONSTTIME);
    memcpy(bytes, scalar, SCALAR_BYTES);
    require(BN_lebin2bn(bytes, sizeof bytes, number) && BN_clear_bit(number, 8 * SCALAR_BYTES));
    sodium_memzero(bytes, sizeof bytes);
    return number;
}

/* libcrypto has tables for the base, which make that four times as fast. */
static void multiply(EC_POINT *product, const BIGNUM *scalar, const uint8_t *point, BN_CTX *numbers)
{
    if (memcmp(point, NIST256_BASE, NIST256_POINT_BYTES) == 0) {
        require(EC_POINT_mul(group, product, scalar, NULL, NULL, numbers));
        return;
    }

    EC_POINT *factor = EC_POINT_new(group);
    require(factor && EC_POINT_oct2point(group, factor, point, NIST256_POINT_BYTES, numbers));
    require(EC_POINT_mul(group, product, NULL, factor, scalar, numbers));
    EC_POINT_free(factor);
}

void nist256_multiply(uint8_t *product, const limb *scalar, const uint8_t *point)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, load_group);

    BN_CTX *numbers = BN_CTX_new_ex(library); /* it wipes them when it is freed */
    EC_POINT *result = EC_POINT_new(group);
    require(numbers && result);
    BN_CTX_start(numbers);
    multiply(result, load_scalar(numbers, scalar), point, numbers);

    /* Of the neutral element it writes just one zero. */
    memset(product, 0, NIST256_POINT_BYTES);
    require(EC_POINT_point2oct(group, result, POINT_CONVERSION_UNCOMPRESSED, product,
                               NIST256_POINT_BYTES, numbers) > 0);
    EC_POINT_clear_free(result);
    BN_CTX_end(numbers);
    BN_CTX_free(numbers);
}

bool nist256_is_generator(const uint8_t *point)
{
    struct point decoded;

    return point_decode(&NIST256, &decoded, point) && !point_is_neutral(&NIST256, &decoded);
}

void nist256_add(uint8_t *sum, const uint8_t *p, const uint8_t *q)
{
    struct point first, second;

    point_decode(&NIST256, &first, p);
    point_decode(&NIST256, &second, q);
    point_add(&NIST256, &first, &first, &second);
    points_encode(&NIST256, sum, &first, 1);
}
