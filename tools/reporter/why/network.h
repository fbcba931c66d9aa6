/* SPDX-License-Identifier: GPL-2.0 */
/* How the host's namespaces are wired together, and whose an address is. */
#ifndef WHY_NETWORK_H
#define WHY_NETWORK_H

#include "model/pods.h"
#include "why/suspect.h"

/*
 * The inode of the namespace that has @address, as a packet in the suspect's
 * namespace means it. NULL if it is another host's, or if that cannot be told.
 * Unrelated namespaces often have the same address, and all have a loopback.
 */
const char *address_owner(const struct suspect *suspect, const char *address);

/* parties_of() for the suspect's flow, less what the wiring contradicts. */
struct parties suspect_parties(const struct suspect *suspect);

/* False only if no packet can pass between the suspect's namespace and @netns. */
bool may_reach(const struct suspect *suspect, const char *netns);

/* The one device by which @netns reaches anything else, or NULL. */
const struct row *sole_link(const struct suspect *suspect, const char *netns);

#endif
