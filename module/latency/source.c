// SPDX-License-Identifier: GPL-2.0
/* The latency source: where sampled packets waited. */
#include "core/param.h"
#include "core/source.h"
#include "latency/completion.h"
#include "latency/files.h"
#include "latency/histogram.h"
#include "latency/napi.h"
#include "latency/probes.h"
#include "latency/state.h"
#include "latency/trace.h"

static unsigned int latency = 1;

static struct ndm_param latency_param = {
	.value = &latency,
	.max = 1,
	.apply = ndm_latency_switch,
};

module_param_cb(latency, &ndm_param_ops, &latency_param, 0644);
MODULE_PARM_DESC(latency, "probe delivered packets too (default 1)");

static struct ndm_param latency_entries_param = {
	.value = &ndm_latency_entries,
	.min = NDM_LATENCY_ENTRIES_MIN,
	.max = NDM_LATENCY_ENTRIES_MAX,
	.automatic = true,
	.apply = ndm_param_load_only,
};

module_param_cb(latency_entries, &ndm_param_ops, &latency_entries_param, 0444);
MODULE_PARM_DESC(latency_entries,
		 "histogram buckets, 1024 to 4194304 (default 0: by CPU count)");

static struct ndm_param slow_us_param = {
	.value = &ndm_slow_us,
	.max = NDM_SLOW_US_MAX,
};

module_param_cb(slow_us, &ndm_param_ops, &slow_us_param, 0644);
MODULE_PARM_DESC(slow_us,
		 "microseconds from which the timeline keeps a chain (default 1000)");

static int latency_start(void)
{
	return ndm_latency_switch(latency);
}

static void latency_stop(void)
{
	ndm_latency_switch(0);
}

static struct ndm_component *const components[] = {
	&ndm_completion_component,
	&ndm_histogram_component,
	&ndm_napi_component,
	&ndm_recorder_component,
	&ndm_trace_component,
	&ndm_tracker_component,
	&ndm_latency_component,
	NULL
};

static const struct ndm_file files[] = {
	{ "latency", ndm_show_latency },
	{ "histograms", ndm_show_histograms },
	{ "history_waits", ndm_show_history_waits },
	{ "napi", ndm_show_napi },
	{ "timeline", ndm_show_timeline },
	{}
};

const struct ndm_source ndm_latency_source = {
	.components = components,
	.files = files,
	.summarize = ndm_summarize_latency,
	.probes = ndm_latency_probes,
	.start = latency_start,
	.stop = latency_stop,
};
