// SPDX-License-Identifier: GPL-2.0
/*
 * Counting on a CPU, so that no packet counts twice.
 *
 * Where XDP ran on an skb, kfree_skb follows its tracepoint, and the drops source
 * counts the packet. The tracepoint does not say whether it did: one veth runs
 * its program on skbs and on bare frames alike. So each CPU holds its latest such
 * event back, until it sees the next free or the next event, or the collector
 * finds that none can come. A count thus never has to be taken back.
 *
 * The kernel has bottom halves off from the tracepoint to the free, so both are
 * on one CPU, and no other packet comes between them.
 */
#include <linux/cpu.h>
#include <linux/sched.h>
#include <linux/smp.h>

#include "bypass/count.h"
#include "bypass/history.h"
#include "bypass/hooks.h"
#include "bypass/reasons.h"
#include "bypass/rows.h"
#include "compat/skb_events.h"
#include "core/collector.h"
#include "core/cpu_table.h"
#include "core/registry.h"

#define CPU_SLOTS	64
/* A free follows in well under a microsecond, unless the CPU is taken away. */
#define MAX_HOLD	(HZ / 2)

/**
 * struct held - the event that a CPU holds while ndm_bypass_holding is set
 * @event: the event
 * @subject: what the freed skb must be, or have as its device; NULL for any
 * @task: what was running. Neither pointer is ever followed.
 * @round: ndm_receive_round() at the time
 *
 * Only its own CPU touches it, with interrupts off, unless that is offline.
 */
struct held {
	struct ndm_bypass_event event;
	const void *subject;
	const void *task;
	unsigned int round;
};

DEFINE_PER_CPU(bool, ndm_bypass_holding);
static DEFINE_PER_CPU(struct held, held_events);

static struct ndm_cpu_table cpu_table __read_mostly =
	NDM_CPU_TABLE(struct ndm_bypass_event, CPU_SLOTS, ndm_bypass_merge, NULL);

/* A full table keeps what decides the reason and the class, while it can. */
static struct ndm_bypass_event *folded_row(const struct ndm_bypass_key *full)
{
	struct ndm_bypass_event *row;
	struct ndm_bypass_key key;

	memset(&key, 0, sizeof(key));
	key.iface = NDM_IFACE_MANY;
	key.kind = full->kind;
	key.freed_at = full->freed_at;
	if (ndm_is_trap(full->kind))
		key.trap = full->trap;
	row = ndm_cpu_table_get(&cpu_table, &key, NDM_PRIORITY_RESERVE);
	if (row)
		return row;

	memset(&key, 0, sizeof(key));
	key.iface = NDM_IFACE_MANY;
	return ndm_cpu_table_last_resort(&cpu_table, &key);
}

/* Count an event of which it is already known whether kfree_skb follows. */
void ndm_bypass_count(const struct ndm_bypass_event *event)
{
	struct ndm_bypass_event *row;

	row = ndm_cpu_table_get(&cpu_table, &event->key, NDM_PRIORITY_NORMAL);
	if (likely(row))
		memcpy(row->prog_name, event->prog_name, sizeof(row->prog_name));
	else
		row = folded_row(&event->key);
	if (!row->count || time_after(event->last, row->last))
		row->last = event->last;
	row->count += event->count;
}

/* Count what @cpu holds, if anything, in this CPU's table. */
static void release(int cpu)
{
	if (!per_cpu(ndm_bypass_holding, cpu))
		return;
	ndm_bypass_count(&per_cpu(held_events, cpu).event);
	WRITE_ONCE(per_cpu(ndm_bypass_holding, cpu), false);
}

/**
 * ndm_bypass_hold() - count an event once it is known whether kfree_skb follows
 * @event: the event
 * @subject: for a trap, its skb. Otherwise the device that the skb would have,
 *	or NULL if the probe does not know that.
 */
void ndm_bypass_hold(const struct ndm_bypass_event *event, const void *subject)
{
	struct held *held = this_cpu_ptr(&held_events);

	release(smp_processor_id());
	held->event = *event;
	held->subject = subject;
	held->task = current;
	held->round = ndm_receive_round();
	__this_cpu_write(ndm_bypass_holding, true);
}

