/* SPDX-License-Identifier: GPL-2.0 */
/* The map that is in force, and keeping it current. */
#ifndef NDM_MEMORY_MAP_H
#define NDM_MEMORY_MAP_H

#include <linux/rcupdate.h>

#include "core/component.h"
#include "memory/iomem.h"

/* Starts with an empty map. */
extern struct ndm_component ndm_map_component;
/* Reads /proc/iomem, now and after hotplug. */
extern struct ndm_component ndm_map_reader_component;

/* Never NULL. The collector's lock guards the pointer and the counts. */
extern struct ndm_iomem __rcu *ndm_map;

static inline struct ndm_iomem *ndm_map_locked(void)
{
	return rcu_dereference_protected(ndm_map, true);
}

#endif
