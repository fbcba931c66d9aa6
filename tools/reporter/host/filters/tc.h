/* SPDX-License-Identifier: GPL-2.0 */
/* What the readers of tc's filters, classifiers and actions share. */
#ifndef HOST_FILTERS_TC_H
#define HOST_FILTERS_TC_H

#include "host/filters/selector.h"
#include "host/visit.h"

/* One list of filters. @hook and @parent become the columns of those names. */
struct tc_list {
	struct visit *visit;
	const char *ifindex, *hook, *parent;
};

/* A kind of filter, and which of its options hold its actions; 0 for none. */
struct classifier {
	const char *kind;
	unsigned int actions, police;
	void (*select)(struct selector *selector, uint32_t handle, struct span options);
};

/* Returns NULL for a kind that we cannot read. */
const struct classifier *find_classifier(const char *kind);

/* Sets the columns that describe an action of that kind. */
void describe_action(struct visit *visit, struct row *row, const char *kind,
		     struct span options);
/* Whether the action takes the packet away to another device. */
bool is_redirect(const char *kind, struct span options);

/* Takes one answer to RTM_GETTFILTER. @context is the struct tc_list. */
void take_tc_filter(struct span message, void *context);

#endif
