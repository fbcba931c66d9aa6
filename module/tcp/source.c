// SPDX-License-Identifier: GPL-2.0
/* The tcp source: retransmits and resets, which show what was lost elsewhere too. */
#include "core/param.h"
#include "core/source.h"
#include "tcp/counts.h"
#include "tcp/flows.h"
#include "tcp/history.h"
#include "tcp/probes.h"
#include "tcp/summary.h"

/* The kernel's lock for our parameters guards both. */
static unsigned int wanted = 1;
static bool attached;

static int tcp_switch(unsigned int on)
{
	int err = 0;

	if (on == attached)
		return 0;
	if (on)
		err = ndm_probes_attach(ndm_tcp_probes);
	else
		ndm_probes_detach(ndm_tcp_probes);
	attached = on && !err;
	return err;
}

static struct ndm_param tcp_param = {
	.value = &wanted,
	.max = 1,
	.apply = tcp_switch,
};

module_param_cb(tcp, &ndm_param_ops, &tcp_param, 0644);
MODULE_PARM_DESC(tcp, "count TCP's retransmits and resets (default 1)");

static int tcp_start(void)
{
	return tcp_switch(wanted);
}

static void tcp_stop(void)
{
	tcp_switch(0);
}

static struct ndm_component *const components[] = {
	&ndm_tcp_counts_component,
	&ndm_tcp_flows_component,
	&ndm_tcp_probes_component,
	NULL
};

static const struct ndm_file files[] = {
	{ "tcp", ndm_show_tcp },
	{ "tcp_flows", ndm_show_tcp_flows },
	{ "history_tcp", ndm_show_history_tcp },
	{ "history_tcp_flows", ndm_show_history_tcp_flows },
	{}
};

const struct ndm_source ndm_tcp_source = {
	.components = components,
	.files = files,
	.summarize = ndm_summarize_tcp,
	.probes = ndm_tcp_probes,
	.start = tcp_start,
	.stop = tcp_stop,
};
