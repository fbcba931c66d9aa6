/* SPDX-License-Identifier: GPL-2.0 */
#ifndef NDM_DROPS_PKT_DEVICE_H
#define NDM_DROPS_PKT_DEVICE_H

#include "drops/pkt.h"

/* These are for probes, with interrupts off, and take NULL for "none". */
const struct net_device *ndm_live_device(const struct ndm_iface *iface);
bool ndm_link_is_ready(const struct net_device *dev);
bool ndm_forwards_ipv4(const struct net_device *dev);
u32 ndm_device_flags(const struct ndm_pkt *pkt);

#endif
