/* What making a backup and restoring one have in common. */
#ifndef MPCD_MPCCTL_BACKUP_H
#define MPCD_MPCCTL_BACKUP_H

#include "command/output_file.h"
#include "mpcd/mpcctl/backup_format.h"
#include "report/report.h"

/* As text, it is one line. */
void backup_describe(struct report *report, const struct backup *backup);

/* What root makes in the daemon's folder is the daemon's. */
symphony_status give_to_owner_of_folder(const struct output_file *file);

#endif
