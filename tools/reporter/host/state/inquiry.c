// SPDX-License-Identifier: GPL-2.0
/* What the readers of an inquiry share. */
#include <errno.h>
#include <stdio.h>
#include <time.h>

#include "host/state/inquiry.h"

#define WALK_BUDGET_NS	(2 * NS_PER_SEC)
#define LINES_PER_LOOK	64	/* at the clock */

void inquiry_want(struct inquiry *inquiry, const char *address)
{
	if (is_known(address))
		*map_slot(&inquiry->wanted, address) = inquiry;
}

bool inquiry_wants(const struct inquiry *inquiry, const char *address)
{
	return map_get(&inquiry->wanted, address);
}

bool inquiry_owns(const struct inquiry *inquiry, const char *address)
{
	return snapshot_find(inquiry->visit->snapshot, "addresses", "NETNS ADDR",
			     strf("%s %s", inquiry->visit->netns, address));
}

const struct row *inquiry_link(const struct inquiry *inquiry, uint32_t ifindex)
{
	return snapshot_find(inquiry->visit->snapshot, "links", "NETNS IFINDEX",
			     strf("%s %u", inquiry->visit->netns, ifindex));
}

struct table *inquiry_drafts(const struct inquiry *inquiry, const char *table)
{
	return table_new(&scratch, table, schema_columns(schema_find(table), 0));
}

struct row *inquiry_keep(struct inquiry *inquiry, const struct row *draft)
{
	struct visit *visit = inquiry->visit;
	struct row *row;

	row = table_add_copy(snapshot_table(visit->snapshot, draft->table->name),
			     draft);
	row_set(row, "NETNS", visit->netns);
	return row;
}

static uint64_t cpu_ns(void)
{
	return clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

int inquiry_walk(struct inquiry *inquiry, int (*walk)(void *context), void *context)
{
	uint64_t start = cpu_ns();
	int error = inquiry->walked_ns < WALK_BUDGET_NS ? walk(context) : ETIME;

	inquiry->walked_ns += cpu_ns() - start;
	return error;
}

struct lines {
	FILE *file;
	uint64_t deadline;
	void (*take)(char *line, void *context);
	void *context;
};

/*
 * For each page of such a file the kernel may walk its table from the start, so
 * the time to read it grows with the square of its length.
 */
static int walk_lines(void *context)
{
	struct lines *lines = context;
	char line[1024];
	int error = 0;

	for (size_t count = 1; !error && fgets(line, sizeof(line), lines->file); count++) {
		lines->take(line, lines->context);
		if (!(count % LINES_PER_LOOK) && cpu_ns() > lines->deadline)
			error = ETIME;
	}
	return ferror(lines->file) ? EIO : error;
}

void inquiry_read_lines(struct inquiry *inquiry, const char *name,
			void (*take)(char *line, void *context), void *context)
{
	const char *path = strf("/proc/net/%s", name);
	/* One file may take half of what is left, so that it starves no other. */
	struct lines lines = {
		fopen(path, "re"),
		cpu_ns() + (int64_t)(WALK_BUDGET_NS - inquiry->walked_ns) / 2,
		take, context,
	};

	if (!lines.file) {
		visit_failed(inquiry->visit, path, errno == ENOENT ? 0 : errno);
		return;
	}
	visit_failed(inquiry->visit, strf("all of %s", path),
		     inquiry_walk(inquiry, walk_lines, &lines));
	fclose(lines.file);
}