static bool is_stale(const struct held *held)
{
	return held->round != ndm_receive_round() ||
	       time_after(jiffies, held->event.last + MAX_HOLD);
}

/*
 * Many drivers raise an exception for a redirect whose failure the kernel has
 * just reported. Return whether @event is such an echo, and must not be counted.
 */
bool ndm_bypass_take_echo(const struct ndm_bypass_event *event)
{
	const struct ndm_bypass_key *first = &this_cpu_ptr(&held_events)->event.key;

	if (!__this_cpu_read(ndm_bypass_holding) || !first->error ||
	    first->kind != event->key.kind || first->iface != event->key.iface ||
	    first->prog != event->key.prog)
		return false;
	release(smp_processor_id());
	return true;
}

static bool may_be_the_packet(const struct held *held, const struct sk_buff *skb,
			      u32 reason)
{
	if (is_stale(held))
		return false;
	if (ndm_is_trap(held->event.key.kind))
		return held->subject == skb;
	return (reason == NDM_REASON_VAGUE || reason == NDM_REASON_XDP) &&
	       (!held->subject || held->subject == skb->dev);
}

/* On PREEMPT_RT another task can run while bottom halves are off. */
static bool interrupts_holder(const struct held *held)
{
	return hardirq_count() ||
	       (IS_ENABLED(CONFIG_PREEMPT_RT) && held->task != current);
}

/**
 * ndm_bypass_freed() - settle the held event by the drop that came next
 * @skb: the dropped packet
 * @location: the caller of kfree_skb
 * @reason: the kernel's reason
 *
 * Context: any but NMI.
 */
void ndm_bypass_freed(const struct sk_buff *skb, unsigned long location, u32 reason)
{
	unsigned long flags;
	struct held *held;

	local_irq_save(flags);
	held = this_cpu_ptr(&held_events);
	if (!interrupts_holder(held)) {
		if (may_be_the_packet(held, skb, reason))
			held->event.key.freed_at = location;
		release(smp_processor_id());
	}
	local_irq_restore(flags);
}

/*
 * This interrupts the CPU. If it finds bottom halves off, it may have come just
 * before the free, and so leaves a fresh event to the next collection. @left then
 * gets that event's key.
 */
static void release_if_over(void *left)
{
	const struct held *held = this_cpu_ptr(&held_events);

	if ((!IS_ENABLED(CONFIG_PREEMPT_RT) && !softirq_count()) || is_stale(held))
		release(smp_processor_id());
	else if (__this_cpu_read(ndm_bypass_holding))
		*(struct ndm_bypass_key *)left = held->event.key;
}

struct renaming {
	const char *from;
	const char *to;
};

static void rename_trap(void *data)
{
	struct ndm_bypass_key *key = &this_cpu_ptr(&held_events)->event.key;
	const struct renaming *renaming = data;

	if (ndm_is_trap(key->kind) && key->trap == renaming->from)
		key->trap = renaming->to;
}

/*
 * This may be the last collection before a trap's driver is unloaded. So a trap that
 * stays held must have our own copy of its name.
 */
static void release_online(int cpu)
{
	struct ndm_bypass_key left = {};
	struct renaming renaming;

	smp_call_function_single(cpu, release_if_over, &left, true);
	if (!ndm_is_trap(left.kind))
		return;
	renaming.from = left.trap;
	renaming.to = ndm_bypass_reason_name(ndm_bypass_reason(&left));
	smp_call_function_single(cpu, rename_trap, &renaming, true);
}

static void release_offline(int cpu)
{
	local_irq_disable();
	release(cpu);
	local_irq_enable();
}

static void collect_held(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		if (!READ_ONCE(per_cpu(ndm_bypass_holding, cpu)) ||
		    ndm_collector_spares(cpu))
			continue;
		cpus_read_lock();
		if (cpu_online(cpu))
			release_online(cpu);
		else
			release_offline(cpu);
		cpus_read_unlock();
	}
}

struct ndm_component ndm_bypass_count_component = {
	.cpu_table = &cpu_table,
	.history = &ndm_bypass_history,
	.glance = ndm_bypass_glance,
	.collect = collect_held,
};
