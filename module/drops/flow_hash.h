/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The hash of a flow is NH, from RFC 4418. A sender who does not know the secret
 * cannot choose flows that collide, and hsiphash would cost six times as much.
 */
#ifndef NDM_DROPS_FLOW_HASH_H
#define NDM_DROPS_FLOW_HASH_H

#include <linux/hash.h>
#include <linux/math64.h>

#include "drops/headers.h"

extern u32 ndm_flow_secret[sizeof(struct ndm_flow) / sizeof(u32)];

/* Hash the 64 bits at @offset in @flow. */
static __always_inline u64 ndm_nh(const struct ndm_flow *flow, size_t offset)
{
	const u32 *words = (const void *)flow + offset;
	const u32 *secret = (const void *)ndm_flow_secret + offset;

	return mul_u32_u32(words[0] + secret[0], words[1] + secret[1]);
}

static __always_inline u64 ndm_flow_digest(const struct ndm_flow *flow)
{
	size_t src = offsetof(struct ndm_flow, src), dst = offsetof(struct ndm_flow, dst);
	size_t rest = offsetof(struct ndm_flow, sport);
	u64 sum = ndm_nh(flow, src) + ndm_nh(flow, dst) + ndm_nh(flow, rest);

	if (flow->has & NDM_FLOW_IPV6)
		sum += ndm_nh(flow, src + sizeof(u64)) + ndm_nh(flow, dst + sizeof(u64));
	/* Or else the ports of a scan would go through an index in even strides. */
	return sum ^ sum >> 32;
}

/* @group tells apart the rows of one flow in a table. */
static __always_inline u32 ndm_flow_hash(u64 digest, u64 group)
{
	return hash_64(digest + group, 32);
}

#endif
