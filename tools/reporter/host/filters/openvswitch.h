/* SPDX-License-Identifier: GPL-2.0 */
/* The parser of Open vSwitch's datapath flows. */
#ifndef HOST_FILTERS_OPENVSWITCH_H
#define HOST_FILTERS_OPENVSWITCH_H

#include "host/netlink.h"
#include "host/visit.h"

struct datapath {
	struct visit *visit;
	struct map ports;	/* rows of "links", by port number */
};

/* Takes one answer to OVS_FLOW_CMD_GET. @context is the struct datapath. */
void take_datapath_flow(struct span message, void *context);

#endif
