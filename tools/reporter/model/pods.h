/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which pod or service a row has to do with. Containers count as pods here. A
 * pod's name is a cell such as "pod:shop/cart" or "docker:web", and each function
 * gives "-" where there is none or where it is in doubt.
 */
#ifndef MODEL_PODS_H
#define MODEL_PODS_H

#include "model/snapshot.h"

#define POD_PREFIX	"pod:"
/* Ages come from the tick, and the module's files are not read in one instant. */
#define POD_SLACK_MS	1000

/*
 * A row that adds up others cannot be traced, and so may carry the answers in
 * these columns instead.
 */
#define PARTY_COLUMNS	"SRC_POD DST_POD SERVICE LACKS"
#define POD_COLUMNS	"POD PEER_POD"

bool has_pods(const struct snapshot *snapshot);
/* The pod that has this live namespace. */
const char *netns_pod(const struct snapshot *snapshot, const char *inode);
/* The pod in whose namespace the row's place is, or was. */
const char *row_pod(const struct snapshot *snapshot, const struct row *row);
/* For a place outside any pod: the pod at the other end of its veth. */
const char *row_peer_pod(const struct snapshot *snapshot, const struct row *row);
/* Whichever of those two there is. */
const char *row_any_pod(const struct snapshot *snapshot, const struct row *row);

/**
 * struct parties - whose a flow is
 * @src: the pod that had its source address at the time
 * @dst: the same for its destination
 * @service: "shop/cart", if that is where its connection was addressed
 * @lacks: that service's LACKS
 */
struct parties {
	const char *src, *dst, *service, *lacks;
};

/* A flow without AGE_MS is taken to be of the present. */
struct parties parties_of(const struct snapshot *snapshot, const struct row *flow);
/* "from pod:shop/web to service shop/cart", or "". */
const char *flow_parties(const struct snapshot *snapshot, const struct row *flow);

/* The key under which programs get that name, "pod" or "container", and its value. */
const char *pod_key(const char *name);
const char *pod_value(const char *name);

/*
 * Finds the pod that the user means by @typed, and sets @name to it, or to NULL
 * if there is none. Fails if there are several.
 */
int pod_resolve(const struct snapshot *snapshot, const char *typed, const char **name,
		struct error *error);

#endif
