/* SPDX-License-Identifier: GPL-2.0 */
/* Writing metrics, as Prometheus text or as JSON. */
#ifndef COMMANDS_EXPORTER_H
#define COMMANDS_EXPORTER_H

#include <stdio.h>

#include "model/pods.h"

struct exporter {
	FILE *out;		/* NULL for JSON */
	const struct snapshot *snapshot;
	const char *family;
	size_t omitted;
};

#define LABELS(...)	((const char *const[]){ __VA_ARGS__, NULL })

/* "pod" or "container", and none if @name is unknown. See model/pods.h. */
#define POD_LABEL(name) \
	"pod", pod_label("pod", name), "container", pod_label("container", name)

/* With devid, a new device of an old name starts a series of its own. */
#define DEVICE_LABELS(to, row) \
	"netns", netns_label(to, row), "dev", cell(row, "DEV"), \
	"devid", cell(row, "DEVID"), POD_LABEL(row_any_pod((to)->snapshot, row))

/* Begins the family netdropmon_@name, to which the next samples belong. */
void family(struct exporter *to, const char *name, const char *type,
	    const char *help);
/*
 * Prints one value. @labels is NULL, or holds each label's name and then its
 * cell. A label whose cell is NULL is left out.
 */
void sample(const struct exporter *to, const char *suffix,
	    const char *const *labels, const char *value);
const char *whole(uint64_t value);
const char *seconds(uint64_t ns);

struct table *table_of(const struct exporter *to, const char *name);
/* Adds up a table by live device, without noise, and keeps the first 256 by @order. */
struct table *device_series(struct exporter *to, const char *table,
			    const char *keys, const char *sums, const char *order);
/* A process's name could change at every scrape, so then the label is the inode. */
const char *netns_label(const struct exporter *to, const struct row *row);
/* For POD_LABEL(): the value of the label @key, or NULL. */
const char *pod_label(const char *key, const char *name);

#endif
