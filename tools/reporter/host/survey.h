/* SPDX-License-Identifier: GPL-2.0 */
/* Which namespaces of a large host can be left unread. */
#ifndef HOST_SURVEY_H
#define HOST_SURVEY_H

#include "model/snapshot.h"

/* What the user gave as --netns and --dev, or NULL. */
struct focus {
	const char *netns, *dev;
};

/*
 * Sets READ to "no" in those rows of "namespaces", and adds their addresses to
 * the snapshot. On a small host, or with an older module, there are none.
 */
void survey_namespaces(struct snapshot *snapshot, const struct focus *focus);

#endif
