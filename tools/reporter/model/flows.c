// SPDX-License-Identifier: GPL-2.0
#include "model/flows.h"

const struct row *flow_details(const struct snapshot *snapshot,
			       const struct row *flow)
{
	if (!flow)
		return NULL;
	return snapshot_find(snapshot, "flow_details", FLOW_KEY,
			     row_key(flow, FLOW_KEY));
}
