// SPDX-License-Identifier: GPL-2.0
/*
 * Following a broadcast, such as an ARP request, from a device through the
 * veths, bridges, bonds, VLANs and macvlans of this host. The first walk stops
 * at obstacles. The second goes past them, to find what each one cuts off.
 */
#include <stdlib.h>

#include "match.h"
#include "why/topics/state.h"

#define MAX_DEPTH	64
/* For all the walks of a report. Past it, every device is taken for an exit. */
#define MAX_STEPS	100000

struct walk {
	const struct suspect *suspect;
	const struct row *origin;
	struct segment *segment;
	struct map seen, arrived;
	uint64_t *steps;
	bool past_obstacles;
};

/* @tag is its VLAN, or 0. */
struct frame {
	unsigned int tag, depth;
	const struct row *obstacle;
};

static void transmit(struct walk *walk, const struct row *link, struct frame frame);
static void receive(struct walk *walk, const struct row *link, struct frame frame);

/* These follow from a fault further on, if there is one. */
static bool is_consequence(const struct row *obstacle)
{
	return cell_is(obstacle, "KIND", "no-carrier") ||
	       cell_is(obstacle, "STATE", "disabled");
}

/* Returns the new obstacle, to be filled in, whether or not it is the first. */
static struct row *obstruct(const struct suspect *suspect, struct frame *frame,
			    const char *kind, const struct row *link)
{
	struct row *obstacle = made_row(OBSTACLE_COLUMNS, link);

	row_set(obstacle, "KIND", kind);
	row_set(obstacle, "BRIDGE", cell(master_of(suspect, link) ?: link, "DEV"));
	if (frame->tag)
		row_set_u64(obstacle, "VLAN", frame->tag);
	if (!frame->obstacle || is_consequence(frame->obstacle))
		frame->obstacle = obstacle;
	return obstacle;
}

/* "1,10-12" */
static bool lists_vlan(const char *list, unsigned int vlan)
{
	const char *range, *dash;

	while ((range = next_word(&list))) {
		dash = strchr(range, '-');
		if (vlan >= strtoul(range, NULL, 10) &&
		    vlan <= strtoul(dash ? dash + 1 : range, NULL, 10))
			return true;
	}
	return false;
}

static void check_port(const struct suspect *suspect, struct frame *frame,
		       const struct row *port, bool filtering)
{
	const char *state = cell(port, "STP");

	if (is_known(state) && !streq(state, "forwarding") &&
	    !cell_is(port, "STATE", "down"))
		row_set(obstruct(suspect, frame, "stp", port), "STATE", state);
	if (filtering && (!frame->tag || !lists_vlan(cell(port, "VLANS"), frame->tag)))
		obstruct(suspect, frame, frame->tag ? "vlan" : "no-pvid", port);
}

static void enter_bridge(const struct suspect *suspect, struct frame *frame,
			 const struct row *bridge, const struct row *in)
{
	bool filtering = cell_u64(bridge, "VLAN_FILTERING");

	if (filtering && !frame->tag)
		frame->tag = cell_u64(in, "PVID");
	check_port(suspect, frame, in, filtering);
}

static void leave_bridge(const struct suspect *suspect, struct frame *frame,
			 const struct row *bridge, const struct row *in,
			 const struct row *out)
{
	bool filtering = cell_u64(bridge, "VLAN_FILTERING");

	check_port(suspect, frame, out, filtering);
	if (cell_u64(in, "ISOLATED") && cell_u64(out, "ISOLATED"))
		row_set(obstruct(suspect, frame, "isolated", out), "OTHER",
			cell(in, "DEV"));
	if (filtering && lists_vlan(cell(out, "UNTAGGED"), frame->tag))
		frame->tag = 0;
}

static void check_state(const struct suspect *suspect, struct frame *frame,
			const struct row *link)
{
	if (matches("down|no-carrier", cell(link, "STATE")))
		obstruct(suspect, frame, cell(link, "STATE"), link);
}

