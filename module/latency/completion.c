// SPDX-License-Identifier: GPL-2.0
/*
 * Newer kernels may hand a driver's free to the CPU that allocated the skb,
 * which gets to it whenever it next runs NET_RX. That time was not spent in the
 * device, so such a deferred free must not end tx_device.
 *
 * Only the name of the function that called consume_skb tells the two apart, and
 * looking a name up is too slow for a probe. So probes know callers by address.
 * A completion from a new caller waits in a queue until a work item has named
 * the caller, and is then recorded with the time that the probe took.
 */
#include <linux/kallsyms.h>
#include <linux/kfifo.h>
#include <linux/mutex.h>
#include <linux/workqueue.h>

#include "compat/clock.h"
#include "compat/irq_work.h"
#include "core/alloc.h"
#include "core/symbols.h"
#include "latency/completion.h"
#include "latency/histogram.h"
#include "latency/trace.h"

/* Each driver frees what it has sent in only a few places. */
#define MAX_CALLERS	64
/* The first poll of a driver may complete a whole ring of sampled packets. */
#define QUEUE_LENGTH	512

enum caller_kind {
	CALLER_DRIVER,
	CALLER_DEFERRED,
	CALLER_UNKNOWN,
};

struct tx_completion {
	struct ndm_tracker_entry entry;
	unsigned long location;
	u64 time_ns;
	unsigned int cpu;
};

/* The function that does deferred frees, and those into which it is inlined. */
static const char *const deferring_functions[] = {
	"skb_defer_free_flush",
	"__skb_defer_free_flush",
	"net_rx_action",
	"napi_threaded_poll*",
	"__napi_busy_loop",
};

/*
 * Each word is an address shifted left, with its kind in the lowest bit, so that
 * a probe reads both at once. The deferring functions are built in, so a kind
 * stays right when another module takes over an address.
 */
static unsigned long callers[MAX_CALLERS] __read_mostly;
static unsigned int callers_learnt;

/* Serializes the readers of the queue, and changes to callers[]. */
static DEFINE_MUTEX(naming_lock);
/* Guards the queue. */
static DEFINE_RAW_SPINLOCK(queue_lock);
static DECLARE_KFIFO_PTR(queue, struct tx_completion);
static struct tx_completion *queue_memory;
/* A probe may run under any lock, so it queues the work through an irq_work. */
static struct irq_work naming_irq_work;
static struct work_struct naming_work;

static enum caller_kind find_caller(unsigned long location)
{
	unsigned long caller;
	int i;

	for (i = 0; i < MAX_CALLERS; i++) {
		caller = READ_ONCE(callers[i]);
		if (!caller)
			break;
		if ((caller & ~1UL) == location << 1)
			return caller & 1;
	}
	return CALLER_UNKNOWN;
}

static enum caller_kind learn_caller(unsigned long location)
{
	enum caller_kind kind = CALLER_DRIVER;
	char name[KSYM_SYMBOL_LEN];
	int i;

	sprint_symbol_no_offset(name, location);
	for (i = 0; i < ARRAY_SIZE(deferring_functions); i++)
		if (ndm_function_is(name, deferring_functions[i]))
			kind = CALLER_DEFERRED;

	/* Each reload of a driver brings new addresses, which replace the oldest. */
	WRITE_ONCE(callers[callers_learnt++ % MAX_CALLERS], location << 1 | kind);
	return kind;
}

static void record(const struct ndm_tracker_entry *entry, enum caller_kind kind,
		   enum ndm_event_type how, u64 time_ns, unsigned int cpu)
{
	if (kind != CALLER_DRIVER) {
		ndm_tracker_count_lost(entry, &ndm_lost_deferred_free);
		return;
	}
	ndm_record_latency(NDM_TX_DEVICE, entry->iface, entry->xmit_ns, time_ns,
			   entry->weight);
	ndm_trace_transmit(entry, how, time_ns, cpu);
}

/* Return false if the queue is full. */
static noinline bool enqueue(const struct ndm_tracker_entry *entry,
			     unsigned long location, u64 now_ns)
{
	const struct tx_completion completion = {
		.entry = *entry,
		.location = location,
		.time_ns = now_ns,
		.cpu = smp_processor_id(),
	};
	bool queued;

	raw_spin_lock(&queue_lock);
	queued = kfifo_put(&queue, completion);
	raw_spin_unlock(&queue_lock);
	if (queued)
		irq_work_queue(&naming_irq_work);
	return queued;
}

static bool dequeue(struct tx_completion *completion)
{
	bool found;

	raw_spin_lock_irq(&queue_lock);
	found = kfifo_get(&queue, completion);
	raw_spin_unlock_irq(&queue_lock);
	return found;
}

/**
 * ndm_end_tx_device() - record tx_device, unless the free was deferred
 * @entry: the packet
 * @how: NDM_EV_CONSUME or NDM_EV_KFREE
 * @location: the caller of the free, or 0 if it cannot have been deferred
 *
 * If the caller is new and the queue is full, the sample is counted as lost.
 *
 * Context: interrupts off.
 */
void ndm_end_tx_device(const struct ndm_tracker_entry *entry,
		       enum ndm_event_type how, unsigned long location)
{
	enum caller_kind kind = location ? find_caller(location) : CALLER_DRIVER;
	u64 now_ns = ndm_clock_ns();

	if (unlikely(kind == CALLER_UNKNOWN) && enqueue(entry, location, now_ns))
		return;
	record(entry, kind, how, now_ns, smp_processor_id());
}

static void record_queued(void)
{
	struct tx_completion completion;
	enum caller_kind kind;
	int i;

	mutex_lock(&naming_lock);
	/* Whatever is queued meanwhile schedules the work again. */
	for (i = 0; i < QUEUE_LENGTH && dequeue(&completion); i++) {
		kind = find_caller(completion.location);
		if (kind == CALLER_UNKNOWN)
			kind = learn_caller(completion.location);
		local_irq_disable();
		record(&completion.entry, kind, NDM_EV_CONSUME, completion.time_ns,
		       completion.cpu);
		local_irq_enable();
	}
	mutex_unlock(&naming_lock);
}

static void run_naming_work(struct work_struct *work)
{
	record_queued();
}

static void schedule_naming_work(struct irq_work *work)
{
	queue_work(system_highpri_wq, &naming_work);
}

/* Wait until the queue is empty. The probes must have been detached. */
void ndm_completions_flush(void)
{
	irq_work_sync(&naming_irq_work);
	flush_work(&naming_work);
}

static int completion_init(void)
{
	size_t size = QUEUE_LENGTH * sizeof(*queue_memory);

	ndm_init_hard_irq_work(&naming_irq_work, schedule_naming_work);
	INIT_WORK(&naming_work, run_naming_work);
	queue_memory = ndm_alloc(size);
	return queue_memory ? kfifo_init(&queue, queue_memory, size) : -ENOMEM;
}

static void completion_exit(void)
{
	ndm_free(queue_memory, QUEUE_LENGTH * sizeof(*queue_memory));
}

struct ndm_component ndm_completion_component = {
	.init = completion_init,
	.exit = completion_exit,
	.collect = record_queued,
};
