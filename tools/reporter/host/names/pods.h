/* SPDX-License-Identifier: GPL-2.0 */
/* Giving the namespaces of a live snapshot the names of their pods and containers. */
#ifndef HOST_NAMES_PODS_H
#define HOST_NAMES_PODS_H

#include "model/snapshot.h"

/*
 * Adds "pods", and "pod_addresses" if the snapshot has flows. It must have its
 * "namespaces", found after its "interfaces" were read. @read_interfaces adds
 * that file, as it is now, to another snapshot.
 */
void find_pods(struct snapshot *snapshot, void (*read_interfaces)(struct snapshot *into));

#endif