const struct row *obstacle_between(const struct suspect *suspect,
				   const struct row *in, const struct row *out,
				   unsigned int tag)
{
	const struct row *bridge = master_of(suspect, out);
	struct frame frame = { tag };

	enter_bridge(suspect, &frame, bridge, in);
	leave_bridge(suspect, &frame, bridge, in, out);
	check_state(suspect, &frame, out);
	return frame.obstacle;
}

static void arrive(struct walk *walk, const struct arrival **list,
		   const struct row *link, struct frame frame)
{
	void **slot = map_slot(&walk->arrived, strf("%p %p", list, link));
	struct arrival *arrival;

	if (*slot || (link == walk->origin && list == &walk->segment->stations) ||
	    (frame.obstacle && !walk->past_obstacles))
		return;
	arrival = arena_alloc(&scratch, sizeof(*arrival));
	*arrival = (struct arrival){ link, frame.obstacle, *list };
	*slot = arrival;
	*list = arrival;
	walk->segment->reaches_any |= !frame.obstacle;
}

/* Whether the walk goes on through @link, which it passes once in each way. */
static bool pass(struct walk *walk, const struct row *link, const char *way,
		 struct frame *frame)
{
	void **seen;

	if (++*walk->steps > MAX_STEPS || ++frame->depth > MAX_DEPTH) {
		arrive(walk, &walk->segment->exits, link, (struct frame){});
		return false;
	}
	check_state(walk->suspect, frame, link);
	if (frame->obstacle && !walk->past_obstacles)
		return false;
	if (frame->obstacle &&
	    (!walk->segment->obstacle || is_consequence(walk->segment->obstacle)))
		walk->segment->obstacle = frame->obstacle;
	seen = map_slot(&walk->seen, strf("%p %s %u", link, way, frame->tag));
	if (*seen)
		return false;
	*seen = walk;
	return true;
}

/* @in is a port, or the bridge itself if this host sends through it. */
static void flood(struct walk *walk, const struct row *bridge,
		  const struct row *in, struct frame frame)
{
	struct frame copy;

	enter_bridge(walk->suspect, &frame, bridge, in);
	if (!pass(walk, bridge, "through", &frame))
		return;
	for_each_in_list(item, row_list_add(members_of(walk->suspect, bridge), bridge)) {
		if (item->row == in)
			continue;
		copy = frame;
		leave_bridge(walk->suspect, &copy, bridge, in, item->row);
		if (item->row == bridge)
			receive(walk, bridge, copy);
		else
			transmit(walk, item->row, copy);
	}
}

static bool is_macvlan(const struct row *link)
{
	return matches("macvlan|macvtap", cell(link, "KIND"));
}

/* What a parent sends never reaches its macvlans, nor do they reach it. */
static void pass_macvlans(struct walk *walk, const struct row *parent,
			  const struct row *sender, struct frame frame)
{
	for_each_in_list(item, stacked_on(walk->suspect, parent)) {
		struct frame copy = frame;

		if (item->row == sender || !is_macvlan(item->row))
			continue;
		if (sender == parent)
			row_set(obstruct(walk->suspect, &copy, "macvlan-parent", item->row),
				"OTHER", cell(parent, "DEV"));
		else if (!cell_is(sender, "MODE", "bridge") ||
			 !cell_is(item->row, "MODE", "bridge"))
			row_set(obstruct(walk->suspect, &copy, "macvlan-mode", item->row),
				"OTHER", cell(sender, "DEV"));
		receive(walk, item->row, copy);
	}
	if (sender != parent) {
		row_set(obstruct(walk->suspect, &frame, "macvlan-parent", sender),
			"OTHER", cell(parent, "DEV"));
		arrive(walk, &walk->segment->stations, parent, frame);
	}
}

