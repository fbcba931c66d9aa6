/* SPDX-License-Identifier: GPL-2.0 */
/* Snapshots of the running host. */
#ifndef HOST_LIVE_H
#define HOST_LIVE_H

#include "host/survey.h"

/*
 * Reads the live host. @wanted lists the module's files by name. It may also
 * have the words "evidence" (all that the readers of the host gather), "services",
 * "history" (all of its files), "vitals" (the evidence that the metrics need),
 * "everything" (all of those, and every file that holds no payloads) and
 * "payloads". The tables that every snapshot has, and "drops", always come.
 */
struct snapshot *snapshot_take(const char *wanted, struct error *error);
/*
 * The same for one report, if @wanted has "netns" and there is a @focus. On a large
 * host the result lacks the quiet namespaces, and is no start for a difference.
 */
struct snapshot *snapshot_take_for(const char *wanted, const struct focus *focus,
				   struct error *error);

#endif
