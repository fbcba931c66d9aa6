// SPDX-License-Identifier: GPL-2.0
/*
 * Each probe counts its event, and reads the connection only if a sampler picks
 * it. Unlike at a drop, every pointer here is live: TCP is in the middle of
 * using it. Interrupts are off from the count to the sample, so that no drain
 * comes between the two.
 */
#include "compat/tcp_events.h"
#include "core/alloc.h"
#include "core/registry.h"
#include "core/sampler.h"
#include "tcp/counts.h"
#include "tcp/flows.h"
#include "tcp/probes.h"

/*
 * Each kind of event has a sampler on each CPU, so that a flood of one kind
 * cannot hide another. The first ones are the reasons of retransmits.
 */
enum stream {
	STREAM_SYNACK = NDM_RETRANSMIT_REASONS,
	STREAM_ABORT,
	STREAM_REFUSAL,
	STREAM_RESET_RECEIVED,
	STREAMS
};

/*
 * When many connections flood, the collector must make room for nearly every
 * sample, which costs as much as counting 25 events. So only one in this many is
 * then kept, with as much more weight.
 */
#define FLOOD_THINNING	32

struct samplers {
	struct stream_sampler {
		struct ndm_sampler sampler;
		unsigned long flooded_until;
	} of[STREAMS];
};

static struct samplers __percpu *samplers __read_mostly;

static __always_inline union ndm_tcp_group
group_of(const struct net *net, enum ndm_tcp_event event, unsigned int reason)
{
	return (union ndm_tcp_group){
		.namespace = ndm_iface_id(ndm_iface_at(net)),
		.event = event,
		.reason = reason,
	};
}

/*
 * Timers retransmit in waves, and each pause earns the sampler a new burst with a
 * weight of 1. So a stream stays flooded for a while after its last larger weight.
 */
static noinline u32 pick(struct stream_sampler *stream)
{
	u32 weight = ndm_sampler_pick(&stream->sampler);

	if (!weight || READ_ONCE(ndm_sample))
		return weight;
	if (weight > 1 && ndm_tcp_has_many_flows())
		stream->flooded_until = jiffies + NDM_FLOOD_MEMORY;
	else if (!ndm_is_flooded_until(stream->flooded_until))
		return weight;
	return ndm_random_below(FLOOD_THINNING) ? 0 : weight * FLOOD_THINNING;
}

/* Count an event, and return its weight if it is to be sampled, or else 0. */
static __always_inline u32 count(union ndm_tcp_group group, unsigned int stream,
				 u32 segments)
{
	struct stream_sampler *own = &this_cpu_ptr(samplers)->of[stream];

	ndm_tcp_count(group.namespace, group.event, segments);
	return ndm_sampler_skips(&own->sampler) ? 0 : pick(own);
}

/* @resent is the skb that was retransmitted, or NULL. */
static noinline void sample_socket(union ndm_tcp_group group, u32 weight,
				   const struct sock *sk, const struct sk_buff *resent)
{
	struct ndm_tcp_sample sample = { .key.group = group, .weight = weight };

	ndm_connection_of_socket(&sample.key.conn, sk);
	ndm_read_socket_state(&sample.socket, sk);
	sample.segments = resent ? tcp_skb_pcount(resent) : 1;
	if (resent)
		sample.socket.len = min_t(u32, resent->len, sample.socket.mss);
	ndm_tcp_record(&sample);
}

static noinline void sample_request(union ndm_tcp_group group, u32 weight,
				    const struct request_sock *req)
{
	struct ndm_tcp_sample sample = { .key.group = group, .weight = weight, .segments = 1 };

	ndm_connection_of_request(&sample.key.conn, req);
	ndm_tcp_record(&sample);
}

/* @sk is NULL or any kind of socket, of which only the common part is read. */
static noinline void sample_refusal(union ndm_tcp_group group, u32 weight,
				    const struct sock *sk, const struct sk_buff *skb)
{
	struct ndm_tcp_sample sample = { .key.group = group, .weight = weight, .segments = 1 };

	ndm_connection_of_received(&sample.key.conn, skb);
	if (sk)
		sample.key.conn.state = sk->sk_state;
	ndm_tcp_record(&sample);
}

