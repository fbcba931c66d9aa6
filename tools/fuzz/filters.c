// SPDX-License-Identifier: GPL-2.0
/* The input is taken as the kernel's description of a tc filter, and of an OVS flow. */
#include "cells.h"
#include "host/filters/openvswitch.h"
#include "host/filters/tc.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct span message = { (const char *)data, size };
	struct visit visit = { snapshot_new(), "1" };

	snapshot_add_schema(visit.snapshot, schema_find("filters"));
	take_tc_filter(message, &(struct tc_list){ &visit, "2", "ingress", "-" });
	take_datapath_flow(message, &(struct datapath){ &visit });
	check_cells(visit.snapshot);
	snapshot_free(visit.snapshot);
	arena_free(&scratch);
	return 0;
}
