/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Each table has one schema, in model/tables/. Reading, saving, differences,
 * filters and JSON follow from it, so none of them names a table.
 */
#ifndef MODEL_SCHEMA_H
#define MODEL_SCHEMA_H

#include "util.h"

struct row;
struct snapshot;
struct table;

/* Except in a COLUMN_COUNT, a cell may also be "-" (unknown) or "*" (several). */
enum column_type {
	COLUMN_TEXT,
	COLUMN_NUMBER,		/* decimal, and below 2^64 */
	COLUMN_COUNT,		/* a number that is always known */
	COLUMN_ADDRESS,		/* IPv4 or IPv6, which --addr tests */
	COLUMN_PORT,		/* a number, which --port tests */
};

enum column_flags {
	/* The key columns together identify a row from snapshot to snapshot. */
	COLUMN_KEY		= 0x01,
	/* The value only grows, so a difference subtracts the earlier one. */
	COLUMN_GROWS		= 0x02,
	/* A table without it is refused. Never give this to a later addition. */
	COLUMN_REQUIRED		= 0x04,
	/* The column keeps its value when the module folds the row into "*". */
	COLUMN_SURVIVES_FOLD	= 0x08,
	/* Merged rows take the least or the greatest value instead of the sum. */
	COLUMN_LEAST		= 0x10,
	COLUMN_GREATEST		= 0x20,
	/* An event's CLOCK_MONOTONIC time. A difference keeps the new events. */
	COLUMN_TIME		= 0x40,
	/* Rows with the same value belong together, and are all kept if one is. */
	COLUMN_BINDS_ROWS	= 0x80,
	/* Merged steps keep the bits that all of them have, or that any has. */
	COLUMN_ALL_BITS		= 0x100,
	COLUMN_ANY_BITS		= 0x200,
};

struct column {
	const char *name;
	enum column_type type;
	unsigned int flags;
	const char *part_of;	/* the column that this one cannot exceed, or NULL */
};

enum table_origin {
	ORIGIN_SNAPSHOT,	/* it describes the snapshot, and is always read */
	ORIGIN_MODULE,		/* it is the debugfs file of the same name */
	ORIGIN_HOST,		/* it is evidence, which a reader in host/ fills */
	ORIGIN_REPORT,		/* a report makes it from others, and it is not saved */
};

enum table_flags {
	/* A difference removes the rows whose counts all stood still. */
	TABLE_DROP_IDLE		= 0x01,
	/* --netns and --dev test the columns NETNS and DEV, unless these say not. */
	TABLE_ANY_NETNS		= 0x02,
	TABLE_ANY_DEV		= 0x04,
	TABLE_ANYWHERE		= TABLE_ANY_NETNS | TABLE_ANY_DEV,
	/* The module may fold rows into one whose DEV or NETNS is "*". */
	TABLE_FOLDS		= 0x08,
	/* Two rows may have the same key, so a difference first adds them up. */
	TABLE_KEY_REPEATS	= 0x10,
	/* It holds the contents of packets, and is saved only on request. */
	TABLE_PAYLOADS		= 0x20,
	/* A saved file without it is refused. */
	TABLE_REQUIRED		= 0x40,
	/*
	 * It is read only in the namespaces that call for it. Where the earlier
	 * snapshot has none of its rows, a difference leaves the counts unknown.
	 */
	TABLE_ON_DEMAND		= 0x80,
	/* Every report reads it, if the module has it. */
	TABLE_ALWAYS_READ	= 0x100,
	/* It is part of the history, which is read as a whole. */
	TABLE_HISTORY		= 0x200,
};

