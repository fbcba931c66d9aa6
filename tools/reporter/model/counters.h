/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kernel's counters in a snapshot. The table "counters" leaves zeroes out,
 * so it takes more than that table to tell 0 from a counter that was not read.
 */
#ifndef MODEL_COUNTERS_H
#define MODEL_COUNTERS_H

#include "model/snapshot.h"

/* Patterns for the WHAT of the rows of "unread" that cost us counters. */
#define UNREAD_NAMESPACE_COUNTERS	"counters*|/proc/net/*stat*|/proc/net/snmp*"
#define UNREAD_DEVICE_COUNTERS		"counters*|devices"

/*
 * Returns the counter of that device, or else of its namespace, or else of the
 * host. @netns and @ifindex are cells, and may be "-". The result is "0" only
 * for a counter that was read, and "-" for one that was not.
 */
const char *counter_value(const struct snapshot *snapshot, const char *netns,
			  const char *ifindex, const char *name);

/* Returns false if the reporter that took @snapshot did not know that counter. */
bool counter_was_sought(const struct snapshot *snapshot, const char *name);

#endif