static void transmit(struct walk *walk, const struct row *link, struct frame frame)
{
	const struct row *next = linked_to(walk->suspect, link);
	const char *kind = cell(link, "KIND");

	if (!pass(walk, link, "out", &frame))
		return;
	if (streq(kind, "bridge")) {
		flood(walk, link, link, frame);
	} else if (streq(kind, "bond")) {
		for_each_in_list(item, members_of(walk->suspect, link))
			transmit(walk, item->row, frame);
	} else if (next && streq(kind, "veth")) {
		receive(walk, next, frame);
	} else if (next && is_macvlan(link)) {
		pass_macvlans(walk, next, link, frame);
		transmit(walk, next, frame);
	} else if (next && streq(kind, "vlan") && !frame.tag) {
		frame.tag = cell_u64(link, "TAG");
		transmit(walk, next, frame);
	} else if (!streq(kind, "dummy")) {
		arrive(walk, &walk->segment->exits, link, frame);
	}
}

static void mistag(struct walk *walk, struct frame *frame, const struct row *link,
		   const char *expected)
{
	row_set(obstruct(walk->suspect, frame, "tag", link), "OTHER", expected);
	frame->tag = 0;
}

/* Returns whether a VLAN device took the frame, as it does before a bridge can. */
static bool pass_up(struct walk *walk, const struct row *link, struct frame frame)
{
	bool taken = false;

	for_each_in_list(item, stacked_on(walk->suspect, link)) {
		const struct row *upper = item->row;
		struct frame copy = frame;

		if (cell_is(upper, "KIND", "vlan")) {
			if (cell_u64(upper, "TAG") == frame.tag)
				taken = true;
			else
				mistag(walk, &copy, upper, cell(upper, "TAG"));
			copy.tag = 0;
		} else if (!is_macvlan(upper) && !cell_is(upper, "KIND", "ipvlan")) {
			continue;
		}
		receive(walk, upper, copy);
	}
	return taken;
}

static void receive(struct walk *walk, const struct row *link, struct frame frame)
{
	const struct row *master = master_of(walk->suspect, link);

	if (!pass(walk, link, "in", &frame) || pass_up(walk, link, frame))
		return;
	if (cell_is(master, "KIND", "bridge")) {
		flood(walk, master, link, frame);
	} else if (cell_is(master, "KIND", "bond")) {
		receive(walk, master, frame);
	} else if ((master && !cell_is(master, "KIND", "vrf")) ||
		   cell_is(link, "KIND", "macvtap")) {
		arrive(walk, &walk->segment->exits, link, frame);
	} else {
		if (frame.tag)
			mistag(walk, &frame, link, "-");
		arrive(walk, &walk->segment->stations, link, frame);
	}
}

static uint64_t *steps_of(const struct suspect *suspect)
{
	const void **steps = remembered(suspect, "segment steps");

	if (!*steps)
		*steps = arena_alloc(&scratch, sizeof(uint64_t));
	return (uint64_t *)*steps;
}

const struct segment *segment_of(const struct suspect *suspect,
				 const struct row *link)
{
	const struct segment *known = *remembered(suspect, "segment %p", link);
	struct walk walk = { suspect, link };

	if (known)
		return known;
	walk.segment = arena_alloc(&scratch, sizeof(*walk.segment));
	walk.steps = steps_of(suspect);
	for (int i = 0; i < 2; i++) {
		walk.past_obstacles = i;
		transmit(&walk, link, (struct frame){});
		map_free(&walk.seen);
	}
	pass_macvlans(&walk, link, link, (struct frame){});
	map_free(&walk.seen);
	map_free(&walk.arrived);
	*remembered(suspect, "segment %p", link) = walk.segment;
	return walk.segment;
}

const struct row *rival_for(const struct suspect *suspect, const struct row *link,
			    const char *address)
{
	const struct row_list *owners = address_owners(suspect, address);

	if (!link || !owners || !owners->next)
		return NULL;
	for (const struct arrival *at = segment_of(suspect, link)->stations; at; at = at->next) {
		struct suspect there = suspect_in(suspect, at->link);
		const struct row *found = own_address(&there, address, at->link);

		if (found && !at->obstacle && !streq(there.netns, cell(link, "NETNS")))
			return found;
	}
	return NULL;
}
