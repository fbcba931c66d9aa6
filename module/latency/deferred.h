/* SPDX-License-Identifier: GPL-2.0 */
#ifndef NDM_LATENCY_DEFERRED_H
#define NDM_LATENCY_DEFERRED_H

#include <linux/types.h>

bool ndm_free_was_deferred(unsigned long location);

#endif
