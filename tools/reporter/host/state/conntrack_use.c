// SPDX-License-Identifier: GPL-2.0
/* What fills the connection tracking table, from a sample of its entries. */
#include "host/state/inquiry.h"
#include "model/address.h"
#include "model/connection.h"

#define TOP_USERS	3
/* An estimate from fewer would be mostly chance. */
#define MIN_SAMPLES	30

static const char *source_of(const struct row *entry)
{
	return cell(entry, "ORIG_SRC");
}

static const char *service_of(const struct row *entry)
{
	return strf("%s %s", cell(entry, "L4PROTO"),
		    address_and_port(cell(entry, "ORIG_DST"),
				     cell(entry, "ORIG_DPORT")));
}

static const char *port_of(const struct row *entry)
{
	return is_known(cell(entry, "ORIG_DPORT")) ?
	       strf("%s port %s", cell(entry, "L4PROTO"), cell(entry, "ORIG_DPORT")) :
	       cell(entry, "L4PROTO");
}

static const char *state_of(const struct row *entry)
{
	return strf("%s %s", cell(entry, "L4PROTO"),
		    is_known(cell(entry, "STATE")) ? cell(entry, "STATE") :
		    cell_u64(entry, "REPLIED") ? "answered" : "unanswered");
}

static const char *pool_of(const struct row *entry)
{
	return has_snat(entry) ? port_pool(connection_tuple(entry, AFTER_NAT)) : NULL;
}

static void count_entry(struct row *use, const struct row *entry)
{
	uint64_t port = cell_u64(entry, "NAT_SPORT");

	if (!cell_u64(use, "SAMPLES") || port < cell_u64(use, "LOW_PORT"))
		row_set_u64(use, "LOW_PORT", port);
	if (port >= cell_u64(use, "HIGH_PORT"))
		row_set_u64(use, "HIGH_PORT", port);
	row_set_u64(use, "SAMPLES", cell_u64(use, "SAMPLES") + 1);
}

static void keep_top_users(struct inquiry *inquiry, const struct table *sample,
			   uint64_t total, const char *kind,
			   const char *(*user_of)(const struct row *entry))
{
	struct table *uses = inquiry_drafts(inquiry, "conntrack_use");
	struct map by_user = {};

	for_each_row(entry, sample) {
		const char *user = user_of(entry);
		void **slot;

		if (!user)
			continue;
		slot = map_slot(&by_user, user);
		if (!*slot) {
			*slot = table_add(uses);
			row_set(*slot, "USER", user);
		}
		count_entry(*slot, entry);
	}
	map_free(&by_user);
	table_sort(uses, "-SAMPLES");
	for (size_t i = 0; i < TOP_USERS && i < uses->nr_rows; i++) {
		struct row *use = uses->rows[i];

		if (total != sample->nr_rows && cell_u64(use, "SAMPLES") < MIN_SAMPLES)
			break;
		row_set(use, "KIND", kind);
		row_set_u64(use, "ENTRIES", cell_u64(use, "SAMPLES") * total / sample->nr_rows);
		inquiry_keep(inquiry, use);
	}
}

void count_connections(struct inquiry *inquiry, const struct table *sample,
		       uint64_t total)
{
	keep_top_users(inquiry, sample, total, "source", source_of);
	keep_top_users(inquiry, sample, total, "service", service_of);
	keep_top_users(inquiry, sample, total, "port", port_of);
	keep_top_users(inquiry, sample, total, "state", state_of);
	keep_top_users(inquiry, sample, total, "pool", pool_of);
}
