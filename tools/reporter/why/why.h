/* SPDX-License-Identifier: GPL-2.0 */
/* What the snapshot model needs of `why`, beside why_command. */
#ifndef WHY_WHY_H
#define WHY_WHY_H

#include "model/snapshot.h"

/* The tables that why_gather() adds, ended by one with no name. */
extern const struct table_spec why_tables[];

/* Adds the host's evidence to a live snapshot that has its other tables. */
void why_gather(struct snapshot *snapshot);

/* After a subtraction: makes unknown the counts that @before could not have. */
void why_forget_old_counts(struct snapshot *now, const struct snapshot *before);

#endif
