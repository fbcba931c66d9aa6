/* SPDX-License-Identifier: GPL-2.0 */
/* Dropped flows, and what the module knows of them beyond their addresses. */
#ifndef MODEL_FLOWS_H
#define MODEL_FLOWS_H

#include "model/snapshot.h"

/* The columns that a row of "flows" shares with its row of "flow_details". */
#define FLOW_KEY "ID VLAN L4PROTO SRC SPORT DST DPORT ICMP"

/* Returns NULL if @flow is NULL, or if the module kept no details for it. */
const struct row *flow_details(const struct snapshot *snapshot,
			       const struct row *flow);

#endif
