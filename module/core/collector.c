// SPDX-License-Identifier: GPL-2.0
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/random.h>
#include <linux/rwsem.h>
#include <linux/ktime.h>
#include <linux/workqueue.h>

#include "compat/hrtimer.h"
#include "compat/irq_work.h"
#include "compat/isolation.h"
#include "core/collector.h"
#include "core/counter.h"
#include "core/cpu_log.h"
#include "core/glance.h"
#include "core/history.h"
#include "core/registry.h"
#include "core/symbols.h"
#include "core/text.h"

/* The timer runs this often in the shortest step of the history. */
#define RUNS_PER_TICK	2
/* The collector rests this long between kicks, so no sender can keep it busy. */
#define REST_US		2000

/*
 * A reader holds this for writing, from before it takes collector_lock. Whoever
 * holds it for reading thus knows that no reader has that lock.
 */
static DECLARE_RWSEM(reader_lock);
static DEFINE_MUTEX(collector_lock);
static LIST_HEAD(components);
static u64 epoch;
static u64 epoch_start_ns;
/* Picks the CPUs that the collection under way must not interrupt, or is NULL. */
static bool (*spared)(int cpu);

static struct workqueue_struct *queue;
/*
 * A run must come just as a step ends, and at once after a suspend. The timer
 * wheel can be half a second late, and does not count the time suspended.
 */
static struct hrtimer collect_timer;
/*
 * Nothing is collected, and the timer is not started, unless this is set. Before
 * and after, histories come and go without the lock, while a component's own work
 * may still take it. The collector's lock guards this.
 */
static bool running;
/* A probe may run under any lock, so it cannot queue work by itself. */
static struct irq_work kick_work;
static bool kicked;

/* Return false if rows were left on a spared CPU. */
static bool drain(struct ndm_component *component)
{
	if (component->cpu_table)
		return ndm_cpu_table_drain_except(component->cpu_table, spared);
	return !component->cpu_log || ndm_cpu_log_drain_except(component->cpu_log, spared);
}

/* @is_spared picks the CPUs that must not be interrupted, or is NULL. */
static void collect(bool (*is_spared)(int cpu))
{
	struct ndm_moment began = ndm_now();
	struct ndm_component *component;
	bool complete = true;

	if (!running)
		return;
	spared = is_spared;
	list_for_each_entry(component, &components, link) {
		if (component->collect)
			component->collect();
		if (drain(component))
			continue;
		ndm_glance_at(component, is_spared);
		complete = false;
	}
	if (!complete)
		ndm_registry_keep_undrained();
	ndm_glance_end();
	ndm_history_collected(began);
}

/* Tell a component's collect function whether it must leave @cpu alone. */
bool ndm_collector_spares(int cpu)
{
	return spared && spared(cpu);
}

/* Take the lock, with the merged tables brought up to date. */
void ndm_collector_lock(void)
{
	u64 start_ns;

	mutex_lock(&collector_lock);
	start_ns = ktime_get_ns();
	collect(NULL);
	ndm_symbols_catch_up(start_ns);
}

void ndm_collector_unlock(void)
{
	mutex_unlock(&collector_lock);
}

/**
 * ndm_collector_read() - write a file for the current task
 * @show: writes it, under the collector's lock and just after a collection
 * @text: gets the finished file. The caller frees it, even after a failure.
 *
 * Readers take turns until their text is finished. So however many there are,
 * only one draft exists that no cgroup is charged for.
 *
 * Return: 0 or an error.
 */
int ndm_collector_read(void (*show)(struct ndm_text *text), struct ndm_text *text)
{
	int err;

	if (down_write_killable(&reader_lock))
		return -EINTR;
	ndm_collector_lock();
	show(text);
	ndm_collector_unlock();
	err = ndm_text_finish(text);
	up_write(&reader_lock);
	return err;
}

/*
 * The timer leaves isolated CPUs alone. Their counts wait in their own tables,
 * which every other kind of collection drains.
 */
static void run_collector(struct work_struct *work)
{
	u64 next_ns;

	mutex_lock(&collector_lock);
	next_ns = ndm_history_next_edge(ktime_get_boottime_ns(), RUNS_PER_TICK);
	collect(ndm_cpu_is_isolated);
	if (running)
		hrtimer_start(&collect_timer, ns_to_ktime(next_ns), HRTIMER_MODE_ABS);
	mutex_unlock(&collector_lock);
}

/* Only this work starts the timer, which so stays off the isolated CPUs. */
static DECLARE_WORK(collect_work, run_collector);

static enum hrtimer_restart queue_collector(struct hrtimer *timer)
{
	queue_work(queue, &collect_work);
	return HRTIMER_NORESTART;
}

/*
 * Drain the crowded tables, if a probe has asked for that. A sender decides how
 * often it does, so the other CPUs are not interrupted. This needs the lock, and
 * whoever holds that for long should call it meanwhile.
 */
void ndm_collector_drain_crowded(void)
{
	struct ndm_component *component;

	if (!READ_ONCE(kicked))
		return;
	WRITE_ONCE(kicked, false);
	list_for_each_entry(component, &components, link) {
		if (component->cpu_table)
			ndm_cpu_table_drain_crowded(component->cpu_table);
		else if (component->cpu_log)
			ndm_cpu_log_drain_crowded(component->cpu_log);
	}
}

static void make_room(struct work_struct *work)
{
	/* The queue runs one work at a time. */
	static ktime_t ended;
	s64 rest_us = REST_US - ktime_us_delta(ktime_get(), ended);

	if (rest_us > 0)
		usleep_range(rest_us, rest_us + REST_US);
	mutex_lock(&collector_lock);
	ndm_collector_drain_crowded();
	mutex_unlock(&collector_lock);
	ended = ktime_get();
}

