/* SPDX-License-Identifier: GPL-2.0 */
/* The current map of physical memory, which is read again after hotplug. */
#ifndef NDM_MEMORY_MAP_H
#define NDM_MEMORY_MAP_H

#include <linux/rcupdate.h>

#include "core/component.h"
#include "memory/iomem.h"

/* This component owns the map, which is empty at first. */
extern struct ndm_component ndm_map_component;
/* This one fills it from /proc/iomem, at load and after hotplug. */
extern struct ndm_component ndm_map_reader_component;

/* It is never NULL. The collector's lock guards the pointer and the counts. */
extern struct ndm_iomem __rcu *ndm_map;

static inline struct ndm_iomem *ndm_map_locked(void)
{
	return rcu_dereference_protected(ndm_map, true);
}

#endif
