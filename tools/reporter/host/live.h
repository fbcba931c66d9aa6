/* SPDX-License-Identifier: GPL-2.0 */
/* Snapshots of the running host. */
#ifndef HOST_LIVE_H
#define HOST_LIVE_H

#include "model/snapshot.h"

/*
 * Reads the live host. @wanted lists debugfs files, and "evidence" for
 * gather_evidence(); status, parameters, host and namespaces always come.
 */
struct snapshot *snapshot_take(const char *wanted, struct error *error);

#endif
