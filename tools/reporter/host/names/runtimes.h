/* SPDX-License-Identifier: GPL-2.0 */
/* What the files of the kubelet, the CNI and the runtimes tell of a namespace. */
#ifndef HOST_NAMES_RUNTIMES_H
#define HOST_NAMES_RUNTIMES_H

#include "model/table.h"

/**
 * struct runtimes - one search. Set the first two, and zero the rest.
 * @root: what goes before the paths of the node's files
 * @settled: the short ids of the sandboxes whose files need not be read again
 * @sandboxes: from the CNI: rows with NAME, ADDRS and CONTAINER, by the short id
 *	and by "/" and the name of the namespace
 * @by_uid: from the kubelet: the names of pods
 * @podman: the names of Podman's containers, by short id
 * @docker_root: where Docker keeps its data
 * @has_read: a bit for each of those four that has been filled
 */
struct runtimes {
	const char *root;
	struct map settled;
	struct map sandboxes, by_uid, podman;
	const char *docker_root;
	unsigned int has_read;
};

/*
 * Sets NAME, CONTAINER and perhaps ADDRS in @pod, for a row of "namespaces".
 * Returns false if no pod or container is known to have that.
 */
bool runtimes_identify(struct runtimes *runtimes, const struct row *netns, struct row *pod);
void runtimes_free(struct runtimes *runtimes);

/* Adds @address to the pod's ADDRS, unless it is of no use in naming a flow. */
void pod_add_address(struct row *pod, const char *address);

#endif
