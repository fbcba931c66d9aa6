// SPDX-License-Identifier: GPL-2.0
#include <sys/param.h>

#include "model/device_events.h"
#include "model/json.h"

/* A device that is made, or comes up, is what any new traffic begins with. */
#define ROUTINE_EVENTS	"added up carrier_on"

static bool is_at_other_end(const struct snapshot *snapshot, const struct row *event,
			    const struct row *place)
{
	const struct row *link = snapshot_find(snapshot, "links", "NETNS IFINDEX",
					       row_key(place, "NETNS IFINDEX"));

	return is_known(cell(link, "LINK")) && cell_is(event, "IFINDEX", cell(link, "LINK")) &&
	       cell_is(event, "NETNS", cell(link, "LINK_NETNS"));
}

/* The module lists the events in the order of their times. */
static size_t first_event_from(const struct table *events, uint64_t time)
{
	size_t low = 0, high = events->nr_rows;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (cell_u64(events->rows[middle], "TIME_NS") < time)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* How well the event fits the place. On a large host something always happens elsewhere. */
static int fit_of(const struct snapshot *snapshot, const struct row *event,
		  const struct row *place, bool is_long_step)
{
	bool is_routine = has_word(ROUTINE_EVENTS, cell(event, "EVENT"));

	if (!is_routine && is_at_other_end(snapshot, event, place))
		return 2;
	if (!is_known(cell(place, "NETNS")) || !cell_is(event, "NETNS", cell(place, "NETNS")))
		return 0;
	if (cell_is(event, "DEVID", cell(place, "DEVID")))
		return is_routine ? 1 : 3;
	/* An inode is reused, so a namespace that has ended is not the one that lives. */
	if (cell_is(event, "GONE", "netns") != cell_is(place, "GONE", "netns"))
		return 0;
	return is_routine || is_long_step ? 0 : 2;
}

const struct row *event_at_onset(const struct history *history, uint64_t onset,
				 const struct row *place)
{
	const struct table *events = snapshot_table(history->snapshot, "device_events");
	struct period step = history_step(history, onset);
	/* A neighbour takes some seconds to fail, and TCP to give up waiting. */
	size_t i = first_event_from(events, step.from - MIN(step.from, SHORTEST_STEP));
	const struct row *best = NULL;
	int best_fit = 0;

	for (size_t end = first_event_from(events, step.to); i < end; i++) {
		const struct row *event = events->rows[i];
		int fit = fit_of(history->snapshot, event, place,
				 period_length(step) > NS_PER_MINUTE);

		if (fit > best_fit) {
			best = event;
			best_fit = fit;
		}
	}
	return best;
}

const char *event_words(const struct row *event)
{
	static const struct {
		char event[12], words[20];
	} known[] = {
		{ "up", "was set up" },			{ "down", "was set down" },
		{ "carrier_on", "got its carrier" },	{ "carrier_off", "lost its carrier" },
		{ "added", "was added" },		{ "removed", "was removed" },
	};
	const char *dev = cell(event, "DEV");

	if (cell_is(event, "EVENT", "mtu"))
		return strf("the MTU of %s went from %s to %s", dev, cell(event, "OLD_MTU"),
			    cell(event, "MTU"));
	for (size_t i = 0; i < ARRAY_SIZE(known); i++)
		if (cell_is(event, "EVENT", known[i].event))
			return strf("%s %s", dev, known[i].words);
	return strf("%s had the event %s", dev, cell(event, "EVENT"));
}

void json_event(const char *key, const struct history *history, const struct row *event)
{
	if (!event) {
		json_string(key, NULL);
		return;
	}
	json_object(key);
	json_u64("time_ms", history_wall(history, cell_u64(event, "TIME_NS")));
	json_cells(history->snapshot, event, NULL, NULL);
	json_end();
}
