// SPDX-License-Identifier: GPL-2.0
/* devlink's drop traps, which count what a device drops without reporting it. */
#include <linux/devlink.h>
#include <linux/genetlink.h>

#include "host/traps.h"
#include "host/visit.h"

bool parse_trap(struct span message, struct row *trap)
{
	static const char *const actions[] = {
		[DEVLINK_TRAP_ACTION_DROP] = "drop",
		[DEVLINK_TRAP_ACTION_TRAP] = "trap",
	};
	struct span attrs = span_skip(message, GENL_HDRLEN);
	struct span type = span_attr(attrs, DEVLINK_ATTR_TRAP_TYPE);
	struct span count = span_attr(span_attr(attrs, DEVLINK_ATTR_STATS),
				      DEVLINK_ATTR_STATS_RX_DROPPED);
	uint8_t action = span_u8(span_attr(attrs, DEVLINK_ATTR_TRAP_ACTION));
	uint64_t dropped;

	row_set_raw(trap, "DEVLINK",
		    strf("%s/%s", span_string(span_attr(attrs, DEVLINK_ATTR_BUS_NAME)),
			 span_string(span_attr(attrs, DEVLINK_ATTR_DEV_NAME))));
	row_set_raw(trap, "TRAP", span_string(span_attr(attrs, DEVLINK_ATTR_TRAP_NAME)));
	if (action < ARRAY_SIZE(actions))
		row_set(trap, "ACTION", actions[action]);
	span_copy(count, &dropped, sizeof(dropped));
	if (count.len)
		row_set_u64(trap, "DROPPED", dropped);
	return type.len && span_u8(type) == DEVLINK_TRAP_TYPE_DROP;
}

static void take_trap(struct span message, void *visit)
{
	struct row *trap = visit_add(visit, "traps");

	if (!parse_trap(message, trap))
		trap->table->nr_rows--;
}

static void take_family(struct span message, void *id)
{
	struct span attrs = span_skip(message, GENL_HDRLEN);

	if (streq(span_string(span_attr(attrs, CTRL_ATTR_FAMILY_NAME)), DEVLINK_GENL_NAME))
		*(uint16_t *)id = span_u16(span_attr(attrs, CTRL_ATTR_FAMILY_ID));
}

static int dump(struct visit *visit, uint16_t family, uint8_t command,
		void (*take)(struct span, void *), void *context)
{
	struct genlmsghdr header = { .cmd = command, .version = 1 };

	return netlink_ask(NETLINK_GENERIC,
			   netlink_request(family, NLM_F_DUMP, &header, sizeof(header)),
			   snapshot_table(visit->snapshot, "traps"), take, context);
}

/* Asking for the family by its name would try to load it, so list them all. */
void gather_traps(struct visit *visit)
{
	uint16_t family = 0;
	int error = dump(visit, GENL_ID_CTRL, CTRL_CMD_GETFAMILY, take_family, &family);

	if (!error && family)
		error = dump(visit, family, DEVLINK_CMD_TRAP_GET, take_trap, visit);
	visit_failed(visit, "devlink's traps", error);
}
