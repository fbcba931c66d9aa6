// SPDX-License-Identifier: GPL-2.0
/* A finding's timing, for people and for programs. */
#include "model/device_events.h"
#include "output/json.h"
#include "output/text.h"
#include "why/timing.h"

static const char *start_words(const struct timing *timing)
{
	const struct history *history = timing->history;
	const struct episode *episode = timing->episode;
	uint64_t from = episode->time.from;
	const char *at = strf("at %s", history_from_words(history, from));

	/* A step tells the start only roughly, which matters if it is long or holds an event. */
	if (history_step_length(history, from) > NS_PER_MINUTE ||
	    cell_u64(timing->event, "TIME_NS") > from)
		at = strf("in the %s from %s", history_step_words(history, from),
			  history_from_words(history, from));
	if (episode->usual > 0)
		return strf("Rose %s from a usual %s", at, rate_words(episode->usual));
	if (from == history->kept.from)
		return strf("Began in the history's first step, from %s, or earlier",
			    history_from_words(history, from));
	return strf("Began %s%s", at, timing->may_be_older ? " or earlier" : "");
}

static const char *end_words(const struct timing *timing)
{
	const struct history *history = timing->history;
	const struct episode *episode = timing->episode;
	int64_t from = history_wall_from(history, episode->time.from);
	uint64_t quiet = history->kept.to - episode->time.to;

	if (episode_goes_on(episode, history))
		return "goes on";
	return strf("%s by %s, %s ago", episode->usual > 0 ? "fell back" :
		    quiet < QUIET_NS ? "ended or paused" : "ended",
		    clock_words(history_wall_to(history, episode->time.to), from),
		    format_seconds(quiet));
}

static const char *size_words(const struct timing *timing)
{
	const struct episode *episode = timing->episode;

	if (episode->trend == TREND_STEADY)
		return strf(" It %s a steady background, of about %s.",
			    episode_goes_on(episode, timing->history) ? "is" : "was",
			    rate_words(episode_rate(episode)));
	if (episode->peak.count == episode->count)
		return "";
	return strf(" Its peak was %s.", peak_words(episode, timing->history));
}

/* A stalled connection is silent for ever longer between its retransmits. */
static bool is_current(const struct finding *finding)
{
	return finding->current && suspect_is(&finding->suspect, "tcp_troubles");
}

const char *timing_words(const struct finding *finding)
{
	const struct timing *timing = finding->timing;
	const struct history *history = timing->history;
	const struct episode *episode = timing->episode;
	const char *text = strf("%s, and %s.%s", start_words(timing),
				is_current(finding) ? "goes on" : end_words(timing),
				size_words(timing));

	if (!is_current(finding) && !episode_goes_on(episode, history) &&
	    finding->age_ms < QUIET_NS / NS_PER_MS &&
	    finding->age_ms < (history->kept.to - episode->time.to) / NS_PER_MS)
		text = strf("%s A little of it goes on.", text);
	if (episode->nr_before)
		text = strf("%s It has come %s time%s before.", text,
			    format_count(episode->nr_before), plural(episode->nr_before));
	if (timing->largest)
		text = strf("%s The largest, of %s, began at %s.", text,
			    format_count(timing->largest->count),
			    history_from_words(history, timing->largest->time.from));
	if (timing->event)
		text = strf("%s Around its start, at %s, %s, which may be a coincidence.",
			    text, history_to_words(history, cell_u64(timing->event, "TIME_NS")),
			    event_words(timing->event));
	return text;
}

void json_timing(const struct finding *finding)
{
	const struct timing *timing = finding->timing;

	if (!timing) {
		json_string("when", NULL);
		return;
	}
	json_object("when");
	json_episode(timing->episode, timing->history);
	json_event("device_event", timing->history, timing->event);
	json_end();
}
