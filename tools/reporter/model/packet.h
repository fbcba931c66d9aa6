/* SPDX-License-Identifier: GPL-2.0 */
/* The captured packets of the table "packets". */
#ifndef MODEL_PACKET_H
#define MODEL_PACKET_H

#include "model/table.h"
#include "output/pcapng.h"

/* The columns by which a captured packet finds its row of "flows". */
#define PACKET_ENDS "ID SRC SPORT DST DPORT"

/* Decodes a row into scratch memory, and leaves the time and comment unset. */
struct packet packet_decode(const struct row *row);

/*
 * Adds a row to @ends, a table with the columns PACKET_ENDS, from the headers of
 * a captured packet. What is absent, malformed or cut off stays unknown.
 */
struct row *packet_add_ends(struct table *ends, const struct row *row);

#endif