/**
 * struct schema - all that the reporter knows of a table
 * @name: its debugfs file, and its section in a saved file
 * @origin: who fills it
 * @flags: a set of enum table_flags
 * @columns: in the order in which they are saved, ended by one with no name
 * @needs: the other files of the module that must be read with it, or NULL
 * @detail_of: the table whose ID each row carries, or NULL. A filter keeps the
 *	rows whose ID is still in that table.
 * @sum_of: the table that this one adds up by its key, or NULL. After a filter
 *	it is added up again.
 * @samples_of: the table whose rows this one has samples of, by ID, or NULL.
 *	In a report, ESTIMATE adds up to no more than that row's COUNT.
 * @past_of: for a file of the history, the tables that a period fills from it, or
 *	NULL. It has their columns beside its own.
 * @unpack: if a row of that file holds several of theirs, adds those to @rows;
 *	otherwise NULL
 * @align: for a table whose keys can change, returns a copy of @before with
 *	the keys of @now; otherwise NULL
 * @recompute: for a table that cannot be subtracted, fills it afresh from the
 *	differences of the other tables; otherwise NULL
 */
struct schema {
	const char *name;
	enum table_origin origin;
	unsigned int flags;
	const struct column *columns;
	const char *needs, *detail_of, *sum_of, *samples_of, *past_of;
	void (*unpack)(struct table *rows, const struct row *packed);
	struct table *(*align)(const struct table *now,
			       const struct table *before);
	void (*recompute)(struct snapshot *snapshot);
};

/*
 * The columns by which the module names a device or a namespace. Names change
 * and inodes are reused, so DEVID identifies the place.
 */
#define PLACE_COLUMNS(key, required) \
	{ "NETNS", COLUMN_NUMBER, (key) | (required) }, \
	{ "IFINDEX", COLUMN_NUMBER }, \
	{ "DEV", COLUMN_TEXT, (required) }, \
	{ "DEVID", COLUMN_NUMBER, (key) }, \
	{ "GONE", COLUMN_TEXT }

/* A flow is identified by its row of "drops" and by these. */
#define FLOW_KEY_COLUMNS \
	{ "VLAN", COLUMN_NUMBER, COLUMN_KEY }, \
	{ "L4PROTO", COLUMN_TEXT, COLUMN_KEY }, \
	{ "SRC", COLUMN_ADDRESS, COLUMN_KEY }, \
	{ "SPORT", COLUMN_PORT, COLUMN_KEY }, \
	{ "DST", COLUMN_ADDRESS, COLUMN_KEY }, \
	{ "DPORT", COLUMN_PORT, COLUMN_KEY }, \
	{ "ICMP", COLUMN_TEXT, COLUMN_KEY }

/* A TCP connection, with this host's end as SRC. */
#define TCP_ENDS_COLUMNS \
	{ "NETNS", COLUMN_NUMBER, COLUMN_KEY }, \
	{ "L4PROTO", COLUMN_TEXT }, \
	{ "SRC", COLUMN_ADDRESS, COLUMN_KEY }, \
	{ "SPORT", COLUMN_PORT, COLUMN_KEY }, \
	{ "DST", COLUMN_ADDRESS, COLUMN_KEY }, \
	{ "DPORT", COLUMN_PORT, COLUMN_KEY }

#define TABLES(file) extern const struct schema file##_tables[];
#include "model/tables/list.def"
#undef TABLES

/* Returns the schema after @schema, the first for NULL, and NULL at the end. */
const struct schema *schema_next(const struct schema *schema);

#define for_each_schema(it) \
	for (const struct schema *it = NULL; (it = schema_next(it));)

/* Both return NULL for a name that this release does not know. */
const struct schema *schema_find(const char *table);
const struct column *schema_column(const struct schema *schema,
				   const char *name);
/* Lists the columns that have all of @flags, as scratch: "NETNS DEV". */
const char *schema_columns(const struct schema *schema, unsigned int flags);

static inline bool column_is_numeric(const struct column *column)
{
	return column && column->type != COLUMN_TEXT &&
	       column->type != COLUMN_ADDRESS;
}

static inline bool column_has(const struct column *column, unsigned int flag)
{
	return column && column->flags & flag;
}

#endif
