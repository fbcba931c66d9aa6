/* SPDX-License-Identifier: GPL-2.0 */
#ifndef NDM_DROPS_FLOW_COUNT_H
#define NDM_DROPS_FLOW_COUNT_H

#include "core/top.h"
#include "drops/flow_details.h"
#include "drops/key.h"

/**
 * struct ndm_flow_count - one CPU's samples of a flow, since the last drain
 * @key: the flow, and how it was dropped
 * @key.drop: the kind of drop
 * @key.flow: the flow
 * @weights: the samples
 * @digest: a hash of the flow, which the collector need not work out again
 * @details: what the samples have in common
 */
struct ndm_flow_count {
	struct {
		struct ndm_flow flow;
		struct ndm_drop_key drop;
	} key __aligned(8);
	struct ndm_weights weights;
	u64 digest;
	struct ndm_flow_details details;
};

static_assert(sizeof(struct ndm_flow) % sizeof(u64) == 0);

#endif
