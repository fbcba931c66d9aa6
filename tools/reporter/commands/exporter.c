// SPDX-License-Identifier: GPL-2.0
#include "commands/exporter.h"
#include "model/netns.h"
#include "output/json.h"

#define MAX_DEVICE_SERIES	256

void family(struct exporter *to, const char *name, const char *type,
	    const char *help)
{
	to->family = strf("netdropmon_%s", name);
	if (to->out)
		fprintf(to->out, "# HELP %s %s\n# TYPE %s %s\n", to->family, help,
			to->family, type);
}

static void print_labels(FILE *out, const char *const *labels)
{
	size_t count = 0;

	for (size_t i = 0; labels && labels[i]; i += 2) {
		if (!labels[i + 1])
			continue;
		fprintf(out, "%c%s=\"", count++ ? ',' : '{', labels[i]);
		for (const char *at = labels[i + 1]; *at; at++) {
			if (*at == '"' || *at == '\\')
				fputc('\\', out);
			fputc(*at, out);
		}
		fputc('"', out);
	}
	if (count)
		fputc('}', out);
}

void sample(const struct exporter *to, const char *suffix,
	    const char *const *labels, const char *value)
{
	if (to->out) {
		fprintf(to->out, "%s%s", to->family, suffix);
		print_labels(to->out, labels);
		fprintf(to->out, " %s\n", value);
		return;
	}
	json_object(NULL);
	json_string("name", strf("%s%s", to->family, suffix));
	json_object("labels");
	for (; labels && *labels; labels += 2)
		if (labels[1])
			json_string(labels[0], labels[1]);
	json_end();
	json_literal("value", streq(value, "NaN") ? "null" : value);
	json_end();
}

const char *whole(uint64_t value)
{
	return strf("%" PRIu64, value);
}

const char *seconds(uint64_t ns)
{
	return strf("%" PRIu64 ".%09" PRIu64, (uint64_t)(ns / NS_PER_SEC),
		    (uint64_t)(ns % NS_PER_SEC));
}

struct table *table_of(const struct exporter *to, const char *name)
{
	return snapshot_table(to->snapshot, name);
}

/* The rows of a device that is gone may fold at any time, one by one. */
static bool is_of_live_device(const struct row *row, const void *unused)
{
	return is_known(cell(row, "DEVID")) && !is_known(cell(row, "GONE")) &&
	       !cell_is(row, "CLASS", "noise");
}

struct table *device_series(struct exporter *to, const char *table,
			    const char *keys, const char *sums, const char *order)
{
	struct table *series;

	series = table_group(table_of(to, table),
			     strf("NETNS DEV DEVID GONE %s", keys), sums);
	table_keep(series, is_of_live_device, NULL);
	table_sort(series, order);
	if (series->nr_rows > MAX_DEVICE_SERIES) {
		to->omitted += series->nr_rows - MAX_DEVICE_SERIES;
		series->nr_rows = MAX_DEVICE_SERIES;
	}
	table_sort(series, strf("DEVID %s", keys));
	return series;
}

const char *netns_label(const struct exporter *to, const struct row *row)
{
	if (cell_is(row_netns(to->snapshot, row), "KIND", "process"))
		return cell(row, "NETNS");
	return row_netns_label(to->snapshot, row);
}

const char *pod_label(const char *key, const char *name)
{
	return is_known(name) && streq(pod_key(name), key) ? pod_value(name) : NULL;
}