static void probe_tcp_retransmit_skb(void *data, const struct sock *sk,
				     NDM_RETRANSMIT_PARAMS)
{
	union ndm_tcp_group group;
	unsigned long flags;
	u32 weight;

	check_trace_callback_type_tcp_retransmit_skb(probe_tcp_retransmit_skb);
	if (NDM_RETRANSMIT_ERROR)
		return;

	local_irq_save(flags);
	group = group_of(sock_net(sk), NDM_TCP_RETRANSMIT, ndm_retransmit_reason(sk));
	weight = count(group, group.reason, tcp_skb_pcount(skb));
	if (weight)
		sample_socket(group, weight, sk, skb);
	local_irq_restore(flags);
}

/* @sk is usually the listener. */
static void probe_tcp_retransmit_synack(void *data, const struct sock *sk,
					const struct request_sock *req)
{
	union ndm_tcp_group group;
	unsigned long flags;
	u32 weight;

	check_trace_callback_type_tcp_retransmit_synack(probe_tcp_retransmit_synack);
	local_irq_save(flags);
	group = group_of(sock_net(sk), NDM_TCP_SYNACK_RETRANSMIT, 0);
	weight = count(group, STREAM_SYNACK, 1);
	if (weight)
		sample_request(group, weight, req);
	local_irq_restore(flags);
}

/*
 * Either a full socket aborts its connection, and there is no @skb, or TCP
 * refuses the segment @skb. If that found no socket, its route names the
 * namespace, as it does for TCP itself.
 */
static void probe_tcp_send_reset(void *data, const struct sock *sk,
				 NDM_SEND_RESET_PARAMS)
{
	union ndm_tcp_group group;
	unsigned long flags;
	u32 weight;

	check_trace_callback_type_tcp_send_reset(probe_tcp_send_reset);
	local_irq_save(flags);
	group = group_of(sk ? sock_net(sk) : dev_net(READ_ONCE(skb_dst(skb)->dev)),
			 NDM_TCP_RESET_SENT, NDM_RESET_REASON);
	weight = count(group, skb ? STREAM_REFUSAL : STREAM_ABORT, 1);
	if (weight && skb)
		sample_refusal(group, weight, sk, skb);
	else if (weight)
		sample_socket(group, weight, sk, NULL);
	local_irq_restore(flags);
}

static void probe_tcp_receive_reset(void *data, struct sock *sk)
{
	union ndm_tcp_group group;
	unsigned long flags;
	u32 weight;

	check_trace_callback_type_tcp_receive_reset(probe_tcp_receive_reset);
	local_irq_save(flags);
	group = group_of(sock_net(sk), NDM_TCP_RESET_RECEIVED, 0);
	weight = count(group, STREAM_RESET_RECEIVED, 1);
	if (weight)
		sample_socket(group, weight, sk, NULL);
	local_irq_restore(flags);
}

struct ndm_probe ndm_tcp_probes[] = {
	NDM_PROBE(tcp_retransmit_skb),
	NDM_PROBE(tcp_retransmit_synack),
	NDM_PROBE(tcp_send_reset),
	NDM_PROBE(tcp_receive_reset),
	{}
};

static void restart_samplers(void *unused)
{
	memset(this_cpu_ptr(samplers), 0, sizeof(struct samplers));
}

static void probes_reset(void)
{
	on_each_cpu(restart_samplers, NULL, true);
}

static int probes_init(void)
{
	samplers = ndm_alloc_percpu(sizeof(struct samplers));
	return samplers ? 0 : -ENOMEM;
}

static void probes_exit(void)
{
	ndm_free_percpu(samplers, sizeof(struct samplers));
}

struct ndm_component ndm_tcp_probes_component = {
	.init = probes_init,
	.exit = probes_exit,
	.reset = probes_reset,
};
