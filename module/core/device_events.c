// SPDX-License-Identifier: GPL-2.0
/*
 * Pods that come and go make events without end, and so does a link that flaps.
 * Neither may push out the one time that another link went down. So routine
 * events give way first, and then those of the device that has the most.
 */
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/spinlock.h>

#include "core/alloc.h"
#include "core/counter.h"
#include "core/device_events.h"
#include "core/history.h"
#include "core/text.h"

#define MAX_EVENTS	512
/* This many routine events are kept, as they may say why a pod has just died. */
#define SPARED_ROUTINE	(MAX_EVENTS / 4)
#define SETUP_NS	(10ULL * NSEC_PER_SEC)

/**
 * struct event - has its own copy of the names, which the registry may forget
 * @boot_ns: when it happened
 * @name: the device's name at that time
 * @iface: the registry's id of the device
 * @namespace: that of its namespace
 * @netns: the namespace's inode number
 * @ifindex: the device's
 * @mtu: the device's, after the event
 * @old_mtu: what it was, if that is the event
 * @later: how many more events the device has had
 * @type: an enum ndm_device_event
 * @routine: the device was being set up, or is virtual and has been removed since
 */
struct event {
	u64 boot_ns;
	char name[IFNAMSIZ];
	u32 iface;
	u32 namespace;
	u32 netns;
	int ifindex;
	u32 mtu;
	u32 old_mtu;
	u32 later;
	u8 type;
	bool routine;
};

#define EVENTS_SIZE	(MAX_EVENTS * sizeof(struct event))

static const char *const event_names[NDM_DEVICE_EVENTS] = {
	[NDM_DEVICE_ADDED] = "added",
	[NDM_DEVICE_REMOVED] = "removed",
	[NDM_DEVICE_UP] = "up",
	[NDM_DEVICE_DOWN] = "down",
	[NDM_DEVICE_CARRIER_ON] = "carrier_on",
	[NDM_DEVICE_CARRIER_OFF] = "carrier_off",
	[NDM_DEVICE_MTU] = "mtu",
};

static struct ndm_counter all_events;
static struct ndm_counter lost_events = NDM_LOST("device_events", &all_events);
static struct ndm_counter aged_events = NDM_AGED("device_events");

/*
 * This lock guards the events, which are oldest first. It is taken under RTNL,
 * and is a spinlock so that no reader can be preempted with it.
 */
static DEFINE_SPINLOCK(events_lock);
static struct event *events;
static unsigned int events_used;

static struct event *least_missed(void)
{
	struct event *event, *oldest_routine = NULL, *most_followed = events;
	unsigned int routine = 0;

	for (event = events; event < events + events_used; event++) {
		if (event->routine && !routine++)
			oldest_routine = event;
		if (event->later > most_followed->later)
			most_followed = event;
	}
	return routine > SPARED_ROUTINE ? oldest_routine : most_followed;
}

static void give_one_up(void)
{
	struct event *event = least_missed();

	ndm_count(event->routine ? &aged_events : &lost_events, 1);
	events_used--;
	memmove(event, event + 1, (events + events_used - event) * sizeof(*event));
}

/* Bring the device's earlier events up to date, and learn from them what @new is. */
static void follow_earlier(struct event *new, bool is_virtual)
{
	bool ends = is_virtual && new->type == NDM_DEVICE_REMOVED;
	struct event *event;

	new->routine = ends || (is_virtual && new->type == NDM_DEVICE_ADDED);
	for (event = events; event < events + events_used; event++) {
		if (event->iface != new->iface)
			continue;
		event->later++;
		event->routine |= ends;
		if (event->type == NDM_DEVICE_ADDED && new->boot_ns < event->boot_ns + SETUP_NS)
			new->routine |= is_virtual;
	}
}

/* Context: the netdevice notifier. @old_mtu is 0 unless the MTU has changed. */
void ndm_note_device_event(enum ndm_device_event type, const struct ndm_iface *iface,
			   u32 mtu, u32 old_mtu)
{
	struct event new = {
		.iface = iface->id,
		.namespace = iface->namespace,
		.netns = iface->netns,
		.ifindex = iface->ifindex,
		.mtu = mtu,
		.old_mtu = old_mtu,
		.type = type,
	};

	if (!events)
		return;
	strscpy(new.name, iface->name, sizeof(new.name));

	spin_lock(&events_lock);
	new.boot_ns = ktime_get_boottime_ns();
	follow_earlier(&new, !iface->transmit);
	if (events_used == MAX_EVENTS)
		give_one_up();
	events[events_used++] = new;
	ndm_count(&all_events, 1);
	spin_unlock(&events_lock);
}

static void cells_event(struct ndm_text *text, const struct event *event)
{
	bool gone = ndm_iface_is_gone(event->iface);

	ndm_cell_u64(text, event->boot_ns);
	ndm_cell(text, "%s", event_names[event->type]);
	ndm_cell_u64(text, event->netns);
	ndm_cell_u64_if(text, !gone, event->ifindex);
	ndm_cell_name(text, event->name);
	ndm_cell_u64(text, event->iface);
	ndm_cell(text, "%s", gone ? ndm_what_went_with(event->namespace) : "-");
	ndm_cell_u64(text, event->mtu);
	ndm_cell_u64_if(text, event->type == NDM_DEVICE_MTU, event->old_mtu);
	ndm_cell_u64(text, event->namespace);
}

void ndm_show_device_events(struct ndm_text *text)
{
	unsigned int count, i;
	struct event *copy;

	ndm_text_header(text, "TIME_NS EVENT " NDM_IFACE_COLUMNS " MTU OLD_MTU NETNS_ID");
	if (!events)
		return;
	copy = kvmalloc(EVENTS_SIZE, GFP_KERNEL | __GFP_NOWARN);
	if (!copy) {
		text->error = -ENOMEM;
		return;
	}

	spin_lock(&events_lock);
	count = events_used;
	memcpy(copy, events, count * sizeof(*copy));
	spin_unlock(&events_lock);

	for (i = 0; i < count; i++)
		cells_event(text, &copy[i]);
	kvfree(copy);
}

static void events_reset(void)
{
	spin_lock(&events_lock);
	events_used = 0;
	spin_unlock(&events_lock);
}

static int events_init(void)
{
	events_used = 0;
	events = ndm_history_kib ? ndm_alloc(EVENTS_SIZE) : NULL;
	return events || !ndm_history_kib ? 0 : -ENOMEM;
}

static void events_exit(void)
{
	ndm_free(events, EVENTS_SIZE);
}

struct ndm_component ndm_device_events_component = {
	.counters = NDM_COUNTERS(&all_events, &lost_events, &aged_events),
	.init = events_init,
	.exit = events_exit,
	.reset = events_reset,
};
