#include "cli/bench/scratch.h"

#include <ftw.h>
#include <stdlib.h>

static symphony_status bring_up(struct scratch *scratch, unsigned parties, const char *etcd)
{
    symphony_close(scratch->client);
    scratch->client = NULL;
    TRY(dev_up(scratch->folder, parties, etcd));
    return symphony_open(cluster_file(scratch->folder, "client.conf").text, &scratch->client);
}

symphony_status scratch_open(struct scratch *scratch, unsigned parties, const char *etcd)
{
    *scratch = (struct scratch){"/tmp/symphony-bench-XXXXXX"};
    if (!mkdtemp(scratch->folder)) {
        scratch->folder[0] = '\0';
        return fail(SYMPHONY_E_SYSTEM, "cannot make a folder in /tmp");
    }
    dev_stay_attached();
    return bring_up(scratch, parties, etcd);
}

symphony_status scratch_revive(struct scratch *scratch)
{
    return bring_up(scratch, 0, NULL);
}

static int remove_entry(const char *path, const struct stat *about, int type, struct FTW *walk)
{
    (void)about, (void)type, (void)walk;
    return remove(path);
}

symphony_status scratch_close(struct scratch *scratch, symphony_status status)
{
    char cause[FAILURE_TEXT_BYTES];

    snprintf(cause, sizeof cause, "%s", failure_text());
    symphony_close(scratch->client);
    if (scratch->folder[0]) {
        dev_down(scratch->folder);
        nftw(scratch->folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    }
    return fail(status, "%s", cause);
}
