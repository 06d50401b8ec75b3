/* symphony token list */
#include <inttypes.h>
#include <stdio.h>

#include "cli/cli.h"

struct listing {
    bool json;
    size_t count;
};

static int print_token(void *context, const symphony_token_info *token)
{
    struct listing *listing = context;
    const char *pin = !token->has_user_pin                          ? "none"
                      : token->user_tries >= SYMPHONY_MAX_PIN_TRIES ? "locked"
                                                                    : "set";
    char label[SYMPHONY_MAX_LABEL_BYTES + 1];

    snprintf(label, sizeof label, "%.*s", (int)token->label_bytes, (const char *)token->label);
    if (listing->json)
        printf("%s{\"slot\": %" PRIu32 ", \"name\": \"%s\", \"user_pin\": \"%s\", \"label\": ",
               listing->count++ > 0 ? ",\n " : "", token->slot, token->name, pin);
    else
        printf("slot %-3" PRIu32 " %-20s user PIN %-6s  label ", token->slot, token->name, pin);
    print_json_string(label);
    putchar(listing->json ? '}' : '\n');
    return 0;
}

symphony_status run_token_list(const struct invocation *call)
{
    struct listing listing = {call->options[OPTION_JSON] != NULL};

    fputs(listing.json ? "[" : "", stdout);
    symphony_status status =
        symphony_token_list(call->client, print_token, &listing, &(uint32_t){0});
    fputs(listing.json ? "]\n" : "", stdout);
    return status;
}
