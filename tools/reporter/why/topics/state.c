// SPDX-License-Identifier: GPL-2.0
/*
 * Helpers of the topics about state, the symptom of a drop, and netns.ROW, the
 * name of a row's namespace.
 */
#include "model/netns.h"
#include "model/symptom.h"
#include "why/topics/state.h"

#define MAX_LIST_LEN	120

struct row *made_row(const char *columns, const struct row *from)
{
	return table_add_copy(table_new(&scratch, "", columns), from);
}

const struct row *found_once(const struct suspect *suspect,
			     const struct row *(*find)(const struct suspect *))
{
	static const char nothing;
	const char *key = strf("%p %p %p %s", find, suspect->row, suspect->flow,
			       suspect->netns);
	const void *found = *remembered(suspect, "%s", key);

	if (!found) {
		found = (const void *)find(suspect) ?: &nothing;
		*remembered(suspect, "%s", key) = found;
	}
	return found == &nothing ? NULL : found;
}

struct suspect suspect_in(const struct suspect *suspect, const struct row *row)
{
	struct suspect moved = *suspect;

	moved.netns = cell(row, "NETNS");
	return moved;
}

const char *list_add(const char *list, const char *word)
{
	if (!is_known(list))
		return word;
	if (strlen(list) < MAX_LIST_LEN)
		return strf("%s, %s", list, word);
	return strstr(list, " and more") ? list : strf("%s and more", list);
}

/* Without a reason, TCP frees a segment in one place for many faults. */
static const char *fact_symptom(const struct suspect *suspect)
{
	const void **name = remembered(suspect, "symptom %p", suspect->row);
	const char *symptom = *name ?: symptom_name(symptom_of(suspect->row));

	*name = symptom;
	if (streq(symptom, "no-socket") && !cell_is(suspect->row, "CLASS", "stray") &&
	    (!suspect->flow || related_row(suspect, "socket")))
		return "-";
	return symptom;
}

static const char *get_netns_name(const struct suspect *suspect, const char *name)
{
	return netns_name(suspect->evidence->snapshot,
			  cell(related_row(suspect, name), "NETNS"));
}

static bool is_relation(const char *name)
{
	return relation_named(name);
}

static const struct fact facts[] = {
	{ "symptom", fact_symptom },
	{}
};

static const struct fact_family families[] = {
	{ "netns", get_netns_name, is_relation },
	{}
};

const struct topic state_topic = { facts, .families = families };
