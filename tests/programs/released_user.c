/*
 * An application for what the command does not offer. test_promises.py builds it against the
 * release, so it uses only what the release has.
 *
 *   released_user save|resume|wrap|unwrap KEY TEXT <input >output
 */
#include <stdio.h>
#include <string.h>
#include <symphony.h>

static symphony_client *client;
static symphony_key *key;
static symphony_stream *stream;
static unsigned char in[SYMPHONY_MAX_SAVED_BYTES], out[SYMPHONY_MAX_SAVED_BYTES];
static size_t in_bytes, out_bytes;

static int start_mac(void)
{
    symphony_params params = {.size = sizeof params, SYMPHONY_HMAC_SHA256, SYMPHONY_MAC};

    return symphony_start(client, key, &params, &stream) != SYMPHONY_OK;
}

static int absorb(const char *text)
{
    return symphony_update(stream, text, strlen(text), out, sizeof out, &out_bytes) != SYMPHONY_OK;
}

static int tweaked_wrap(symphony_usage usage, const char *text)
{
    symphony_tweak tweak = {.size = sizeof tweak,
                            .wrap_class = SYMPHONY_WRAPPED_DATA,
                            .type = SYMPHONY_KEY_SECRET,
                            .tweak = text,
                            .tweak_bytes = strlen(text)};

    out_bytes = in_bytes;
    return symphony_tweaked_wrap(client, key, &tweak, usage, in, in_bytes, out) != SYMPHONY_OK;
}

static int act(const char *action, const char *text)
{
    if (strcmp(action, "save") == 0)
        return start_mac() || absorb(text) || symphony_save(stream, out, sizeof out, &out_bytes);
    if (strcmp(action, "resume") == 0)
        return start_mac() || symphony_restore(stream, in, in_bytes) || absorb(text) ||
               symphony_finish(stream, out, sizeof out, &out_bytes);
    return tweaked_wrap(strcmp(action, "wrap") == 0 ? SYMPHONY_WRAP : SYMPHONY_UNWRAP, text);
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    in_bytes = fread(in, 1, sizeof in, stdin);

    int failed = symphony_open(NULL, &client) || symphony_key_open(client, argv[2], &key) ||
                 act(argv[1], argv[3]);
    if (failed)
        fprintf(stderr, "%s\n", symphony_last_error());
    else
        fwrite(out, 1, out_bytes, stdout);
    symphony_stream_free(stream);
    symphony_key_free(key);
    symphony_close(client);
    return failed;
}
