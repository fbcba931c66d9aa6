// SPDX-License-Identifier: GPL-2.0
#include <sys/param.h>

#include "model/period.h"

/* What the latest step says of a place holds, since a device may be renamed. */
#define PLACE	"NETNS IFINDEX DEV DEVID GONE"

static uint64_t time_at(const struct history *history, int64_t wall)
{
	if (wall < history_wall(history, history->kept.from))
		return history->kept.from;
	if (wall > history_wall(history, history->kept.to))
		return history->kept.to;
	/* The module's edges are whole seconds only to within a reading of its clocks. */
	return (uint64_t)wall * NS_PER_MS - history->to_wall + NS_PER_MS / 2;
}

static const char *date_words(int64_t wall)
{
	return strf("%s %s", clock_format(wall, "%F %T"), clock_zone(wall));
}

int period_find(const struct history *history, int64_t since, int64_t until,
		struct period *period, struct error *error)
{
	int64_t first = history_wall(history, history->kept.from);
	int64_t now = history_wall(history, history->kept.to);

	if (since > now)
		return fail(error, "%s is in the future: the history ends at %s",
			    date_words(since), date_words(now));
	if (until < since)
		return fail(error, "it would end at %s, before it begins at %s",
			    date_words(until), date_words(since));
	if (until <= first)
		return fail(error, "it ends at %s, before %s at %s", date_words(until),
			    history->is_whole ? "the module was loaded or reset" :
						"the oldest step that is still kept",
			    date_words(first));
	period->from = history_step(history, time_at(history, since)).from;
	period->to = history_step(history, time_at(history, until > now ? until :
								MAX(since, until - 1))).to;
	if (until == now)
		period->to = history->kept.to;
	return 0;
}

static void merge_cell(struct row *sum, size_t i, const char *text)
{
	const struct column *type = sum->table->types[i];
	const char *column = sum->table->columns[i];
	uint64_t a = 0, b = 0;
	bool known = parse_u64(sum->cells[i], &a);

	known &= parse_u64(text, &b);
	if (column_has(type, COLUMN_GREATEST)) {
		if (b > a)
			sum->cells[i] = text;
	} else if (known && column_has(type, COLUMN_GROWS)) {
		row_set_u64(sum, column, add_u64(a, b));
	} else if (known && column_has(type, COLUMN_LEAST)) {
		row_set_u64(sum, column, MIN(a, b));
	} else if (known && column_has(type, COLUMN_ALL_BITS | COLUMN_ANY_BITS)) {
		row_set_u64(sum, column, column_has(type, COLUMN_ALL_BITS) ? a & b : a | b);
	} else if (!streq(sum->cells[i], text)) {
		sum->cells[i] = has_word(PLACE, column) ? text : "-";
	}
}

/* A step tells when its last event came only to within its length. */
static void set_age(const struct history *history, struct row *sum, struct period step,
		    const struct row *live)
{
	uint64_t least = (history->kept.to - step.to) / NS_PER_MS;
	uint64_t most = (history->kept.to - step.from) / NS_PER_MS;
	uint64_t exact = cell_u64(live, "AGE_MS");

	row_set_u64(sum, "AGE_MS", exact > least && exact <= most ? exact : least);
}

/* Adds up the past of the table @name, by its key, as a scratch table. */
static struct table *add_up(const struct history *history, const char *name,
			    struct period period)
{
	const struct table *past = history_table(history->snapshot, name);
	struct table *sums = table_new(&scratch, name, schema_columns(schema_find(name), 0));
	struct table *parts = table_new(&scratch, name, schema_columns(schema_find(name), 0));
	const char *key = history_key(name);
	struct map index = {};
	struct period step;

	for_each_row(row, past) {
		if (!history_row_step(history, row, period, &step))
			continue;
		parts->nr_rows = 0;
		if (past->schema->unpack)
			past->schema->unpack(parts, row);
		for (size_t n = 0; n < (past->schema->unpack ? parts->nr_rows : 1); n++) {
			const struct row *part = table_row(parts, n) ?: row;
			void **slot = map_slot(&index, row_key(part, key));

			for (size_t i = 0; *slot && i < sums->nr_columns; i++)
				merge_cell(*slot, i, cell(part, sums->columns[i]));
			*slot = *slot ?: table_add_copy(sums, part);
			if (table_column(sums, "AGE_MS") >= 0)
				set_age(history, *slot, step,
					snapshot_find(history->snapshot, name, key,
						      row_key(part, key)));
		}
	}
	map_free(&index);
	return sums;
}

/* A table that details another's rows, as stacks do, still describes them. */
static bool counts_since_load(const struct schema *schema)
{
	return schema->origin == ORIGIN_MODULE && !schema->detail_of &&
	       (*schema_columns(schema, COLUMN_GROWS) || *schema_columns(schema, COLUMN_TIME));
}

static bool stands_still(const struct row *pair, const void *unused)
{
	return !status_key_grows(cell(pair, "KEY"));
}

void snapshot_set_period(struct snapshot *snapshot, const struct history *history,
			 struct period period)
{
	snapshot->period = period;
	snapshot->period_words = strf("from %s to %s", history_from_words(history, period.from),
				      history_to_words(history, period.to));
}

void snapshot_narrow(struct snapshot *snapshot, const struct history *history,
		     struct period period)
{
	for (struct table *table = snapshot->tables; table; table = table->next) {
		struct table *sums = NULL;

		if (history_table(snapshot, table->name)->schema && table->schema)
			sums = add_up(history, table->name, period);
		if (sums || (table->schema && counts_since_load(table->schema)))
			table->nr_rows = 0;
		for (size_t i = 0; sums && i < sums->nr_rows; i++)
			table_add_copy(table, sums->rows[i]);
	}
	table_keep(snapshot_table(snapshot, "status"), stands_still, NULL);
	snapshot_forget_indexes(snapshot);
	for_each_schema(schema)
		if (schema->recompute)
			schema->recompute(snapshot);
	snapshot_set_period(snapshot, history, period);
}

/* A flow comes back with no count, so that its row's remainder is still judged. */
static void put_back(const struct history *history, struct table *table)
{
	const char *key = history_key(table->name);
	struct table *sums = add_up(history, table->name, history->kept);
	struct map present = {};

	table_index(table, key, &present);
	for_each_row(sum, sums) {
		if (!is_known(cell(sum, "ID")) || map_get(&present, row_key(sum, key)))
			continue;
		row_set(sum, "ESTIMATE", "0");
		row_set(sum, "SAMPLES", "0");
		table_add_copy(table, sum);
	}
	map_free(&present);
}

void with_past_rows(struct snapshot *snapshot, void (*gather)(struct snapshot *snapshot))
{
	struct table *tables[] = {
		snapshot_table(snapshot, "drops"), snapshot_table(snapshot, "flows"),
		snapshot_table(snapshot, "flow_details"),
	};
	size_t nr_rows[ARRAY_SIZE(tables)];
	struct history history;
	struct error error;

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		nr_rows[i] = tables[i]->nr_rows;
		if (tables[i]->schema && !history_open(&history, snapshot, &error))
			put_back(&history, tables[i]);
	}
	gather(snapshot);
	for (size_t i = 0; i < ARRAY_SIZE(tables); i++)
		tables[i]->nr_rows = nr_rows[i];
	snapshot_forget_indexes(snapshot);
}
