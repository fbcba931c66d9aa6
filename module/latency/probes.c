// SPDX-License-Identifier: GPL-2.0
/*
 * The latency probes. Each begins with an inline test that rules out most
 * packets without a call or a saved register. Only the others go on to
 * packet.c or softirq.c.
 */
#include <linux/interrupt.h>
#include <trace/events/irq.h>
#include <trace/events/napi.h>
#include <trace/events/net.h>

#include "compat/skb_events.h"
#include "compat/udp_read.h"
#include "latency/completion.h"
#include "latency/hooks.h"
#include "latency/napi.h"
#include "latency/probes.h"

DEFINE_STATIC_KEY_FALSE(ndm_latency_on);

static void probe_consume_skb(void *data, NDM_CONSUME_SKB_PARAMS)
{
	check_trace_callback_type_consume_skb(probe_consume_skb);
	if (ndm_tracker_may_have(skb))
		ndm_packet_consumed(data, skb, NDM_CONSUME_LOCATION);
}

/* The kprobe calls this, on kernels where a UDP read fires no tracepoint. */
static void probe_udp_read(const struct sk_buff *skb)
{
	if (ndm_tracker_may_have(skb))
		ndm_packet_read(skb);
}

static void probe_skb_copy_datagram_iovec(void *data, const struct sk_buff *skb,
					  int len)
{
	check_trace_callback_type_skb_copy_datagram_iovec(probe_skb_copy_datagram_iovec);
	/* A datagram that was only peeked at goes on waiting until it is consumed. */
	if (ndm_tracker_may_have(skb) && !skb->peeked)
		ndm_packet_read(skb);
}

static void probe_netif_rx(void *data, struct sk_buff *skb)
{
	check_trace_callback_type_netif_rx(probe_netif_rx);
	if (!ndm_can_skip_backlog(skb))
		ndm_packet_backlogged(skb);
}

static void probe_netif_receive_skb(void *data, struct sk_buff *skb)
{
	check_trace_callback_type_netif_receive_skb(probe_netif_receive_skb);
	if (!ndm_can_skip_receive(skb))
		ndm_packet_received(skb);
}

static void probe_net_dev_queue(void *data, struct sk_buff *skb)
{
	check_trace_callback_type_net_dev_queue(probe_net_dev_queue);
	if (!ndm_can_skip_queue(skb))
		ndm_packet_queued(skb);
}

static void probe_net_dev_start_xmit(void *data, const struct sk_buff *skb,
				     const struct net_device *dev)
{
	check_trace_callback_type_net_dev_start_xmit(probe_net_dev_start_xmit);
	if (ndm_may_be_followed(skb))
		ndm_packet_xmit_started(data, skb, dev);
}

static void probe_net_dev_xmit(void *data, struct sk_buff *skb, int rc,
			       struct net_device *dev, unsigned int len)
{
	check_trace_callback_type_net_dev_xmit(probe_net_dev_xmit);
	if (ndm_tracker_may_have(skb))
		ndm_packet_xmit_returned(data, skb, rc, dev);
}

static void probe_irq_handler_entry(void *data, int irq,
				    struct irqaction *action)
{
	check_trace_callback_type_irq_handler_entry(probe_irq_handler_entry);
	ndm_handler_entry(irq);
}

static void probe_irq_handler_exit(void *data, int irq,
				   struct irqaction *action, int ret)
{
	check_trace_callback_type_irq_handler_exit(probe_irq_handler_exit);
	ndm_handler_exit(irq, action);
}

static void probe_softirq_raise(void *data, unsigned int vector)
{
	check_trace_callback_type_softirq_raise(probe_softirq_raise);
	if (vector == NET_RX_SOFTIRQ)
		ndm_net_rx_raise();
}

static void probe_softirq_entry(void *data, unsigned int vector)
{
	check_trace_callback_type_softirq_entry(probe_softirq_entry);
	if (vector == NET_RX_SOFTIRQ)
		ndm_net_rx_entry();
}

static void probe_softirq_exit(void *data, unsigned int vector)
{
	check_trace_callback_type_softirq_exit(probe_softirq_exit);
	if (ndm_run_is_sampled() && vector == NET_RX_SOFTIRQ)
		ndm_run_end();
}

static void probe_napi_poll(void *data, struct napi_struct *napi, int work,
			    int budget)
{
	check_trace_callback_type_napi_poll(probe_napi_poll);
	if (unlikely((unsigned long)napi->dev | ndm_run_weight()))
		ndm_polled(data, napi, work, budget);
	else
		ndm_count_backlog_poll(work, budget);
}

struct ndm_probe ndm_latency_probes[] = {
	NDM_PROBE(irq_handler_exit),
	NDM_PROBE(irq_handler_entry),
	NDM_PROBE(softirq_exit),
	NDM_PROBE(softirq_entry),
	NDM_PROBE(softirq_raise),
	NDM_PROBE(napi_poll),
	NDM_PROBE(netif_rx),
	NDM_PROBE(netif_receive_skb),
	NDM_PROBE(skb_copy_datagram_iovec),
	NDM_PROBE(net_dev_queue),
	NDM_PROBE(net_dev_start_xmit),
	NDM_PROBE(net_dev_xmit),
	NDM_PROBE(consume_skb),
	{ .name = NDM_UDP_READ_FUNCTION },
	{}
};

/* The entry of the kprobe, which is the last before the end of the list. */
static struct ndm_probe *const udp_read =
	&ndm_latency_probes[ARRAY_SIZE(ndm_latency_probes) - 2];

static void stop_latency(void)
{
	ndm_latency_disarm();
	if (udp_read->attached)
		ndm_udp_read_detach();
	WRITE_ONCE(udp_read->attached, false);
	/* This comes first, since detaching also waits for the kfree_skb probe. */
	static_branch_disable(&ndm_latency_on);
	ndm_probes_detach(ndm_latency_probes);

	/* Disarming cleared the tracker, but for entries that were claimed then. */
	ndm_tracker_clear();
	ndm_completions_flush();
}

static int start_latency(void)
{
	int err;

	static_branch_enable(&ndm_latency_on);
	err = ndm_probes_attach(ndm_latency_probes);
	if (err) {
		stop_latency();
		return err;
	}
	if (ndm_udp_read_needs_kprobe()) {
		err = ndm_udp_read_attach(probe_udp_read);
		WRITE_ONCE(udp_read->attached, !err);
		WRITE_ONCE(udp_read->missing, !!err);
	}
	ndm_latency_arm();
	return 0;
}

/* Attach or detach the probes, under the kernel's lock for our parameters. */
int ndm_latency_switch(unsigned int on)
{
	if (on == static_key_enabled(&ndm_latency_on))
		return 0;
	if (on)
		return start_latency();
	stop_latency();
	return 0;
}
