// SPDX-License-Identifier: GPL-2.0
/* The memory source: where the buffers of sampled packets lie. */
#include "core/source.h"
#include "memory/buffers.h"
#include "memory/files.h"
#include "memory/map.h"

static struct ndm_component *const components[] = {
	&ndm_map_component,
	&ndm_buffers_component,
	&ndm_map_reader_component,
	NULL
};

static const struct ndm_file files[] = {
	{ "iomem", ndm_show_iomem },
	{ "numa", ndm_show_numa },
	{}
};

const struct ndm_source ndm_memory_source = {
	.components = components,
	.files = files,
};
