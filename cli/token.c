/* symphony token list */
#include <inttypes.h>
#include <stdio.h>

#include "cli/cli.h"
#include "proto/printable.h"
#include "report/json.h"

struct label {
    char text[SYMPHONY_MAX_LABEL_BYTES + 1];
};

static struct label label_of(const symphony_token_info *token)
{
    struct label label;

    snprintf(label.text, sizeof label.text, "%.*s", (int)token->label_bytes,
             (const char *)token->label);
    return label;
}

static const char *pin_state(bool is_set, uint32_t tries)
{
    return !is_set ? "none" : pin_is_locked(tries) ? "locked" : "set";
}

static int print_item(void *list, const symphony_token_info *token)
{
    print_json_item(list, json_pack("{sI so ss ss so}", "slot", (json_int_t)token->slot, "name",
                                    json_text(token->name), "user_pin",
                                    pin_state(token->has_user_pin, token->user_tries),
                                    "officer_pin", pin_state(true, token->officer_tries), "label",
                                    json_text(label_of(token).text)));
    return 0;
}

static int print_row(void *context, const symphony_token_info *token)
{
    struct label label = label_of(token);

    (void)context;
    make_printable(label.text);
    printf("slot %-3" PRIu32 " %-20s user PIN %-6s  label \"%s\"%s\n", token->slot, token->name,
           pin_state(token->has_user_pin, token->user_tries), label.text,
           pin_is_locked(token->officer_tries) ? "  officer's PIN locked" : "");
    return 0;
}

symphony_status run_token_list(const struct invocation *call)
{
    struct json_list list = {0};

    if (!call->options[OPTION_JSON])
        return symphony_token_list(call->client, print_row, NULL, &(uint32_t){0});
    TRY(symphony_token_list(call->client, print_item, &list, &(uint32_t){0}));
    return print_json_end(&list);
}