static DECLARE_WORK(room_work, make_room);

static void queue_make_room(struct irq_work *work)
{
	queue_work(queue, &room_work);
}

/*
 * Have the crowded tables drained soon. Probes call this with interrupts off.
 */
static void kick(void)
{
	if (READ_ONCE(kicked))
		return;
	WRITE_ONCE(kicked, true);
	irq_work_queue(&kick_work);
}

static void collect_after_load(struct work_struct *work)
{
	ndm_collector_lock();
	ndm_collector_unlock();
}

static DECLARE_WORK(load_work, collect_after_load);

static void collect_for_module(const struct module *module, bool going)
{
	ndm_collector_lock();
	ndm_symbols_module_changed(module, going);
	ndm_collector_unlock();
}

/*
 * A reader may be slow, or starved of CPU time, and a load must not wait for it.
 * All that this can cost is the names of functions in the module's init code.
 */
static void module_loaded(const struct module *module)
{
	if (down_read_trylock(&reader_lock)) {
		collect_for_module(module, false);
		up_read(&reader_lock);
	} else if (ndm_symbols_miss_load(module)) {
		/* Without memory for a note, waiting is better than a wrong name. */
		collect_for_module(module, false);
	} else {
		queue_work(queue, &load_work);
	}
}

/*
 * The per-CPU tables hold bare addresses, which must be named while that is
 * still possible. A module's init code is freed just after MODULE_STATE_LIVE,
 * and the rest just after MODULE_STATE_GOING.
 */
static int module_changed(struct notifier_block *block, unsigned long state,
			  void *module)
{
	if (state == MODULE_STATE_LIVE)
		module_loaded(module);
	else if (state == MODULE_STATE_GOING)
		collect_for_module(module, true);
	return NOTIFY_DONE;
}

static struct notifier_block module_notifier = {
	.notifier_call = module_changed,
};

static void start_epoch(void)
{
	epoch = get_random_u64();
	epoch_start_ns = ktime_get_ns();
}

void ndm_collector_reset(void)
{
	struct ndm_component *component;

	ndm_collector_lock();
	list_for_each_entry(component, &components, link) {
		ndm_counters_reset(component->counters);
		if (component->cpu_table)
			ndm_cpu_table_clear(component->cpu_table);
		else if (component->cpu_log)
			ndm_cpu_log_clear(component->cpu_log);
		if (component->reset)
			component->reset();
	}
	start_epoch();
	ndm_collector_unlock();
	/* The steps may now end at other times than the timer was set for. */
	queue_work(queue, &collect_work);
}

/* Return the time since the load or the last reset. This needs the lock. */
u64 ndm_collector_epoch_seconds(void)
{
	return div_u64(ktime_get_ns() - epoch_start_ns, NSEC_PER_SEC);
}

/* Add every component's lines to the status file. This needs the lock. */
void ndm_collector_status(struct ndm_text *text)
{
	struct ndm_component *component;

	ndm_text_add(text, "epoch: %016llx\nsince_ns: %llu\n", epoch,
		     epoch_start_ns);
	list_for_each_entry(component, &components, link)
		if (component->status)
			component->status(text);
	list_for_each_entry(component, &components, link)
		ndm_counters_status(component->counters, text);
}

/**
 * ndm_collector_add() - set components up, and collect them from now on
 * @list: the components, then NULL. Each may use those that came before it.
 *
 * Return: 0 or an error. Either way, ndm_collector_remove_all() cleans up.
 */
int ndm_collector_add(struct ndm_component *const *list)
{
	int err;

	for (; *list; list++) {
		err = ndm_component_init(*list, kick);
		if (err)
			return err;
		mutex_lock(&collector_lock);
		list_add_tail(&(*list)->link, &components);
		mutex_unlock(&collector_lock);
	}
	return 0;
}

/* A component exits without the lock, as it may wait for work that takes it. */
void ndm_collector_remove_all(void)
{
	struct ndm_component *component, *before;

	list_for_each_entry_safe_reverse(component, before, &components, link) {
		mutex_lock(&collector_lock);
		list_del(&component->link);
		mutex_unlock(&collector_lock);
		ndm_component_exit(component);
	}
}

static void set_running(bool value)
{
	mutex_lock(&collector_lock);
	running = value;
	mutex_unlock(&collector_lock);
}

/* Start collecting in the background. No probe may run before this. */
int ndm_collector_start(void)
{
	int err;

	start_epoch();
	ndm_init_hard_irq_work(&kick_work, queue_make_room);
	hrtimer_setup(&collect_timer, queue_collector, CLOCK_BOOTTIME, HRTIMER_MODE_ABS);

	queue = alloc_workqueue("netdropmon", WQ_UNBOUND | WQ_HIGHPRI, 1);
	if (!queue)
		return -ENOMEM;
	err = register_module_notifier(&module_notifier);
	if (err) {
		destroy_workqueue(queue);
		return err;
	}
	set_running(true);
	queue_work(queue, &collect_work);
	return 0;
}

/* No probe may be running any more when this is called. */
void ndm_collector_stop(void)
{
	unregister_module_notifier(&module_notifier);
	irq_work_sync(&kick_work);
	cancel_work_sync(&room_work);
	cancel_work_sync(&load_work);

	set_running(false);
	hrtimer_cancel(&collect_timer);
	cancel_work_sync(&collect_work);
	destroy_workqueue(queue);
}
