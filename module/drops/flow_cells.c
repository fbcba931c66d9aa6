// SPDX-License-Identifier: GPL-2.0
/* The columns that name a flow, in every file that has them. */
#include "drops/files.h"
#include "drops/headers.h"
#include "drops/protocols.h"

static void cell_l4(struct ndm_text *text, const struct ndm_flow *flow)
{
	const char *name = ndm_l4_name(flow->l4);

	if (!(flow->has & NDM_FLOW_KNOWN))
		ndm_cell(text, "-");
	else if (name)
		ndm_cell(text, "%s", name);
	else
		ndm_cell(text, "%u", flow->l4);
}

static void cells_end(struct ndm_text *text, const struct ndm_flow *flow,
		      const u8 *address, u16 port)
{
	if (flow->has & NDM_FLOW_KNOWN)
		ndm_cell_address(text, flow->has & NDM_FLOW_IPV6, address);
	else
		ndm_cell(text, "-");
	ndm_cell_u64_if(text, flow->has & NDM_FLOW_PORTS, port);
}

/* Write the cells of NDM_FLOW_COLUMNS. */
void ndm_cells_flow(struct ndm_text *text, const struct ndm_flow *flow)
{
	ndm_cell_u64_if(text, flow->has & NDM_FLOW_VLAN, flow->vlan);
	cell_l4(text, flow);
	cells_end(text, flow, flow->src, flow->sport);
	cells_end(text, flow, flow->dst, flow->dport);
	if (flow->has & NDM_FLOW_ICMP)
		ndm_cell(text, "%u/%u", flow->sport, flow->dport);
	else
		ndm_cell(text, "-");
}
