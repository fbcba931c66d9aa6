// SPDX-License-Identifier: GPL-2.0
/* The bypass source: drops that XDP and devices report, mostly without an skb. */
#include "bypass/count.h"
#include "bypass/history.h"
#include "bypass/probes.h"
#include "bypass/reasons.h"
#include "bypass/rows.h"
#include "core/source.h"

static int bypass_start(void)
{
	return ndm_probes_attach(ndm_bypass_probes);
}

static void bypass_stop(void)
{
	ndm_probes_detach(ndm_bypass_probes);
}

static struct ndm_component *const components[] = {
	&ndm_bypass_reasons_component,
	&ndm_bypass_rows_component,
	&ndm_bypass_count_component,
	NULL
};

static const struct ndm_file files[] = {
	{ "bypass", ndm_show_bypass },
	{ "history_bypass", ndm_show_history_bypass },
	{}
};

const struct ndm_source ndm_bypass_source = {
	.components = components,
	.files = files,
	.summarize = ndm_summarize_bypass,
	.probes = ndm_bypass_probes,
	.start = bypass_start,
	.stop = bypass_stop,
};
