/* OPERATION_TOKENS, OPERATION_LOGIN and OPERATION_SET_PIN. */
#include <string.h>

#include "mpcd/access/pass.h"
#include "mpcd/access/tries.h"
#include "mpcd/binary/gates.h"
#include "mpcd/ops/handlers.h"
#include "mpcd/ops/keep.h"
#include "proto/token.h"

/*
 * Any right in a token lets a client see it and log in as its user, even one that it has only after
 * that. An officer decides who can use all the token's keys, so needs a grant on all of them.
 */
static symphony_status may_enter(const struct batch *batch, const struct task *task,
                                 const char *token, symphony_role role)
{
    symphony_status status = policy_allows(batch->host->policy, task->request->client, RIGHT_ANY,
                                           token, role == SYMPHONY_USER ? NULL : WHOLE_TOKEN);

    return status == SYMPHONY_E_LOGIN ? SYMPHONY_OK : status;
}

static symphony_status put_token(struct batch *batch, struct task *task,
                                 const struct object *officer, struct record *user)
{
    struct store *store = &batch->host->store;
    struct token_state state = {.label = {officer->attributes, officer->attribute_bytes},
                                .slot = officer->slot};
    uint64_t user_tries = 0, officer_tries = 0;

    symphony_status found = store_find(store, officer->token, pin_name(SYMPHONY_USER), user);
    TRY(found == SYMPHONY_E_NO_KEY ? SYMPHONY_OK : found);
    state.has_user_pin = found == SYMPHONY_OK;
    if (state.has_user_pin)
        TRY(tries_count(store->database, user->object.id, &user_tries));
    TRY(tries_count(store->database, officer->id, &officer_tries));
    state.user_tries = (uint8_t)user_tries;
    state.officer_tries = (uint8_t)officer_tries;
    memcpy(state.name, officer->token, sizeof state.name);
    memcpy(state.serial, officer->id, sizeof state.serial);
    put_token_state(&task->public_part, &state);
    return SYMPHONY_OK;
}

/* Finds the next free slot, and with `lists` puts the tokens that the client may see
 * in the reply. */
static symphony_status walk_tokens(struct batch *batch, struct task *task, bool lists,
                                   uint32_t *next_slot)
{
    struct record *user = scratch(batch->run, sizeof *user),
                  *record = scratch(batch->run, sizeof *record);
    const struct object *officer = &record->object;

    *next_slot = 1;
    for (const char *after = "";; after = officer->token) {
        symphony_status status =
            store_next_token(&batch->host->store, pin_name(SYMPHONY_OFFICER), after, record);
        if (status != SYMPHONY_OK)
            return status == SYMPHONY_E_NO_KEY ? SYMPHONY_OK : status;
        *next_slot = (uint32_t)max_size(*next_slot, officer->slot + 1);
        if (lists && may_enter(batch, task, officer->token, SYMPHONY_USER) == SYMPHONY_OK)
            TRY(put_token(batch, task, officer, user));
    }
}

static symphony_status admit_tokens(struct batch *batch, struct task *task, struct reader *header)
{
    uint32_t next_slot = 0;

    TRY(header_done(header));
    TRY(walk_tokens(batch, task, true, &next_slot));

    bool may_make = policy_allows(batch->host->policy, task->request->client, RIGHT_INIT, NULL,
                                  WHOLE_TOKEN) == SYMPHONY_OK;
    put_u32(&task->public_part, may_make && next_slot <= MAX_TOKENS ? next_slot : 0);
    return SYMPHONY_OK;
}

const struct handler TOKENS_HANDLER = {"tokens", admit_tokens, .free = true};

static void get_pin_owner(struct reader *header, struct object *pin, symphony_role *role)
{
    get_text(header, pin->token, sizeof pin->token);
    *role = get_u8(header);
    header->failed |= !pin_name(*role);
}

static symphony_status admit_login(struct batch *batch, struct task *task, struct reader *header)
{
    struct store *store = &batch->host->store;
    struct object wanted;
    symphony_role role = 0;
    uint64_t tries = 0;

    get_pin_owner(header, &wanted, &role);
    header->failed |= task->input.length != PADDED_PIN_BYTES;
    TRY(header_done(header));
    TRY(may_enter(batch, task, wanted.token, role));

    symphony_status found = store_find(store, wanted.token, pin_name(role), &task->record);
    TRY(found == SYMPHONY_E_NO_KEY ? fail(found, "token '%s' has no such PIN yet", wanted.token)
                                   : found);
    TRY(tries_count(store->database, task->record.object.id, &tries));
    if (tries >= SYMPHONY_MAX_PIN_TRIES)
        return fail(SYMPHONY_E_LOCKED, "the PIN was wrong %d times in a row; %s can unlock it",
                    SYMPHONY_MAX_PIN_TRIES,
                    role == SYMPHONY_USER ? "the token's officer"
                                          : "`mpcctl unlock-pins` on each host");
    task->verdicts = secret_zeros(batch->run, 1);
    return task_concerns(task, &task->record.object);
}

