/* SPDX-License-Identifier: GPL-2.0 */
/* From the history to an ordinary snapshot of some of its steps. */
#ifndef MODEL_PERIOD_H
#define MODEL_PERIOD_H

#include "model/history.h"

/*
 * Finds the whole steps that cover the wall times from @since to @until. It fails
 * if they are backwards, or if the history has no part of them.
 */
int period_find(const struct history *history, int64_t since, int64_t until,
		struct period *period, struct error *error);

/* Records the period that a report covers, and changes no table. */
void snapshot_set_period(struct snapshot *snapshot, const struct history *history,
			 struct period period);
/*
 * Records it too, fills each table that has a past with the sums of those steps,
 * and empties the module's other counts. The history stays whole, and so does the
 * host's evidence.
 */
void snapshot_narrow(struct snapshot *snapshot, const struct history *history,
		     struct period period);

/*
 * The readers of the host look for evidence on the rows of "drops" and "flows",
 * but the history may have some that the module has given up since. This calls
 * @gather with those put back, so that any period can be explained later.
 */
void with_past_rows(struct snapshot *snapshot, void (*gather)(struct snapshot *snapshot));

#endif
