// SPDX-License-Identifier: GPL-2.0
/*
 * The probes on XDP and devlink. They follow only what the kernel's own trace
 * events follow. One packet can fire several tracepoints, so each probe leaves
 * out what another one counts.
 */
#include <net/devlink.h>
#include <trace/events/devlink.h>

#include "bypass/count.h"
#include "bypass/probes.h"
#include "compat/xdp.h"
#include "core/registry.h"

/**
 * struct batch - the exceptions of a device map's program in the batch under way
 * @dev: the device that the batch is for; never followed
 * @round: ndm_receive_round() at the time
 * @exceptions: how many
 */
struct batch {
	const void *dev;
	unsigned int round;
	int exceptions;
};

static DEFINE_PER_CPU(struct batch, batches);

/* Describe @count packets of @dev, which may be NULL. Interrupts must be off. */
static void describe(struct ndm_bypass_event *event, enum ndm_bypass_kind kind,
		     const struct net_device *dev, u32 count)
{
	memset(event, 0, sizeof(*event));
	event->key.iface = ndm_iface_id(ndm_iface_at(dev));
	event->key.kind = kind;
	event->count = count;
	event->last = jiffies;
}

static void add_program(struct ndm_bypass_event *event, const struct bpf_prog *prog)
{
	event->key.prog = prog->aux->id;
	memcpy(event->prog_name, prog->aux->name, sizeof(event->prog_name));
}

static bool is_of_devmap(const struct bpf_prog *prog)
{
	return prog->expected_attach_type == BPF_XDP_DEVMAP;
}

static void count_verdict(struct ndm_bypass_event *event,
			  const struct net_device *dev, const struct bpf_prog *prog)
{
	/* That is the device's generic program, which always runs on an skb. */
	if (rcu_access_pointer(dev->xdp_prog) == prog) {
		event->key.freed_at = NDM_SURELY_FREED;
		ndm_bypass_count(event);
		return;
	}
	/* A device map's program is told the target, which its skb does not have. */
	ndm_bypass_hold(event, is_of_devmap(prog) ? NULL : dev);
}

/* Return this CPU's batch, emptied unless it is the one for @dev. */
static struct batch *batch_for(const struct net_device *dev)
{
	struct batch *batch = this_cpu_ptr(&batches);

	if (batch->dev != dev || batch->round != ndm_receive_round())
		*batch = (struct batch){ .dev = dev, .round = ndm_receive_round() };
	return batch;
}

static enum ndm_bypass_kind kind_of_exception(const struct bpf_prog *prog, u32 act)
{
	if (act > XDP_REDIRECT || (act >= XDP_TX && is_of_devmap(prog)))
		return NDM_XDP_INVALID_ACTION;
	if (act == XDP_TX)
		return NDM_XDP_TX_FAILED;
	return act == XDP_REDIRECT ? NDM_XDP_REDIRECT_FAILED : NDM_XDP_ABORTED;
}

static void probe_xdp_exception(void *data, const struct net_device *dev,
				const struct bpf_prog *prog, u32 act)
{
	struct ndm_bypass_event event;
	unsigned long flags;

	check_trace_callback_type_xdp_exception(probe_xdp_exception);
	local_irq_save(flags);
	describe(&event, kind_of_exception(prog, act), dev, 1);
	add_program(&event, prog);
	if (NDM_DEVMAP_PROGRAM_IN_BATCH && is_of_devmap(prog))
		batch_for(dev)->exceptions++;
	if (!ndm_bypass_take_echo(&event))
		count_verdict(&event, dev, prog);
	local_irq_restore(flags);
}

static void add_map_target(struct ndm_bypass_key *key, enum bpf_map_type type,
			   const void *entry)
{
	if (type == BPF_MAP_TYPE_CPUMAP) {
		key->target = NDM_TARGET_CPU;
	} else if (type == BPF_MAP_TYPE_XSKMAP) {
		key->target = NDM_TARGET_SOCKET;
	} else if (type == BPF_MAP_TYPE_DEVMAP || type == BPF_MAP_TYPE_DEVMAP_HASH) {
		const struct _bpf_dtab_netdev *device = entry;

		key->target = NDM_TARGET_DEV;
		/* A broadcast has no entry. */
		key->to_ifindex = device ? device->dev->ifindex : 0;
	}
}

static void probe_xdp_redirect_err(void *data, const struct net_device *dev,
				   const struct bpf_prog *prog, const void *entry,
				   int err, NDM_REDIRECT_MAP_PARAMS, u32 index)
{
	struct ndm_bypass_event event;
	unsigned long flags;

	check_trace_callback_type_xdp_redirect_err(probe_xdp_redirect_err);
	local_irq_save(flags);
	describe(&event, NDM_XDP_REDIRECT_FAILED, dev, 1);
	add_program(&event, prog);
	event.key.error = -err;
	if (NDM_REDIRECT_IS_DIRECT) {
		event.key.target = NDM_TARGET_DEV;
		event.key.to_ifindex = index;
	} else {
		add_map_target(&event.key, NDM_REDIRECT_MAP_TYPE, entry);
	}
	count_verdict(&event, dev, prog);
	local_irq_restore(flags);
}

