/* SPDX-License-Identifier: GPL-2.0 */
/* What the earlier snapshot of a difference did not read. */
#ifndef MODEL_BASELINE_H
#define MODEL_BASELINE_H

#include "model/snapshot.h"

/* After a subtraction: makes unknown the counts that @before could not have. */
void forget_old_counts(struct snapshot *now, const struct snapshot *before);

#endif
