#include "client/panel.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "client/config_file.h"
#include "proto/text.h"

static struct panel *panel_new(const struct membership *membership, struct panel *earlier)
{
    struct panel *panel = calloc(1, sizeof *panel);

    if (!panel || !(panel->route = route_new(membership->cluster.hosts))) {
        free(panel);
        return NULL;
    }
    panel->membership = *membership;
    panel->earlier = earlier;
    panel->taken_at = clock_ms();
    return panel;
}

static void panel_free(struct panel *panel)
{
    route_free(panel->route);
    free(panel);
}

struct panels *panels_new(const struct membership *configured, const char *path)
{
    struct panels *panels = calloc(1, sizeof *panels);
    struct panel *first = panels ? panel_new(configured, NULL) : NULL;

    if (!first) {
        free(panels);
        return NULL;
    }
    panels->newest = first;

    /* The program may change its folder later, and a link is to stay one. */
    if (path && !realpath(path, panels->path))
        panels->path[0] = '\0';
    return panels_share(panels);
}

struct panels *panels_share(struct panels *panels)
{
    panels->users++;
    return panels;
}

void panels_release(struct panels *panels)
{
    if (!panels || --panels->users > 0)
        return;
    for (struct panel *panel = panels->newest, *earlier = NULL; panel; panel = earlier) {
        earlier = panel->earlier;
        panel_free(panel);
    }
    free(panels);
}

void panel_hear(struct panel *panel, unsigned host, const struct members *members)
{
    struct members ours = members_of(cluster_of(panel));

    if (members->hosts != 0 && members_differ(&ours, members) != 0)
        panel->dissenting |= host_bit(host);
    else
        panel->dissenting &= ~host_bit(host);
}

/* The file must be where this process has been, or where another has stopped on the same way. What
 * an operator has put there meanwhile stays. */
static bool is_on_our_way(const struct membership *stored, const struct panel *panel)
{
    for (const struct panel *past = panel->earlier; past; past = past->earlier)
        if (stored->term == past->membership.term &&
            clusters_differ(&stored->cluster, cluster_of(past)) == 0)
            return true;
    return membership_has_passed(&panel->membership, stored->cluster_id, stored->term);
}

struct texts {
    struct buffer old, new;
};

static symphony_status rewrite(const struct config_file *file, const struct panel *panel,
                               struct texts *texts)
{
    const struct membership *ours = &panel->membership;
    struct membership stored;

    TRY(read_descriptor(file->fd, MAX_INI_BYTES, &texts->old));
    TRY(membership_parse(file->path, buffer_span(&texts->old), &stored));

    unsigned changed = clusters_differ(&stored.cluster, &ours->cluster);
    if (membership_has_passed(&stored, ours->cluster_id, ours->term) || changed == 0)
        return SYMPHONY_OK;
    if (!is_on_our_way(&stored, panel))
        return fail(SYMPHONY_E_CONFIG, "%s has been given other parties meanwhile", file->path);
    TRY(membership_edit(file->path, buffer_span(&texts->old), ours, changed, &texts->new));
    TRY(membership_parse(file->path, buffer_span(&texts->new), &stored));
    return config_file_replace(file, buffer_span(&texts->new));
}

static symphony_status store(const char *path, const struct panel *panel)
{
    struct config_file file;
    struct texts texts = {0};

    if (!path[0])
        return fail(SYMPHONY_E_CONFIG, "the configuration is no file that could be written");

    symphony_status status = config_file_open(&file, path);
    if (status == SYMPHONY_OK)
        status = rewrite(&file, panel, &texts);
    config_file_close(&file);
    buffer_free(&texts.old);
    buffer_free(&texts.new);
    return status;
}

void panels_advance(struct panels *panels, struct panel *before, const struct membership *next)
{
    struct panel *panel = panel_new(next, before);

    if (!panel)
        return;
    if (!atomic_compare_exchange_strong(&panels->newest, &before, panel))
        panel_free(panel);
    else if (store(panels->path, panel) != SYMPHONY_OK)
        snprintf(panel->unstored, sizeof panel->unstored, "%s", failure_text());
}