/* The remaining XDP tracepoints fire for each batch of frames, good or not. */
static void probe_xdp_bulk_tx(void *data, const struct net_device *dev, int sent,
			      int drops, int err)
{
	struct ndm_bypass_event event;
	unsigned long flags;

	check_trace_callback_type_xdp_bulk_tx(probe_xdp_bulk_tx);
	if (likely(drops <= 0))
		return;
	local_irq_save(flags);
	describe(&event, NDM_XDP_TX_FAILED, dev, drops);
	event.key.error = -err;
	ndm_bypass_count(&event);
	local_irq_restore(flags);
}

#ifdef CONFIG_BPF_SYSCALL
static void probe_xdp_devmap_xmit(void *data, const struct net_device *from,
				  const struct net_device *to, int sent, int drops,
				  int err)
{
	struct ndm_bypass_event event;
	unsigned long flags;
	struct batch *batch;

	check_trace_callback_type_xdp_devmap_xmit(probe_xdp_devmap_xmit);
	if (likely(drops <= 0))
		return;
	local_irq_save(flags);
	batch = batch_for(to);
	if (drops > batch->exceptions) {
		describe(&event, NDM_XDP_XMIT_FAILED, from, drops - batch->exceptions);
		event.key.error = -err;
		event.key.target = NDM_TARGET_DEV;
		event.key.to_ifindex = to->ifindex;
		ndm_bypass_count(&event);
	}
	batch->exceptions = 0;
	local_irq_restore(flags);
}

static void count_cpumap_drops(enum ndm_bypass_kind kind, unsigned int drops)
{
	struct ndm_bypass_event event;
	unsigned long flags;

	local_irq_save(flags);
	describe(&event, kind, NULL, drops);
	event.key.target = NDM_TARGET_CPU;
	ndm_bypass_count(&event);
	local_irq_restore(flags);
}

static void probe_xdp_cpumap_enqueue(void *data, int map_id, unsigned int processed,
				     unsigned int drops, int to_cpu)
{
	check_trace_callback_type_xdp_cpumap_enqueue(probe_xdp_cpumap_enqueue);
	/* Only generic XDP drops what it has not processed, and its redirect fails. */
	if (unlikely(drops) && processed)
		count_cpumap_drops(NDM_XDP_CPUMAP_FULL, drops);
}

/* The drops in @stats mix the program's XDP_DROP with what other probes count. */
static void probe_xdp_cpumap_kthread(void *data, int map_id, unsigned int processed,
				     unsigned int drops, int sched,
				     struct xdp_cpumap_stats *stats)
{
	check_trace_callback_type_xdp_cpumap_kthread(probe_xdp_cpumap_kthread);
	if (unlikely(drops))
		count_cpumap_drops(NDM_XDP_CPUMAP_NOMEM, drops);
}
#endif

#if IS_ENABLED(CONFIG_NET_DEVLINK)
static void probe_devlink_trap_report(void *data, const struct devlink *devlink,
				      struct sk_buff *skb,
				      const struct devlink_trap_metadata *trap)
{
	bool dropped = trap->trap_type == DEVLINK_TRAP_TYPE_DROP;
	struct ndm_bypass_event event;
	unsigned long flags;

	check_trace_callback_type_devlink_trap_report(probe_devlink_trap_report);
	if (!dropped && trap->trap_type != DEVLINK_TRAP_TYPE_EXCEPTION)
		return;
	local_irq_save(flags);
	describe(&event, dropped ? NDM_TRAP_DROP : NDM_TRAP_EXCEPTION,
		 trap->input_dev, 1);
	event.key.trap = trap->trap_name;
	if (dropped)
		ndm_bypass_hold(&event, skb);
	else
		ndm_bypass_count(&event);
	local_irq_restore(flags);
}
#endif

struct ndm_probe ndm_bypass_probes[] = {
	NDM_PROBE(xdp_exception),
	NDM_PROBE(xdp_redirect_err),
	NDM_PROBE(xdp_bulk_tx),
#ifdef CONFIG_BPF_SYSCALL
	NDM_PROBE(xdp_devmap_xmit),
	NDM_PROBE(xdp_cpumap_enqueue),
	NDM_PROBE(xdp_cpumap_kthread),
#else
	NDM_NO_PROBE(xdp_devmap_xmit),
	NDM_NO_PROBE(xdp_cpumap_enqueue),
	NDM_NO_PROBE(xdp_cpumap_kthread),
#endif
#if IS_ENABLED(CONFIG_NET_DEVLINK)
	NDM_PROBE(devlink_trap_report),
#else
	NDM_NO_PROBE(devlink_trap_report),
#endif
	{}
};
