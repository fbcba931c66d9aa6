/* SPDX-License-Identifier: GPL-2.0 */
/* A dropped flow's addresses on the other side of NAT. */
#ifndef COMMANDS_NAT_H
#define COMMANDS_NAT_H

#include "model/snapshot.h"

/* The columns of "flow_details" that hold a connection before and after NAT. */
#define NAT_ADDRESSES	"ORIG_SRC ORIG_DST NAT_SRC NAT_DST"
#define NAT_PORTS	"ORIG_SPORT ORIG_DPORT NAT_SPORT NAT_DPORT"

/* Returns a scratch copy of "flows", with those columns, CT and CT_DIR added. */
struct table *flows_with_nat(const struct snapshot *snapshot);

/*
 * For a row of that table, returns the ends that the packet does not show, such
 * as "before NAT: to 10.96.0.1:443". It is NULL if no translation is known.
 */
const char *nat_words(const struct row *flow);

#endif
