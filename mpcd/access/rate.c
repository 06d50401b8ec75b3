#include "mpcd/access/rate.h"

#include <stdio.h>

#include "proto/text.h"

#define MOST_AMOUNT 1000000000

static const struct name PERIODS[] = {{"second", 1000},
                                      {"minute", 60 * 1000},
                                      {"hour", 60 * 60 * 1000},
                                      {"day", 24 * 60 * 60 * 1000},
                                      {NULL, 0}};
static const struct name UNITS[] = {
    {"B", 1}, {"kB", 1000}, {"MB", 1000 * 1000}, {"GB", 1000 * 1000 * 1000}, {NULL, 0}};

symphony_status rate_parse(const char *text, bool of_bytes, struct rate *rate)
{
    char number[16], unit[16] = "B", period[16];
    uint32_t scale = 1;
    int end = 0;

    if (sscanf(text, "%15[0-9] / %15s %n", number, period, &end) != 2 && of_bytes)
        sscanf(text, "%15[0-9] %15[a-zA-Z] / %15s %n", number, unit, period, &end);
    if (end == 0 || text[end] != '\0')
        return fail(SYMPHONY_E_CONFIG, "'%s' is not a limit such as %s", text,
                    of_bytes ? "10 MB/hour" : "100/second");
    TRY(parse_number(number, 1, MOST_AMOUNT, &rate->amount));
    TRY(parse_name(UNITS, "unit", unit, &scale));
    rate->amount *= scale;
    return parse_name(PERIODS, "period", period, &rate->period_ms);
}

bool rate_has_room(struct rate *rate, uint64_t amount, int64_t now)
{
    if (rate->amount == 0)
        return true;

    double drained = (double)(now - rate->since) * (double)rate->amount / rate->period_ms;
    rate->used = drained < rate->used ? rate->used - drained : 0;
    rate->since = now;
    return rate->used + (double)amount <= (double)(rate->amount + rate->spare);
}

const char *rate_period(const struct rate *rate)
{
    return name_of(PERIODS, rate->period_ms);
}
