/* SPDX-License-Identifier: GPL-2.0 */
/* The keys by which a consequence finds the finding that it follows from. */
#ifndef WHY_EFFECTS_H
#define WHY_EFFECTS_H

#include "why/findings.h"

#define MAX_KEYS	16

struct keys {
	const char *all[MAX_KEYS];
	size_t count;
};

/* What @part has that another finding can share, as the root or as the effect. */
struct keys keys_of(const struct suspect *part, enum shared shared, bool as_root);
/* An address that cannot be taken for the same one in another namespace. */
const char *host_key(const struct suspect *part, const char *address);
/* The key of a listener that has no flows. */
const char *port_key(const char *netns, const char *proto, const char *port);
/* A finding that has no flows is one part. */
const struct flow_part *parts_of(const struct finding *finding);

#endif
