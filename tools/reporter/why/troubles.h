/* SPDX-License-Identifier: GPL-2.0 */
/*
 * TCP's troubles: the rows that "each tcp_troubles" examines. A retransmit says
 * only that something was lost, so whether it is a finding, and whose, depends
 * on the drops and on the other connections. The table is made in four steps:
 *
 *   trouble_rows.c	a row for each connection and event, with its process
 *   trouble_roots.c	the finding that dropped its packets, if one did
 *   trouble_kinds.c	what kind of trouble it is, if it is any
 *   trouble_groups.c	which rows are one fault, and where that gathers
 *
 * model/tables/connections.c explains the columns.
 */
#ifndef WHY_TROUBLES_H
#define WHY_TROUBLES_H

#include "why/findings.h"

/* So many timeouts in a row are a stall, as for the module and host/stalled.c. */
#define STALL_RETRIES	3

/* Makes the table, in scratch, once @findings has all that the drops give. */
struct table *tcp_troubles(const struct evidence *evidence, const struct findings *findings);
/* Gives a finding the root, the age and the certainty of one of its rows. */
void take_trouble(struct finding *finding, const struct row *row,
		  const struct findings *findings);

/* Whether a row of "history_tcp_flows" for the same service is of the same trouble. */
bool is_same_trouble(const struct row *row, const struct row *past);

struct table *trouble_rows(const struct evidence *evidence);
void find_trouble_roots(const struct evidence *evidence, struct table *troubles,
			const struct findings *findings);
void find_trouble_kinds(const struct evidence *evidence, struct table *troubles);
void group_troubles(const struct evidence *evidence, struct table *troubles);

/* A connection is its own flow. */
static inline struct suspect trouble_suspect(const struct evidence *evidence,
					     const struct row *row)
{
	struct suspect suspect = suspect_of(evidence, row);

	suspect.flow = row;
	return suspect;
}

static inline bool is_stall(const struct row *row)
{
	return cell_is(row, "EVENT", "retransmit") && cell_u64(row, "RETRIES") >= STALL_RETRIES;
}

typedef void visit_set_fn(const struct evidence *evidence, const struct row_list *rows);

/* Calls @visit with the rows of each distinct @columns, in the table's order. */
void visit_sets(struct table *troubles, const char *columns, visit_set_fn *visit,
		const struct evidence *evidence);
uint64_t sum_of_rows(const struct row_list *rows, const char *column);
void set_in_rows(const struct row_list *rows, const char *column, const char *text);

#endif
