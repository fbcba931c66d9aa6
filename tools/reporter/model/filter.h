/* SPDX-License-Identifier: GPL-2.0 */
/* Narrowing a snapshot to a place (--netns, --dev) or to some traffic. */
#ifndef MODEL_FILTER_H
#define MODEL_FILTER_H

#include "model/table.h"
#include "model/traffic.h"

/* A zeroed filter matches everything. */
struct filter {
	const char *dev, *netns;	/* cells, or NULL for any */
	bool live_netns;		/* leave out earlier owners of the inode */
	/* With a name from model/pods.h, also the pods that had it before. */
	const char *pod;
	const struct snapshot *snapshot;	/* that knows those pods */
	struct traffic traffic;
};

/*
 * Sets the filter's place from what the user typed. If there is no such place,
 * it fails with a list of those that there are.
 */
int filter_resolve(struct filter *filter, const struct snapshot *snapshot,
		   const char *dev, const char *netns, struct error *error);

bool filter_matches_place(const struct filter *filter, const struct row *row);
bool filter_has_traffic(const struct filter *filter);
/*
 * Tests the addresses and ports of a row of any table. A flow also matches by
 * those that it had before or after NAT.
 */
bool filter_matches_traffic(const struct filter *filter,
			    const struct snapshot *snapshot,
			    const struct row *row);

/* Records the filter in the snapshot and its table "host", but removes nothing. */
void snapshot_note_filter(struct snapshot *snapshot, const struct filter *filter);
/*
 * Records the filter, and removes the rows that it does not match. Traffic is
 * chosen only in those tables of the module that have addresses.
 */
void snapshot_filter(struct snapshot *snapshot, const struct filter *filter);

#endif
