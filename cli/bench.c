#include "cli/bench.h"

#include <stdio.h>

#include "cli/bare_round.h"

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

struct report {
    const struct invocation *call;
    double bare_round;
    size_t rows;
};

static void print_heading(const struct report *report)
{
    if (report->call->options[OPTION_JSON]) {
        printf("{\"bare_round_us\": %.1f, \"results\": [", report->bare_round * 1e6);
        return;
    }
    printf(
        "A bare round takes %.1f us here. AES keys have 128 bits, and messages 16 or 32 bytes.\n"
        "Bytes are those that one party sends for each unit. Rounds include the check, and after\n"
        "the + come those of each further block. The slides' figures are for one block.\n\n"
        "               --------- in bulk --------  --------------- alone ------------\n"
        "operation       a second unit       bytes       ms  99%% ms   bare rounds       slides\n",
        report->bare_round * 1e6);
}

static symphony_status add_row(struct report *report, const struct mechanism *mechanism,
                               symphony_sbox sbox)
{
    struct workload work = {report->call->client, mechanism, sbox};
    struct published slides =
        mechanism->hash ? SLIDES[mechanism->hash->core] : (struct published){0};
    bool json = report->call->options[OPTION_JSON] != NULL;
    struct figures figures = {0};

    symphony_status status = workload_open(&work);
    if (status == SYMPHONY_OK)
        status = measure(&work, &figures);
    if (status == SYMPHONY_OK) {
        if (report->rows++ == 0)
            print_heading(report);
        else if (json)
            putchar(',');
        (json ? print_json : print_row)(&work, &figures, slides, report->bare_round);
        fflush(stdout);
    }
    workload_close(&work, status == SYMPHONY_OK);
    return status;
}

symphony_status run_bench(const struct invocation *call)
{
    const struct mechanism *only = NULL;
    struct report report = {call};

    if (call->options[OPTION_OP])
        TRY(about(OPTION_OP, mechanism_parse(call->options[OPTION_OP], UINT32_MAX, &only)));
    TRY(measure_bare_round(&report.bare_round));
    for (const struct mechanism *mechanism = MECHANISMS; mechanism->name; mechanism++) {
        symphony_sbox last =
            mechanism->id == SYMPHONY_AES_ECB ? SYMPHONY_SBOX_LUT256 : SYMPHONY_SBOX_AUTO;

        for (symphony_sbox sbox = SYMPHONY_SBOX_AUTO; sbox <= last && (!only || mechanism == only);
             sbox++)
            TRY(add_row(&report, mechanism, sbox));
    }
    fputs(call->options[OPTION_JSON] ? "]}\n" : "", stdout);
    return SYMPHONY_OK;
}
