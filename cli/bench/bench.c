#include "cli/bench/bench.h"

#include <stdio.h>
#include <strings.h>

#include "cli/bench/bare_round.h"

/* What the Symphony slides give for one application of a hash's core. */
static const struct published {
    unsigned bytes, rounds;
} SLIDES[] = {[CORE_SHA256] = {2800, 1600}, [CORE_KECCAK] = {4800, 24}};

static void print_row(const struct workload *work, const struct figures *figures,
                      struct published slides, double bare_round)
{
    char name[LIST_ITEM_BYTES], block_rounds[16] = "";

    snprintf(name, sizeof name, "%s %s", work->mechanism->name,
             work->sbox ? name_of(SBOX_NAMES, work->sbox) : "");
    if (workload_chains(work))
        snprintf(block_rounds, sizeof block_rounds, "+%.0f", figures->block_rounds);
    printf("%-14s %9.0f %-8s %7.0f  %7.2f %7.2f %6.0f %6.0f %-5s", name, figures->rate,
           workload_unit(work), figures->bytes, figures->median * 1e3, figures->worst * 1e3,
           figures->median / bare_round, figures->rounds, block_rounds);
    if (slides.bytes > 0)
        printf(" %u B, %u rounds", slides.bytes, slides.rounds);
    if (figures->slowdown > 0)
        printf("\n  beside a long stream of this, a lone ecb block takes %.1f times its usual time",
               figures->slowdown);
    putchar('\n');
}

static void print_json(const struct workload *work, const struct figures *figures,
                       struct published slides, double bare_round)
{
    printf("\n {\"op\": \"%s\", \"sbox\": \"%s\", \"unit\": \"%s\", \"per_second\": %.0f, "
           "\"bytes_sent\": %.1f, "
           "\"median_ms\": %.3f, \"p99_ms\": %.3f, \"bare_rounds\": %.1f, \"rounds\": %.0f",
           work->mechanism->name, name_of(SBOX_NAMES, work->sbox), workload_unit(work),
           figures->rate, figures->bytes, figures->median * 1e3, figures->worst * 1e3,
           figures->median / bare_round, figures->rounds);
    if (workload_chains(work))
        printf(", \"rounds_per_block\": %.0f", figures->block_rounds);
    if (slides.bytes > 0)
        printf(", \"slides_bytes\": %u, \"slides_rounds\": %u", slides.bytes, slides.rounds);
    if (figures->slowdown > 0)
        printf(", \"slowdown_of_a_lone_block\": %.2f", figures->slowdown);
    putchar('}');
}

static void print_yardsticks(const struct report *report, bool estimated)
{
    if (report->json)
        printf("{\"bare_round_us\": %.1f, \"baseline\": %.0f, \"baseline_estimated\": %s",
               report->bare_round * 1e6, report->baseline, estimated ? "true" : "false");
    else
        printf("A bare round takes %.1f us here. The baseline, MAESTRO's AES, is %.0f blocks a "
               "second%s.\n"
               "AES keys have 128 bits, and messages 16 or 32 bytes.\n",
               report->bare_round * 1e6, report->baseline,
               estimated ? ",\nas estimated from `openssl speed`" : "");
}

static const char HEADING[] =
    "\nBytes are those that one party sends for each unit. Rounds include the check, and after\n"
    "the + come those of each further block. The slides' figures are for one block.\n\n"
    "               --------- in bulk --------  --------------- alone ------------\n"
    "operation       a second unit       bytes       ms  99% ms   bare rounds       slides\n";

static symphony_status add_row(struct report *report, symphony_client *client,
                               const struct mechanism *mechanism, symphony_sbox sbox)
{
    struct workload work = {client, mechanism, sbox};
    struct published slides =
        mechanism->hash ? SLIDES[mechanism->hash->core] : (struct published){0};
    bool json = report->json;
    struct figures figures = {0};

    symphony_status status = workload_open(&work);
    if (status == SYMPHONY_OK)
        status = measure(&work, &figures);
    if (status == SYMPHONY_OK) {
        if (report->rows++ == 0)
            fputs(json ? ", \"results\": [" : HEADING, stdout);
        else if (json)
            putchar(',');
        (json ? print_json : print_row)(&work, &figures, slides, report->bare_round);
        fflush(stdout);
    }
    workload_close(&work, status == SYMPHONY_OK);
    return status;
}

static symphony_status add_rows(struct report *report, symphony_client *client,
                                const struct mechanism *only)
{
    for (const struct mechanism *mechanism = MECHANISMS; mechanism->name; mechanism++) {
        symphony_sbox last =
            mechanism->id == SYMPHONY_AES_ECB ? SYMPHONY_SBOX_LUT256 : SYMPHONY_SBOX_AUTO;

        for (symphony_sbox sbox = SYMPHONY_SBOX_AUTO; sbox <= last && (!only || mechanism == only);
             sbox++)
            TRY(add_row(report, client, mechanism, sbox));
    }
    fputs(report->json ? "]" : "", stdout);
    return SYMPHONY_OK;
}

static symphony_status print_report(struct report *report, symphony_client *client,
                                    const struct mechanism *only)
{
    bool estimated = report->baseline == 0;

    if (estimated)
        TRY(estimate_baseline(&report->baseline));
    TRY(measure_bare_round(&report->bare_round));
    print_yardsticks(report, estimated);
    if (client)
        TRY(add_rows(report, client, only));
    if (!only) {
        fputs(report->json
                  ? ", \"headline\": ["
                  : "\nWith a cluster of its own on this host, in blocks, lines or requests:\n\n",
              stdout);
        fflush(stdout);
        TRY(measure_headline(report));
        fputs(report->json ? "]" : "", stdout);
    }
    fputs(report->json ? "}\n" : "", stdout);
    return SYMPHONY_OK;
}

/* The headline alone needs no configured cluster. */
symphony_status run_bench(const struct invocation *call)
{
    const char *op = call->options[OPTION_OP];
    bool only_headline = op && strcasecmp(op, "headline") == 0;
    const struct mechanism *only = NULL;
    struct report report = {call->options[OPTION_JSON] != NULL};
    symphony_client *client = NULL;
    size_t given = 0;

    if (op && !only_headline)
        TRY(about(OPTION_OP, mechanism_parse(op, UINT32_MAX, &only)));
    TRY(option_number(call, OPTION_BASELINE, 1, UINT32_MAX, &given));
    report.baseline = (double)given;
    if (!only_headline)
        TRY(symphony_open(NULL, &client));

    symphony_status status = print_report(&report, client, only);
    symphony_close(client);
    return status;
}
