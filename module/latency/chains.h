/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Chains of events in the making. A receive chain is one sampled NET_RX
 * softirq, from the interrupts that raised it to the fate of its packets. Each
 * CPU keeps its latest few, since a late reader can still make one slow.
 *
 * A chain is known by its CPU and a number that is never 0. All of this needs
 * interrupts off.
 */
#ifndef NDM_LATENCY_CHAINS_H
#define NDM_LATENCY_CHAINS_H

#include "latency/recorder.h"
#include "latency/tracker.h"

extern const struct ndm_part ndm_chains_part;

u32 ndm_chain_open(void);
struct ndm_event *ndm_chain_add(u32 chain, enum ndm_event_type type,
				u64 time_ns);
bool ndm_chain_wants_packet(u32 chain);
u8 ndm_chain_add_packet(u32 chain, const struct ndm_flight *received,
			const struct ndm_flight *backlog);
void ndm_chain_close(u32 chain, u64 now_ns);
void ndm_chain_add_fate(const struct ndm_flight *received,
			struct ndm_event *fate);

u32 ndm_chain_number_alone(void);
void ndm_chain_transmitted(const struct ndm_flight *flight,
			   enum ndm_event_type last, u64 last_ns);

#endif
