/* SPDX-License-Identifier: GPL-2.0 */
/* What is recorded of a drop that the sampler picked. */
#ifndef NDM_DROPS_DETAIL_H
#define NDM_DROPS_DETAIL_H

#include "drops/count.h"

#define NDM_SNAPLEN_MAX 2048

extern struct ndm_component ndm_flows_component;
extern struct ndm_component ndm_stacks_component;
extern struct ndm_component ndm_packets_component;
/* While this is false, ndm_sample_packet() need not be called. */
extern bool ndm_keeps_packets;

/* These two need interrupts to be off. */
void ndm_sample_flow(const struct sk_buff *skb, const struct sock *rx_sk,
		     const struct ndm_drop_sample *sample);
u64 ndm_sample_known_stack(const struct ndm_drop_sample *sample);

/* These two may be called in any context but NMI. */
void ndm_sample_new_stack(const struct ndm_drop_sample *sample, u64 weight);
void ndm_sample_packet(const struct sk_buff *skb,
		       const struct ndm_drop_sample *sample);

int ndm_packets_resize(unsigned int snaplen);

#endif
