#include "cli/survey.h"

#include <inttypes.h>
#include <stdio.h>

void survey_take(symphony_client *client, struct survey *survey)
{
    *survey = (struct survey){client, &client->cluster, .blame = {client->cluster.hosts}};
    FOR_EACH_HOST (host, client->cluster.hosts) {
        struct answer *answer = &survey->answers[host];

        answer->status = check_up(client, host, &answer->checkup);
        if (answer->status == SYMPHONY_OK)
            survey->answered |= host_bit(host);
        else
            snprintf(answer->failure, sizeof answer->failure, "%s", failure_text());
        blame_hear(&survey->blame, host, health_alarmed(health_of(survey, host)));
    }
}

void survey_free(struct survey *survey)
{
    FOR_EACH_HOST (host, survey->cluster->hosts)
        buffer_free(&survey->answers[host].checkup.answer);
}

struct trio_health survey_trio(const struct survey *survey, unsigned trio)
{
    struct trio_health worst = {TRIO_WORKING, .lanes_up = UINT8_MAX};

    FOR_EACH_HOST (host, trio) {
        const struct health *health = health_of(survey, host);
        struct trio_health said = health->trios[trio_number(trio_of(trio))];

        if (said.state == TRIO_ABSENT || (health->no_table[0] && said.state != TRIO_CLOSED))
            said.state = TRIO_CUT_OFF;
        worst.state = said.state > worst.state ? said.state : worst.state;
        worst.alarms = (uint8_t)min_size((size_t)worst.alarms + said.alarms, UINT8_MAX);
        worst.lanes_up = (uint8_t)min_size(worst.lanes_up, said.lanes_up);
    }
    return worst;
}

unsigned survey_open_trios(const struct survey *survey)
{
    unsigned count = 0;

    FOR_EACH_TRIO (trio, survey->cluster->hosts)
        count += trio_is_open(survey_trio(survey, trio).state);
    return count;
}

unsigned survey_cheaters(const struct survey *survey)
{
    unsigned once = 0, twice = 0;

    FOR_EACH_HOST (host, survey->answered) {
        twice |= once & health_of(survey, host)->cheaters;
        once |= health_of(survey, host)->cheaters;
    }
    return has_spare_hosts(survey->client) ? twice & survey->cluster->hosts : 0;
}

static unsigned newest_of(const struct survey *survey, unsigned hosts)
{
    const struct health *best = NULL;
    unsigned newest = MAX_HOSTS;

    FOR_EACH_HOST (host, hosts) {
        const struct health *health = health_of(survey, host);

        if (health->founded && (!best || health->term > best->term ||
                                (health->term == best->term && health->height > best->height))) {
            best = health;
            newest = host;
        }
    }
    return newest;
}

unsigned survey_reference(const struct survey *survey)
{
    unsigned first = newest_of(survey, survey->answered);
    unsigned second = newest_of(survey, survey->answered & ~host_bit(first));

    return second < MAX_HOSTS ? second : first;
}

uint64_t survey_lag(const struct survey *survey, unsigned host)
{
    unsigned reference = survey_reference(survey);
    uint64_t height = reference < MAX_HOSTS ? health_of(survey, reference)->height : 0;

    return height - min_size(height, health_of(survey, host)->height);
}

/* Of as many as 35 trios, those that rest or merely lack a host are only counted. */
static void print_trios(const struct survey *survey, const char *margin)
{
    unsigned all = 0;

    FOR_EACH_TRIO (trio, survey->cluster->hosts)
        all++;
    printf("%strios      %u of %u can serve\n", margin, survey_open_trios(survey), all);
    FOR_EACH_TRIO (trio, survey->cluster->hosts) {
        struct trio_health health = survey_trio(survey, trio);

        if (health.alarms > 0 || (health.state != TRIO_RESTING && health.state != TRIO_CUT_OFF))
            printf("%strio       %s: %s, %u lanes up, %u alarms\n", margin, hosts_text(trio).text,
                   trio_state_name(health.state), health.lanes_up, health.alarms);
    }
}

static void print_table(const struct survey *survey, const struct health *table, const char *margin)
{
    printf("%stable      term %" PRIu64 ", height %" PRIu64 ", keeper party %u\n", margin,
           table->term, table->height, table->keeper);
    FOR_EACH_HOST (host, survey->answered)
        if (survey_lag(survey, host) > 0)
            printf("%sbehind     party %u, by %" PRIu64 " blocks\n", margin, host,
                   survey_lag(survey, host));
    if (table->with_old_seeds & survey->cluster->hosts)
        printf("%sold seeds  may still be at %s\n", margin,
               hosts_text(table->with_old_seeds & survey->cluster->hosts).text);
}

void survey_print(const struct survey *survey, const char *margin)
{
    unsigned reference = survey_reference(survey);

    print_trios(survey, margin);
    printf("%ssuspects   %s\n", margin, blame_text(&survey->blame).text);
    FOR_EACH_HOST (host, survey_cheaters(survey))
        printf("%scheater    party %u has signed two blocks for one height\n", margin, host);
    if (reference < MAX_HOSTS)
        print_table(survey, health_of(survey, reference), margin);
}
