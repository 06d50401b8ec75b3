/* etcd's part in the simulation. In some runs the operators prefer it, and in some of those it
 * lies.
 */
#ifndef TESTS_LEDGER_ETCD_FAULTS_H
#define TESTS_LEDGER_ETCD_FAULTS_H

#include "tests/ledger/memory_etcd.h"

void etcd_faults_begin(void);
void etcd_faults_act(void);
void etcd_faults_end(void);

/* Whether the operators choose etcd this time. They cannot before there is a generation. */
bool etcd_is_chosen(void);

/* True if it has lied or forgotten in this run, and so may have split the votes. */
bool etcd_was_false(void);

#endif
