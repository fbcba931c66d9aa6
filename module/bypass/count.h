/* SPDX-License-Identifier: GPL-2.0 */
/* What the probes call, each with interrupts off. count.c says why some hold. */
#ifndef NDM_BYPASS_COUNT_H
#define NDM_BYPASS_COUNT_H

#include <linux/kernel_stat.h>

#include "bypass/event.h"
#include "core/component.h"

extern struct ndm_component ndm_bypass_count_component;

void ndm_bypass_count(const struct ndm_bypass_event *event);
void ndm_bypass_hold(const struct ndm_bypass_event *event, const void *subject);
bool ndm_bypass_take_echo(const struct ndm_bypass_event *event);

/* Return a number that changes whenever this CPU begins a receive softirq. */
static inline unsigned int ndm_receive_round(void)
{
	return __this_cpu_read(kstat.softirqs[NET_RX_SOFTIRQ]);
}

#endif
