/* Operators' backups, backup keys and table files in the simulated world. */
#ifndef TESTS_LEDGER_BACKUPS_H
#define TESTS_LEDGER_BACKUPS_H

#include "mpcd/ledger/table_file.h"
#include "tests/ledger/world.h"

/* Each host has one backup and one key at a time. */
void back_up(unsigned host);
void back_up_nothing(unsigned host);

/* Draws a key for each of them, which counts from the host's next start. */
void give_backup_keys(unsigned hosts);

/* What `mpcctl table` does. It replaces the contents of `file`. */
struct table_summary write_table(unsigned host, struct buffer *file);

/* What `mpcctl restore` does, without --table and with it. The host is then down. */
void restore_backup(unsigned host);
symphony_status restore_with_table(unsigned host, struct span file);

#endif
