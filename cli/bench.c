#include "cli/bench.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "cli/bare_round.h"

#define BULK_SECONDS 1.0
#define LONE_SECONDS 0.5
#define LEAST_SAMPLES 9
#define MOST_SAMPLES 1000
#define ROUND_SAMPLES 5

struct figures {
    double rate, bytes;   /* of bulk work: units a second, and bytes that party 0 sends for each */
    double median, worst; /* seconds for a lone operation: the median and the 99th percentile */
    double rounds;        /* of a lone operation, with agreement and the check */
    double block_rounds;  /* of each further block */
};

/* What the Symphony slides give for one application of a hash's core. */
static const struct published {
    unsigned bytes, rounds;
} SLIDES[] = {[CORE_SHA256] = {2800, 1600}, [CORE_KECCAK] = {4800, 24}};

static symphony_status read_counters(const struct workload *work, symphony_party_status *status)
{
    *status = (symphony_party_status){.size = sizeof *status};
    return symphony_get_party_status(work->client, 0, status);
}

/* The fewest of several, since a batch that fills the pool may fall between the two readings. */
static symphony_status count_rounds(struct workload *work, size_t more_blocks, double *rounds)
{
    double samples[ROUND_SAMPLES];

    for (size_t i = 0; i < ROUND_SAMPLES; i++) {
        symphony_party_status before, after;

        TRY(read_counters(work, &before));
        TRY(workload_lone(work, more_blocks));
        TRY(read_counters(work, &after));
        samples[i] = (double)(after.rounds - before.rounds);
    }
    *rounds = quantile(samples, ROUND_SAMPLES, 0);
    return SYMPHONY_OK;
}

static symphony_status measure_lone(struct workload *work, struct figures *figures)
{
    double samples[MOST_SAMPLES], end = seconds_now() + LONE_SECONDS;
    size_t count = 0;

    TRY(workload_lone(work, 0));
    for (; count < LEAST_SAMPLES || (count < MOST_SAMPLES && seconds_now() < end); count++) {
        double start = seconds_now();
        TRY(workload_lone(work, 0));
        samples[count] = seconds_now() - start;
    }
    figures->median = quantile(samples, count, 0.5);
    figures->worst = quantile(samples, count, 0.99);
    TRY(count_rounds(work, 0, &figures->rounds));
    if (workload_chains(work)) {
        TRY(count_rounds(work, 1, &figures->block_rounds));
        figures->block_rounds -= figures->rounds;
    }
    return SYMPHONY_OK;
}

/* The work grows until it takes long enough to be timed. The shorter runs warm the daemons up. */
static symphony_status measure_bulk(struct workload *work, struct figures *figures)
{
    for (size_t count = 1;;) {
        symphony_party_status before, after;

        TRY(read_counters(work, &before));
        double start = seconds_now();
        TRY(workload_bulk(work, count));
        double seconds = seconds_now() - start;
        TRY(read_counters(work, &after));

        figures->rate = (double)count / seconds;
        figures->bytes = (double)(after.bytes_sent - before.bytes_sent) / (double)count;
        if (seconds >= BULK_SECONDS / 2)
            return SYMPHONY_OK;
        count = min_size(16 * count, (size_t)(figures->rate * BULK_SECONDS));
    }
}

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
        status = measure_lone(&work, &figures);
    if (status == SYMPHONY_OK)
        status = measure_bulk(&work, &figures);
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
