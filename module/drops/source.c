// SPDX-License-Identifier: GPL-2.0
/* The drops source: every kfree_skb is counted, and some are sampled. */
#include "bypass/hooks.h"
#include "compat/skb_events.h"
#include "core/source.h"
#include "drops/detail.h"
#include "drops/files.h"
#include "drops/params.h"
#include "drops/path_mtu.h"
#include "drops/pkt_counters.h"
#include "drops/rare.h"
#include "drops/reasons.h"
#include "drops/rows.h"
#include "drops/shortcut.h"
#include "latency/hooks.h"
#include "memory/hooks.h"

/*
 * Handle a drop that the latest shortcut has not counted. The parameters are in
 * the same order as the probe's, so the probe has no register to move.
 */
static noinline __noclone void packet_dropped(bool followed, struct sk_buff *skb,
					      unsigned long location, u32 reason,
					      const struct sock *rx_sk)
{
	struct ndm_drop_sample sample = {};
	unsigned long flags;
	u64 stack_weight;

	if (followed)
		ndm_latency_dropped(skb, location);
	if (ndm_bypass_awaits_free())
		ndm_bypass_freed(skb, location, reason);

	local_irq_save(flags);
	sample.rare = reason == ndm_firewall_reason && ndm_is_rare(skb);
	if ((!sample.rare && ndm_count_by_shortcut(skb, location, reason, rx_sk)) ||
	    !ndm_count_drop(skb, location, reason, rx_sk, &sample)) {
		local_irq_restore(flags);
		return;
	}
	ndm_sample_flow(skb, rx_sk, &sample);
	ndm_sample_buffers(NDM_MEMORY_DROP, skb, sample.iface, sample.weight);
	stack_weight = ndm_sample_known_stack(&sample);
	local_irq_restore(flags);

	if (stack_weight)
		ndm_sample_new_stack(&sample, stack_weight);
	if (unlikely(READ_ONCE(ndm_keeps_packets)))
		ndm_sample_packet(skb, &sample);
}

static void probe_kfree_skb(void *data, struct sk_buff *skb,
			    NDM_KFREE_SKB_PARAMS)
{
	bool followed = ndm_latency_may_follow(skb);

	check_trace_callback_type_kfree_skb(probe_kfree_skb);
	if (followed || ndm_bypass_awaits_free() ||
	    !ndm_count_by_latest_shortcut(skb, (unsigned long)location, NDM_KFREE_REASON))
		packet_dropped(followed, skb, (unsigned long)location,
			       NDM_KFREE_REASON, NDM_KFREE_RX_SK);
}

static struct ndm_probe probes[] = {
	NDM_PROBE(kfree_skb),
	{}
};

/* The parameters come first, so that the first drop already meets the filter. */
static int drops_start(void)
{
	return ndm_drop_params_apply() ?: ndm_probes_attach(probes);
}

static void drops_stop(void)
{
	ndm_probes_detach(probes);
}

static struct ndm_component *const components[] = {
	&ndm_reasons_component,
	&ndm_pkt_counters_component,
	&ndm_path_mtu_component,
	&ndm_rows_component,
	&ndm_shortcut_component,
	&ndm_drop_count_component,
	&ndm_rare_component,
	&ndm_flows_component,
	&ndm_stacks_component,
	&ndm_packets_component,
	NULL
};

static const struct ndm_file files[] = {
	{ "drops", ndm_show_drops },
	{ "totals", ndm_show_totals },
	{ "flows", ndm_show_flows },
	{ "flow_details", ndm_show_flow_details },
	{ "history", ndm_show_history },
	{ "history_flows", ndm_show_history_flows },
	{ "stacks", ndm_show_stacks },
	{ "packets", ndm_show_packets },
	{}
};

const struct ndm_source ndm_drops_source = {
	.components = components,
	.files = files,
	.summarize = ndm_summarize_drops,
	.probes = probes,
	.start = drops_start,
	.stop = drops_stop,
};
