/* SPDX-License-Identifier: GPL-2.0 */
#ifndef NDM_DROPS_PKT_COUNTERS_H
#define NDM_DROPS_PKT_COUNTERS_H

#include "drops/pkt.h"

enum ndm_kernel_count {
	/* These show a loss. */
	NDM_COUNT_CONNTRACK_DROP,
	NDM_COUNT_LISTEN_DROP,
	/* These show that a drop was harmless. */
	NDM_COUNT_DEFERRED_ACK,
	NDM_COUNT_REPEATED_SYN,
	NDM_COUNT_DUPLICATE,
	NDM_KERNEL_COUNTS
};

extern struct ndm_component ndm_pkt_counters_component;

bool ndm_kernel_counted(const struct ndm_pkt *pkt, enum ndm_kernel_count which);
bool ndm_conntrack_has_dropped(const struct net_device *dev);
bool ndm_conntrack_is_dropping(void);

#endif
