#include "mpcd/etcd/urls.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#define USUAL_PORT "2379"
#define EXAMPLE "write each like https://etcd0.example.org:" USUAL_PORT

enum part { SCHEME, HOST, PORT, PATH, QUERY, FRAGMENT, PARTS };

/* Leaves NULL for a part that is not there. */
static CURLUcode split(const char *text, char *parts[PARTS])
{
    static const CURLUPart names[PARTS] = {CURLUPART_SCHEME, CURLUPART_HOST,  CURLUPART_PORT,
                                           CURLUPART_PATH,   CURLUPART_QUERY, CURLUPART_FRAGMENT};
    CURLU *url = curl_url();
    CURLUcode code = url ? curl_url_set(url, CURLUPART_URL, text, 0) : CURLUE_OUT_OF_MEMORY;

    for (size_t i = 0; i < PARTS && code == CURLUE_OK; i++)
        curl_url_get(url, names[i], &parts[i], 0);
    curl_url_cleanup(url);
    return code;
}

/* libcurl never asks the resolver about "localhost". */
static bool is_loopback(const char *host)
{
    struct in_addr address;

    if (inet_pton(AF_INET, host, &address) == 1)
        return ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    return strcasecmp(host, "localhost") == 0 || strcmp(host, "[::1]") == 0;
}

static symphony_status check_parts(const struct etcd_access *access, char *const parts[PARTS])
{
    if (!parts[SCHEME] || !parts[HOST] || !parts[PATH] || strcmp(parts[PATH], "/") != 0 ||
        parts[QUERY] || parts[FRAGMENT])
        return fail(SYMPHONY_E_USAGE, "has more than a scheme, a host and a port: " EXAMPLE);
    if (strcmp(parts[SCHEME], "https") == 0)
        return SYMPHONY_OK;
    if (strcmp(parts[SCHEME], "http") != 0)
        return fail(SYMPHONY_E_USAGE, "is neither https nor http: " EXAMPLE);
    if (access->authorities.length > 0)
        return fail(SYMPHONY_E_USAGE, "has no TLS, so --ca would not count: use https");
    if (access->user[0] && !is_loopback(parts[HOST]))
        return fail(SYMPHONY_E_USAGE,
                    "has no TLS, so the network would see the password: use https");
    return SYMPHONY_OK;
}

static symphony_status join(char *const parts[PARTS], char url[MAX_URL_BYTES])
{
    int length = snprintf(url, MAX_URL_BYTES, "%s://%s:%s", parts[SCHEME], parts[HOST],
                          parts[PORT] ? parts[PORT] : USUAL_PORT);

    return length < MAX_URL_BYTES ? SYMPHONY_OK : fail(SYMPHONY_E_USAGE, "is too long");
}

static symphony_status parse_url(const struct etcd_access *access, const char *text,
                                 char url[MAX_URL_BYTES])
{
    char *parts[PARTS] = {0};
    CURLUcode code = split(text, parts);
    symphony_status status = code == CURLUE_OK ? check_parts(access, parts)
                                               : fail(SYMPHONY_E_USAGE, "is no URL (%s): " EXAMPLE,
                                                      curl_url_strerror(code));

    if (status == SYMPHONY_OK)
        status = join(parts, url);
    for (size_t i = 0; i < PARTS; i++)
        curl_free(parts[i]);
    return status == SYMPHONY_OK ? status : fail(status, "--etcd: '%s' %s", text, failure_text());
}

symphony_status etcd_urls_parse(const struct etcd_access *access, struct etcd_urls *urls)
{
    char list[sizeof access->urls], *rest = NULL;

    /* No message may quote such a URL. */
    if (strchr(access->urls, '@'))
        return fail(SYMPHONY_E_USAGE,
                    "--etcd: a URL cannot hold an account: use --user and --password-file");
    memcpy(list, access->urls, sizeof list);
    urls->count = 0;
    for (char *text = strtok_r(list, ", ", &rest); text; text = strtok_r(NULL, ", ", &rest)) {
        if (urls->count == MAX_ETCD_MEMBERS)
            return fail(SYMPHONY_E_USAGE, "--etcd: give at most %d URLs", MAX_ETCD_MEMBERS);
        TRY(parse_url(access, text, urls->each[urls->count++]));
    }
    return urls->count > 0 ? SYMPHONY_OK : fail(SYMPHONY_E_USAGE, "--etcd: no URL; " EXAMPLE);
}
