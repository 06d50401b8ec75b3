#include "mpcd/control/findings.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "mpcd/base/log.h"
#include "proto/digest.h"

#define LOOK_EVERY_MS 60000
#define TICK_MS 1000
#define WARNING_LABEL "warning      "

static pthread_mutex_t looking = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool has_news = true;
static atomic_uint latest_warnings;

void add_warning(struct findings *findings, const char *format, ...)
{
    va_list arguments;

    fputs(WARNING_LABEL, findings->out);
    va_start(arguments, format);
    vfprintf(findings->out, format, arguments);
    va_end(arguments);
    fputc('\n', findings->out);
    findings->warnings++;
}

/* What a start would make of the files as they are now. The secrets are left unread. */
static symphony_status check_files(const struct config *running)
{
    struct policy *policy = NULL;
    struct config config;

    TRY(config_read(running->file, &config));
    if (strcmp(config.identity_file, running->identity_file) == 0)
        TRY(config_check_identity(&config, running->identity.public_key));
    TRY(policy_read(config.policy, &policy));
    policy_free(policy);
    return SYMPHONY_OK;
}

static void look(struct daemon *daemon, FILE *out)
{
    uint64_t losses = audit_totals(daemon->host.audit).losses;
    struct findings findings = {out};
    bool tells = atomic_exchange(&has_news, false);

    if (!compare_policies(daemon, tells, &findings) && tells)
        has_news = true;
    if (check_files(&daemon->config) != SYMPHONY_OK)
        add_warning(&findings, "mpcd would not start again: %s", failure_text());
    if (losses > 0)
        add_warning(&findings,
                    "the audit log was moved, deleted or changed (times: %" PRIu64 "); find out by "
                    "whom, and then run `mpcctl clear-log-warning`",
                    losses);
    latest_warnings = findings.warnings;
}

static void log_if_changed(char *text)
{
    static uint8_t logged[DIGEST_BYTES];
    const char *warnings = strstr(text, WARNING_LABEL);
    uint8_t digest[DIGEST_BYTES];

    digest_of(digest, "symphony warnings", span_of_text(warnings ? warnings : ""));
    if (memcmp(digest, logged, DIGEST_BYTES) == 0)
        return;
    memcpy(logged, digest, DIGEST_BYTES);
    for (char *line = text; line; line = text) {
        text = cut_line(line);
        if (strstr(line, WARNING_LABEL) == line)
            log_line("warning: %s", line + strlen(WARNING_LABEL));
    }
}

void print_findings(struct daemon *daemon, FILE *out)
{
    char *text = NULL;
    size_t length = 0;
    FILE *found = open_memstream(&text, &length);

    if (!found)
        return;
    pthread_mutex_lock(&looking);
    look(daemon, found);
    if (fclose(found) == 0) {
        if (out)
            fputs(text, out);
        log_if_changed(text);
    }
    pthread_mutex_unlock(&looking);
    free(text);
}

/* It looks once in a tick at most, however often a peer claims to have news. */
static void *keep_looking(void *argument)
{
    struct daemon *daemon = argument;

    for (int64_t due = 0;; sleep_ms(TICK_MS)) {
        bool linked = daemon->lanes[LANE_SHORT].links.lacking == SIDES;

        if (clock_ms() >= due ||
            (linked && (atomic_exchange(&daemon->summaries.peer_has_news, false) || has_news))) {
            print_findings(daemon, NULL);
            due = clock_ms() + LOOK_EVERY_MS;
        }
    }
    return NULL;
}

symphony_status findings_start(struct daemon *daemon)
{
    return start_thread(keep_looking, daemon, "mpcd-findings");
}

void findings_policy_changed(void)
{
    has_news = true;
}

void print_findings_metric(FILE *out)
{
    fprintf(out,
            "# HELP symphony_warnings Warnings in `mpcctl status`.\n"
            "# TYPE symphony_warnings gauge\nsymphony_warnings %u\n",
            (unsigned)latest_warnings);
}
