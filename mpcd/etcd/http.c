#include "mpcd/etcd/http.h"

#include <curl/curl.h>
#include <openssl/crypto.h>
#include <stdio.h>
#include <stdlib.h>

#include "mpcd/etcd/access.h"

struct http {
    CURL *curl;
    struct buffer body;
    bool too_long;
    char error[CURL_ERROR_SIZE];
};

static size_t take_bytes(char *bytes, size_t size, size_t count, void *context)
{
    struct http *http = context;

    http->too_long = http->body.length + size * count > MAX_REPLY_BYTES;
    if (http->too_long)
        return 0;
    put_bytes(&http->body, bytes, size * count);
    return http->body.failed ? 0 : count;
}

static bool configure(struct http *http)
{
    CURL *curl = http->curl;

    return curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https") == CURLE_OK &&
           curl_easy_setopt(curl, CURLOPT_PROXY, "") == CURLE_OK &&
           curl_easy_setopt(curl, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1) == CURLE_OK &&
           curl_easy_setopt(curl, CURLOPT_SSLVERSION, (long)CURL_SSLVERSION_TLSv1_2) == CURLE_OK &&
           curl_easy_setopt(curl, CURLOPT_MAXCONNECTS, (long)MAX_ETCD_MEMBERS) == CURLE_OK &&
           curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L) == CURLE_OK &&
           curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, http->error) == CURLE_OK &&
           curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, take_bytes) == CURLE_OK &&
           curl_easy_setopt(curl, CURLOPT_WRITEDATA, http) == CURLE_OK;
}

/* The system's folder of certificates would count beside them. */
static bool trust_only(CURL *curl, struct span authorities)
{
    struct curl_blob blob = {(void *)authorities.bytes, authorities.length, CURL_BLOB_COPY};

    return curl_easy_setopt(curl, CURLOPT_CAINFO_BLOB, &blob) == CURLE_OK &&
           curl_easy_setopt(curl, CURLOPT_CAINFO, NULL) == CURLE_OK &&
           curl_easy_setopt(curl, CURLOPT_CAPATH, NULL) == CURLE_OK;
}

symphony_status http_open(struct span authorities, struct http **http)
{
    struct http *opened = calloc(1, sizeof *opened);

    if (!opened)
        return out_of_memory();

    /* openssl.cnf may name Symphony's provider, or any other module. None belongs in a daemon. */
    if (OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, NULL) &&
        curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK)
        opened->curl = curl_easy_init();
    if (!opened->curl || !configure(opened) ||
        (authorities.length > 0 && !trust_only(opened->curl, authorities))) {
        http_close(opened);
        return fail(SYMPHONY_E_SYSTEM, "cannot set libcurl up: it must be built with OpenSSL");
    }
    *http = opened;
    return SYMPHONY_OK;
}

void http_close(struct http *http)
{
    if (!http)
        return;
    curl_easy_cleanup(http->curl);
    buffer_free(&http->body);
    free(http);
}

static bool add_header(struct curl_slist **headers, const char *line)
{
    struct curl_slist *longer = curl_slist_append(*headers, line);

    if (longer)
        *headers = longer;
    return longer != NULL;
}

/* A member without a leader is to say so at once. libcurl sends no header that has no value. */
static bool make_headers(const char *token, struct curl_slist **headers)
{
    char *authorization = NULL;

    if (asprintf(&authorization, "Authorization: %s", token) < 0)
        return false;

    bool made = add_header(headers, "Content-Type: application/json") &&
                add_header(headers, "Grpc-Metadata-hasleader: true") &&
                add_header(headers, "Expect:") && add_header(headers, authorization);
    free(authorization);
    return made;
}

static CURLcode perform(CURL *curl, const struct http_request *request)
{
    struct curl_slist *headers = NULL;
    CURLcode code = CURLE_OUT_OF_MEMORY;
    char url[2 * MAX_URL_BYTES];

    snprintf(url, sizeof url, "%s%s", request->member, request->path);
    if (make_headers(request->token, &headers) &&
        curl_easy_setopt(curl, CURLOPT_URL, url) == CURLE_OK &&
        curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers) == CURLE_OK &&
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request->json) == CURLE_OK &&
        curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)request->patience_ms) == CURLE_OK)
        code = curl_easy_perform(curl);
    curl_slist_free_all(headers);
    return code;
}

static enum etcd_fault explain(const struct http *http, CURLcode code)
{
    const char *detail = http->error[0] ? http->error : curl_easy_strerror(code);

    switch (code) {
    case CURLE_OUT_OF_MEMORY:
    case CURLE_WRITE_ERROR:
        return etcd_fail(FAULT_MEMORY, NULL);
    case CURLE_OPERATION_TIMEDOUT:
        return etcd_fail(FAULT_SILENT, NULL);
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
    case CURLE_SSL_CONNECT_ERROR:
        return etcd_fail(FAULT_TLS, detail);
    case CURLE_UNSUPPORTED_PROTOCOL:
    case CURLE_WEIRD_SERVER_REPLY:
        return etcd_fail(FAULT_NONSENSE, detail);
    default:
        return etcd_fail(FAULT_UNREACHABLE, curl_easy_strerror(code));
    }
}

enum etcd_fault http_post(struct http *http, const struct http_request *request,
                          struct http_reply *reply)
{
    buffer_free(&http->body);
    http->too_long = false;
    http->error[0] = '\0';

    CURLcode code = perform(http->curl, request);
    *reply = (struct http_reply){.body = buffer_span(&http->body), .too_long = http->too_long};
    curl_easy_getinfo(http->curl, CURLINFO_RESPONSE_CODE, &reply->status);
    return code == CURLE_OK || http->too_long ? FAULT_NONE : explain(http, code);
}
