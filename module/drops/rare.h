/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All the firewall rules of a device share one drop row, and so one sampler.
 * While one rule drops a flood, that sampler would pass over the few packets of
 * another rule, which then could not be named.
 *
 * So while a CPU is flooded, it notes the sources and the services (address,
 * protocol and port) of what the firewall drops. In each second, the first few
 * drops of a source or a service are rare. They go round the sampler, and each
 * stands only for itself, so the estimates stay unbiased.
 *
 * The two are noted apart. A flood from spoofed sources uses up the room for
 * sources, and a scan that for services, but neither blinds the other half.
 */
#ifndef NDM_DROPS_RARE_H
#define NDM_DROPS_RARE_H

#include <linux/skbuff.h>

#include "core/component.h"

extern struct ndm_component ndm_rare_component;

void ndm_rare_watch(void);
bool ndm_is_rare(const struct sk_buff *skb);

#endif
