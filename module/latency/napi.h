/* SPDX-License-Identifier: GPL-2.0 */
/* Exact counts of NAPI polls, by device. */
#ifndef NDM_LATENCY_NAPI_H
#define NDM_LATENCY_NAPI_H

#include <linux/netdevice.h>

#include "core/part.h"

extern const struct ndm_part ndm_napi_part;

void ndm_count_poll(const struct net_device *dev, int work, int budget);

#endif
