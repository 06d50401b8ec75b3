/* What the writer and the reader of a table's file have in common. */
#ifndef MPCD_LEDGER_TABLE_LAYOUT_H
#define MPCD_LEDGER_TABLE_LAYOUT_H

#include "mpcd/ledger/part.h"
#include "mpcd/ledger/table_file.h"

#define TABLE_FILE_MAGIC "SYMTABLE"
#define TABLE_FILE_VERSION 1

struct walk {
    /* Brings a part into `bytes`, and sees that it has its digest. */
    symphony_status (*pass)(void *context, const struct part *part, struct buffer *bytes);
    void *context;
    struct buffer *bytes;
};

/* The order of the parts: the head, and then each tree, depth first. */
symphony_status walk_table(const struct walk *walk, struct table_summary *summary);

symphony_status find_boxes(const struct ledger_disk *disk, struct table_summary *summary);

#endif
