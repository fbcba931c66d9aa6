/* SPDX-License-Identifier: GPL-2.0 */
/* Which packets a filter matches, both in words and as a row's ONLY_ columns. */
#ifndef HOST_FILTERS_SELECTOR_H
#define HOST_FILTERS_SELECTOR_H

#include "host/netlink.h"

/**
 * struct selector - a filter's matches, as they are being read
 * @row: its row of "filters"
 * @words: all of them so far, each with a space in front
 * @is_partial: one of them has no column, so it may refuse what the columns allow
 * @has_unnamed: one of them has no words either
 */
struct selector {
	struct row *row;
	const char *words;
	bool is_partial, has_unnamed;
};

/* Bytes in network order. An empty mask stands for all their bits. */
struct masked {
	struct span value, mask;
};

/* Empty if @whole is too short to have that field. */
struct masked masked_field(struct masked whole, size_t offset, size_t len);

/*
 * Each adds a match. @label is the tool's word for it, with what stands between
 * that and the value.
 */
void select_address(struct selector *selector, const char *label, const char *column,
		    struct masked field);
void select_port(struct selector *selector, const char *label, const char *column,
		 struct masked field);
void select_port_range(struct selector *selector, const char *label, const char *column,
		       struct span low, struct span high);
void select_l4proto(struct selector *selector, const char *label, uint8_t protocol);
/* Sets only the column, since each tool has its own place for this. */
void select_ethertype(struct selector *selector, uint16_t ethertype);
/* A match that has no column. @words is NULL if we have none for it. */
void select_other(struct selector *selector, const char *words);
/* Sets EXACT, and FILTER to @name with the matches after it. */
void selector_finish(struct selector *selector, const char *name);

bool span_is_zero(struct span span);

#endif
