/* SPDX-License-Identifier: GPL-2.0 */
/* No part may exceed its whole. */
#ifndef MODEL_PARTS_H
#define MODEL_PARTS_H

#include "model/snapshot.h"

/*
 * Makes the figures of a snapshot agree, for a report. Call it after a
 * difference and before a filter. Never save the result: a count that was
 * lowered here would look like growth in a later difference.
 */
void snapshot_bound_parts(struct snapshot *snapshot);

#endif
