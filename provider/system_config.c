/*
 * The last step of symphony.cnf, which loads this file as one of OpenSSL's configuration modules.
 * It keeps the settings of the system's configuration, whatever their sections are named.
 */
#include <dlfcn.h>
#include <openssl/conf.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/provider.h>
#include <openssl/x509v3.h>
#include <string.h>
#include <strings.h>

#include "proto/text.h"

/* These four are as in symphony.cnf. */
#define SYSTEM_CONF "symphony_system_conf"
#define OUR_INIT "openssl_init"
#define OUR_ALGORITHMS "symphony_algorithms"
#define PREFERENCE "?provider=symphony"

#define MATCHES_NOTHING "provider=symphony,symphony.excluded=yes"
#define BLANKS " \t"

static bool has_name(const char *text, const char *name, const char *ends)
{
    return strcspn(text, ends) == strlen(name) && strncasecmp(text, name, strlen(name)) == 0;
}

/* A query may name a property only once, so a preference for another provider gives way to ours. */
static bool prefers_a_provider(const char *clause)
{
    clause += strspn(clause, BLANKS);
    return clause[0] == '?' &&
           has_name(clause + 1 + strspn(clause + 1, BLANKS), "provider", "=!," BLANKS);
}

static bool set_properties(OSSL_LIB_CTX *library, const char *systems)
{
    struct buffer query = {0};

    for (const char *clause = systems; *clause; clause += strspn(clause, ",")) {
        size_t length = strcspn(clause, ",");

        if (!prefers_a_provider(clause)) {
            put_bytes(&query, clause, length);
            put_u8(&query, ',');
        }
        clause += length;
    }
    put_bytes(&query, PREFERENCE, sizeof PREFERENCE);

    bool done = !query.failed && EVP_set_default_properties(library, (const char *)query.bytes);
    buffer_free(&query);
    return done;
}

static bool apply_algorithm_setting(OSSL_LIB_CTX *library, const CONF_VALUE *setting)
{
    int fips = 0;

    if (strcmp(setting->name, "default_properties") == 0)
        return set_properties(library, setting->value);
    return strcmp(setting->name, "fips_mode") == 0 && X509V3_get_value_bool(setting, &fips) &&
           EVP_default_properties_enable_fips(library, fips > 0);
}

static bool apply_algorithm_section(const CONF *conf, const char *section)
{
    STACK_OF(CONF_VALUE) *settings = NCONF_get_section(conf, section);

    for (int i = 0; i < sk_CONF_VALUE_num(settings); i++)
        if (!apply_algorithm_setting(NCONF_get0_libctx(conf), sk_CONF_VALUE_value(settings, i)))
            return false;
    return true;
}

/* OpenSSL 3.0 cannot say what its default properties are, so they are read from the file again. */
static bool join_properties(const CONF *conf, const char *init)
{
    STACK_OF(CONF_VALUE) *modules = NCONF_get_section(conf, init);
    bool joined = set_properties(NCONF_get0_libctx(conf), "");

    for (int i = 0; joined && i < sk_CONF_VALUE_num(modules); i++) {
        const CONF_VALUE *module = sk_CONF_VALUE_value(modules, i);

        if (has_name(module->name, "alg_section", ".") &&
            strcmp(module->value, OUR_ALGORITHMS) != 0)
            joined = apply_algorithm_section(conf, module->value);
    }
    return joined;
}

static bool provider_is_chosen(OSSL_LIB_CTX *library)
{
    EVP_CIPHER *cipher = EVP_CIPHER_fetch(library, "AES-128-ECB", NULL);
    bool chosen = cipher && strcmp(OSSL_PROVIDER_get0_name(EVP_CIPHER_get0_provider(cipher)),
                                   "symphony") == 0;

    EVP_CIPHER_free(cipher);
    return chosen;
}

/*
 * OpenSSL may go on after a module has failed, and another provider would then take references for
 * keys. So this leaves no algorithm to fetch.
 */
static int refuse(OSSL_LIB_CTX *library)
{
    EVP_set_default_properties(library, MATCHES_NOTHING);
    ERR_raise_data(
        ERR_LIB_CONF, ERR_R_INIT_FAIL,
        "the default properties of the system's OpenSSL configuration rule out "
        "Symphony's provider: they may not demand fips=yes, or name a provider without ?");
    return 0;
}

/* A program with OpenSSL built in, such as Node, has structures that our libcrypto must not touch.
 */
static bool is_in_our_libcrypto(const void *code)
{
    Dl_info theirs, ours;

    return dladdr(code, &theirs) && dladdr(OpenSSL_version(OPENSSL_VERSION), &ours) &&
           theirs.dli_fbase == ours.dli_fbase;
}

/* OpenSSL looks for this name, which its own headers declare with another type. */
int keep_system_config(CONF_IMODULE *module, const CONF *conf) __asm__("OPENSSL_init");

int keep_system_config(CONF_IMODULE *module, const CONF *conf)
{
    (void)module;
    if (!is_in_our_libcrypto(__builtin_return_address(0)))
        return 1;

    OSSL_LIB_CTX *library = NCONF_get0_libctx(conf);
    const char *init = NCONF_get_string(conf, NULL, SYSTEM_CONF);
    if (!init)
        return refuse(library);

    bool applied = strcmp(init, OUR_INIT) == 0 || CONF_modules_load(conf, SYSTEM_CONF, 0) > 0;
    return join_properties(conf, init) && provider_is_chosen(library) ? applied : refuse(library);
}
