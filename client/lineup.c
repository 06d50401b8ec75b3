#include "client/lineup.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "client/config_file.h"
#include "proto/text.h"

static struct lineup *lineup_new(const struct membership *membership, struct lineup *earlier)
{
    struct lineup *lineup = calloc(1, sizeof *lineup);

    if (!lineup || !(lineup->route = route_new(membership->cluster.hosts))) {
        free(lineup);
        return NULL;
    }
    lineup->membership = *membership;
    lineup->earlier = earlier;
    lineup->taken_at = clock_ms();
    return lineup;
}

static void lineup_free(struct lineup *lineup)
{
    route_free(lineup->route);
    free(lineup);
}

struct lineups *lineups_new(const struct membership *configured, const char *path)
{
    struct lineups *lineups = calloc(1, sizeof *lineups);

    if (!lineups || !(lineups->newest = lineup_new(configured, NULL))) {
        free(lineups);
        return NULL;
    }

    /* The program may change its folder later, and a link is to stay one. */
    if (path && !realpath(path, lineups->path))
        lineups->path[0] = '\0';
    return lineups_share(lineups);
}

struct lineups *lineups_share(struct lineups *lineups)
{
    lineups->users++;
    return lineups;
}

void lineups_release(struct lineups *lineups)
{
    if (!lineups || --lineups->users > 0)
        return;
    for (struct lineup *lineup = lineups->newest, *earlier = NULL; lineup; lineup = earlier) {
        earlier = lineup->earlier;
        lineup_free(lineup);
    }
    free(lineups);
}

/* The file must be where this process has been, or where another has stopped on the same way. What
 * an operator has put there meanwhile stays. */
static bool is_on_our_way(const struct membership *stored, const struct lineup *lineup)
{
    for (const struct lineup *past = lineup->earlier; past; past = past->earlier)
        if (stored->term == past->membership.term &&
            clusters_differ(&stored->cluster, cluster_of(past)) == 0)
            return true;
    return membership_has_passed(&lineup->membership, stored->cluster_id, stored->term);
}

struct texts {
    struct buffer old, new;
};

static symphony_status rewrite(const struct config_file *file, const struct lineup *lineup,
                               struct texts *texts)
{
    const struct membership *ours = &lineup->membership;
    struct membership stored;

    TRY(read_descriptor(file->fd, MAX_INI_BYTES, &texts->old));
    TRY(membership_parse(file->path, buffer_span(&texts->old), &stored));

    unsigned changed = clusters_differ(&stored.cluster, &ours->cluster);
    if (membership_has_passed(&stored, ours->cluster_id, ours->term) || changed == 0)
        return SYMPHONY_OK;
    if (!is_on_our_way(&stored, lineup))
        return fail(SYMPHONY_E_CONFIG, "%s has been given other parties meanwhile", file->path);
    TRY(membership_edit(file->path, buffer_span(&texts->old), ours, changed, &texts->new));
    TRY(membership_parse(file->path, buffer_span(&texts->new), &stored));
    return config_file_replace(file, buffer_span(&texts->new));
}

static symphony_status store(const char *path, const struct lineup *lineup)
{
    struct config_file file;
    struct texts texts = {0};

    if (!path[0])
        return fail(SYMPHONY_E_CONFIG, "the configuration is no file that could be written");

    symphony_status status = config_file_open(&file, path);
    if (status == SYMPHONY_OK)
        status = rewrite(&file, lineup, &texts);
    config_file_close(&file);
    buffer_free(&texts.old);
    buffer_free(&texts.new);
    return status;
}

void lineups_advance(struct lineups *lineups, struct lineup *before, const struct membership *next)
{
    struct lineup *lineup = lineup_new(next, before);

    if (!lineup)
        return;
    if (!atomic_compare_exchange_strong(&lineups->newest, &before, lineup))
        lineup_free(lineup);
    else if (store(lineups->path, lineup) != SYMPHONY_OK)
        snprintf(lineup->unstored, sizeof lineup->unstored, "%s", failure_text());
}
