/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A topic is a file in topics/ that offers facts and related rows to the
 * knowledge. topics/list.def lists them, and Documentation/causes.rst shows how
 * to add one.
 */
#ifndef WHY_TOPIC_H
#define WHY_TOPIC_H

#include "why/suspect.h"

/* @get returns a cell, which is "-" if the snapshot does not tell. */
struct fact {
	const char *name;
	const char *(*get)(const struct suspect *suspect);
};

/* Facts that are named PREFIX.MEMBER. @has tells the build which exist. */
struct fact_family {
	const char *prefix;
	const char *(*get)(const struct suspect *suspect, const char *member);
	bool (*has)(const char *member);
};

/**
 * struct relation - rows that have to do with a suspect
 * @name: makes each of their columns a fact, NAME.COLUMN
 * @table: the snapshot's table that they come from
 * @columns: instead of @table, the columns of rows that the topic makes itself
 * @find: returns the one row, or NULL
 * @list: instead of @find, returns several, the most telling first. A "for"
 *	line goes through them, and other lines see the first.
 */
struct relation {
	const char *name, *table, *columns;
	const struct row *(*find)(const struct suspect *suspect);
	const struct row_list *(*list)(const struct suspect *suspect);
};

/* Each array is optional, and ends with an empty element. */
struct topic {
	const struct fact *facts;
	const struct relation *relations;
	const struct fact_family *families;
};

#define TOPIC(name) extern const struct topic name##_topic;
#include "why/topics/list.def"
#undef TOPIC

/* Ends with NULL. */
extern const struct topic *const topics[];

/* What a name in the knowledge stands for. One of the first three is set. */
struct reference {
	const struct fact *fact;
	const struct fact_family *family;
	const struct relation *relation;
	const char *member;	/* of the family, or a column, or "count" */
};

/* These know the topics' names, but not which members or columns exist. */
const struct relation *relation_named(const char *name);
bool reference_named(struct reference *reference, const char *name);

const char *reference_value(const struct reference *reference,
			    const struct suspect *suspect);
const struct row_list *relation_rows(const struct relation *relation,
				     const struct suspect *suspect);

/* Helpers for topics. All three return a cell. */
const char *number_cell(uint64_t value);
/* The sum of a column over @list; unknown if the snapshot lacks @table. */
const char *sum_cell(const struct suspect *suspect, const char *table,
		     const struct row_list *list, const char *column);

static inline const char *yes_if(bool holds)
{
	return holds ? "yes" : "-";
}

/* Of topics/devices.c. Each returns a row of "links", or NULL. */
const struct row *link_in(const struct suspect *suspect, const char *netns,
			  const char *ifindex);
const struct row *veth_peer(const struct suspect *suspect, const struct row *dev);
/* link_in() for the suspect's own namespace. */
const struct row *link_at(const struct suspect *suspect, const char *ifindex);
/* Of topics/counters.c: @name with "?" as "6" for IPv6, and otherwise gone. */
const char *counter_name(const struct suspect *suspect, const char *name);

#endif
