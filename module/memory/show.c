// SPDX-License-Identifier: GPL-2.0
/* The iomem and numa files. */
#include <linux/mm.h>
#include <linux/slab.h>

#include "core/registry.h"
#include "memory/buffers.h"
#include "memory/files.h"
#include "memory/map.h"

static const char *const event_names[NDM_MEMORY_EVENTS] = {
	[NDM_MEMORY_DROP] = "drop",
	[NDM_MEMORY_RX] = "rx",
	[NDM_MEMORY_TX] = "tx",
};

static void show_range(struct ndm_text *text, enum ndm_memory_event event,
		       const struct ndm_range *range,
		       const struct ndm_buffer_sums *sums, bool is_root)
{
	if (!sums->samples)
		return;

	ndm_cell(text, "%s", event_names[event]);
	ndm_cell_u64(text, sums->estimate);
	ndm_cell_u64(text, sums->samples);
	ndm_cell_u64(text, sums->bytes);
	ndm_cell_u64(text, range->depth);
	if (is_root) {
		ndm_cell(text, "-");
		ndm_cell(text, "-");
		ndm_cell(text, "unresolved");
		return;
	}
	ndm_cell(text, "%08llx", range->start);
	ndm_cell(text, "%08llx", range->end);
	ndm_text_add_escaped(text, range->name, true);
	ndm_cell_end(text);
}

void ndm_show_iomem(struct ndm_text *text)
{
	const struct ndm_iomem *map = ndm_map_locked();
	struct ndm_buffer_sums *sums;
	enum ndm_memory_event event;
	u32 at = NDM_ROOT_RANGE;

	sums = kvmalloc_array(map->count, sizeof(*sums), GFP_KERNEL);
	if (!sums) {
		text->error = -ENOMEM;
		return;
	}

	ndm_text_header(text, "EVENT ESTIMATE SAMPLES BYTES DEPTH START END NAME");
	for (event = 0; event < NDM_MEMORY_EVENTS; event++) {
		ndm_iomem_roll_up(map, event, sums);
		do {
			at = ndm_iomem_next(map, at);
			show_range(text, event, &map->ranges[at], &sums[at],
				   at == NDM_ROOT_RANGE);
		} while (at != NDM_ROOT_RANGE);
	}
	kvfree(sums);
}

static int by_key(const void *left, const void *right)
{
	const struct ndm_numa_key *a = left, *b = right;

	return ndm_compare(a->event, b->event) ?:
	       ndm_compare(a->iface, b->iface) ?:
	       ndm_compare(a->node, b->node) ?: ndm_compare(a->zone, b->zone);
}

/* The buffer's node may have gone offline, but all nodes name their zones alike. */
static const char *zone_name(const struct ndm_numa_key *key)
{
	if (key->node == NDM_NO_NODE)
		return "-";
	return NODE_DATA(first_online_node)->node_zones[key->zone].name;
}

void ndm_show_numa(struct ndm_text *text)
{
	const struct ndm_numa_row *row;

	ndm_text_header(text, "EVENT " NDM_IFACE_COLUMNS
			" NODE ZONE ESTIMATE SAMPLES REMOTE");
	ndm_table_sort(&ndm_numa.table, by_key);
	ndm_table_for_each(row, &ndm_numa.table) {
		ndm_cell(text, "%s", event_names[row->key.event]);
		ndm_cells_iface(text, row->key.iface);
		ndm_cell_u64_if(text, row->key.node != NDM_NO_NODE,
				row->key.node);
		ndm_cell(text, "%s", zone_name(&row->key));
		ndm_cell_u64(text, row->estimate);
		ndm_cell_u64(text, row->samples);
		ndm_cell_u64(text, row->remote);
	}
}
