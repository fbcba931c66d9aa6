/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What is recorded of a drop that the sampler picked. These functions run in
 * any context but NMI. They turn interrupts off only to store their result.
 */
#ifndef NDM_DROPS_DETAIL_H
#define NDM_DROPS_DETAIL_H

#include "drops/count.h"

#define NDM_SNAPLEN_MAX 2048

extern struct ndm_component ndm_flows_component;
extern struct ndm_component ndm_stacks_component;
extern struct ndm_component ndm_packets_component;

void ndm_sample_flow(const struct sk_buff *skb, const struct sock *rx_sk,
		     const struct ndm_drop_sample *sample);
void ndm_sample_stack(const struct ndm_drop_sample *sample);
void ndm_sample_packet(const struct sk_buff *skb,
		       const struct ndm_drop_sample *sample);

int ndm_packets_resize(unsigned int snaplen);

#endif
