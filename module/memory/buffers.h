/* SPDX-License-Identifier: GPL-2.0 */
/* Where the buffers of sampled packets lie in physical memory. */
#ifndef NDM_MEMORY_BUFFERS_H
#define NDM_MEMORY_BUFFERS_H

#include <linux/skbuff.h>

#include "core/component.h"
#include "core/iface_table.h"
#include "memory/hooks.h"

/* The node of a buffer that has no page, such as one in device memory. */
#define NDM_NO_NODE	U16_MAX

struct ndm_numa_key {
	u32 iface;
	u16 node;
	u8 zone;
	u8 event;
};

struct ndm_numa_row {
	struct ndm_numa_key key;
	u64 estimate;
	u64 samples;
	u64 remote;
};

extern struct ndm_component ndm_buffers_component;
/* The collector's lock guards this. */
extern struct ndm_iface_table ndm_numa;

#endif