/* The try is stored first, so that no crash or lost link after the verdict makes it a free one. */
static void evaluate_login(struct batch *batch, struct task *task)
{
    run_fail(batch->run, tries_add(batch->host->store.database, task->record.object.id));
    secret_add(task->input, record_value(&task->record));
    find_zeros(batch->run, &(struct question){&task->input, 1, task->verdicts}, 1);
}

static symphony_status finish_login(struct batch *batch, struct task *task, const uint8_t *verdicts)
{
    put_u8(&task->public_part, *verdicts);
    if (*verdicts == 0)
        return SYMPHONY_OK;
    pass_issue(&task->voucher, batch->host, task->caller.lease, &task->record.object);
    return tries_forget(batch->host->store.database, task->record.object.id);
}

const struct handler LOGIN_HANDLER = {"login", admit_login, evaluate_login, finish_login};

static symphony_status admit_new_token(struct batch *batch, struct task *task,
                                       const struct object *pin)
{
    uint32_t next_slot = 0;

    TRY(name_check("token", pin->token));
    TRY(caller_may_in(&task->caller, RIGHT_INIT, pin->token, WHOLE_TOKEN));
    TRY(store_name_is_free(&batch->host->store, pin->token, pin_name(SYMPHONY_OFFICER)));
    TRY(walk_tokens(batch, task, false, &next_slot));
    if (next_slot > MAX_TOKENS || pin->slot != next_slot)
        return fail(SYMPHONY_E_EXISTS,
                    "that slot is not the next free one, of the %d that there are", MAX_TOKENS);
    return SYMPHONY_OK;
}

/* Only a request that initialises the token sets its label. */
static symphony_status admit_set_pin(struct batch *batch, struct task *task, struct reader *header)
{
    struct object *pin = &task->record.object;
    struct object asked = {
        .object_class = OBJECT_PIN, .origin = SYMPHONY_IMPORTED, .rules.bytes = PADDED_PIN_BYTES};
    symphony_role role = 0;
    struct pass pass;

    get_pin_owner(header, &asked, &role);
    bool inits = get_u8(header) != 0, removes = task->input.length == 0;
    asked.slot = get_u32(header);
    asked.attribute_bytes = get_blob_into(header, asked.attributes, SYMPHONY_MAX_LABEL_BYTES);
    header->failed |= removes ? role != SYMPHONY_USER : task->input.length != PADDED_PIN_BYTES;
    TRY(header_done(header));
    TRY(may_enter(batch, task, asked.token, role));

    symphony_status found =
        store_find(&batch->host->store, asked.token, pin_name(role), &task->record);
    TRY(found == SYMPHONY_E_NO_KEY && !removes ? SYMPHONY_OK : found);
    if (found != SYMPHONY_OK && role == SYMPHONY_OFFICER && inits) {
        TRY(admit_new_token(batch, task, &asked));
    } else {
        TRY(pass_open(batch->host, task->caller.lease, task->caller.pass, asked.token, &pass));
        TRY(may_enter(batch, task, asked.token, pass.role));
        if (pass.role != SYMPHONY_OFFICER && (role != SYMPHONY_USER || removes))
            return fail(SYMPHONY_E_LOGIN, "this needs the officer's login");
        if (inits || removes)
            TRY(caller_may_in(&task->caller, RIGHT_INIT, asked.token, WHOLE_TOKEN));
    }

    if (found != SYMPHONY_OK) {
        *pin = asked;
        snprintf(pin->name, sizeof pin->name, "%s", pin_name(role));
    } else if (inits) {
        memcpy(pin->attributes, asked.attributes, pin->attribute_bytes = asked.attribute_bytes);
    }
    secret_copy(record_value(&task->record), task->input);
    return task_concerns(task, pin);
}

static symphony_status finish_set_pin(struct batch *batch, struct task *task,
                                      const uint8_t *verdicts)
{
    struct object *pin = &task->record.object;

    (void)verdicts;
    if (sodium_is_zero(pin->id, ID_BYTES))
        give_new_id(batch->run, pin);
    pin->value_revision++;
    TRY(task->input.length == 0 ? destroy_record(batch, task) : keep_record(batch, task));
    pass_issue(&task->voucher, batch->host, task->caller.lease, pin);
    return tries_forget(batch->host->store.database, pin->id);
}

const struct handler SET_PIN_HANDLER = {"set-pin", admit_set_pin, .finish = finish_set_pin};
