// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "host/firewall/services.h"
#include "host/live.h"
#include "host/mounts.h"
#include "host/names/pods.h"
#include "host/namespaces.h"
#include "host/visit.h"
#include "match.h"
#include "model/file.h"
#include "model/parse.h"
#include "model/period.h"
#include "output/text.h"

#define DEBUGFS		"/sys/kernel/debug"
#define SYSFS_MODULE	"/sys/module/netdropmon"
#define ATTEMPTS	3

static const char *chosen_directory(void)
{
	const char *chosen = getenv("NETDROPMON_DIR");

	return chosen && *chosen ? chosen : NULL;
}

static const char *module_directory(void)
{
	return chosen_directory() ?:
	       strf("%s/netdropmon", mount_find(DEBUGFS, DEBUGFS_MAGIC) ?: DEBUGFS);
}

/*
 * Says why a file of the module could not be read. debugfs refuses an ordinary
 * user whether or not the module is loaded, so sysfs has to tell which it is.
 */
static int explain(const char *path, int cause, struct error *error)
{
	const char *cmdline = file_read_value("/proc/cmdline") ?: "";

	if (chosen_directory() ||
	    (cause != ENOENT && cause != EACCES && cause != EPERM))
		return fail(error, "cannot read %s: %s", path, strerror(cause));
	if (access(SYSFS_MODULE, F_OK))
		return fail(error,
			    "the module is not loaded; load it with: sudo modprobe netdropmon (or insmod netdropmon.ko)");
	if (has_word(cmdline, "debugfs=off") ||
	    has_word(cmdline, "debugfs=no-mount"))
		return fail(error,
			    "debugfs is turned off; boot without debugfs= on the kernel's command line");
	if (!mount_find(DEBUGFS, DEBUGFS_MAGIC))
		return fail(error,
			    "debugfs is not mounted; mount it with: sudo mount -t debugfs none %s",
			    DEBUGFS);
	if (cause != ENOENT)
		return fail(error, "no permission to read %s; run as root, with sudo",
			    path);
	return fail(error, "the module is not loaded yet, or is being unloaded: there is no %s",
		    path);
}

static int read_table(struct snapshot *snapshot, const char *name,
		      struct error *error)
{
	const char *path = strf("%s/%s", module_directory(), name);
	bool is_status = streq(name, "status");
	struct error cause;
	size_t len;
	char *text;
	int failed;

	text = file_read(path, &len);
	/* An older module may lack a file. If it was unloaded, status fails too. */
	if (!text)
		return errno == ENOENT && !is_status ? 0 :
		       explain(path, errno, error);
	failed = is_status ? parse_status(snapshot, text, len, &cause) :
			     parse_table(snapshot, name, text, len, &cause);
	free(text);
	return failed ? fail(error, "%s: %s", path, cause.text) : 0;
}

/* "reset" is an action, and has no value to report. */
static int is_setting(const struct dirent *entry)
{
	return entry->d_name[0] != '.' && !streq(entry->d_name, "reset");
}

static void add_parameters(struct snapshot *snapshot)
{
	struct dirent **entries;
	int count = scandir(SYSFS_MODULE "/parameters", &entries, is_setting,
			    alphasort);

	snapshot_add_schema(snapshot, schema_find("parameters"));
	for (int i = 0; i < count; i++) {
		const char *name = entries[i]->d_name, *value;

		value = file_read_value(strf(SYSFS_MODULE "/parameters/%s", name));
		if (value)
			snapshot_set(snapshot, "parameters", text_escape(name),
				     text_spaced(text_escape(value)));
		free(entries[i]);
	}
	if (count >= 0)
		free(entries);
}

static void add_host(struct snapshot *snapshot)
{
	uint64_t monotonic = clock_ns(CLOCK_MONOTONIC);
	uint64_t realtime = clock_ns(CLOCK_REALTIME);
	struct utsname host = {};

	uname(&host);
	snapshot_set(snapshot, "host", "name", text_escape(host.nodename));
	snapshot_set(snapshot, "host", "kernel", text_escape(host.release));
	snapshot_set(snapshot, "host", "reporter", VERSION);
	snapshot_set(snapshot, "host", "realtime_ns",
		     strf("%" PRIu64, realtime));
	snapshot_set(snapshot, "host", "monotonic_ns",
		     strf("%" PRIu64, monotonic));
	snapshot_set(snapshot, "host", "utc_offset",
		     clock_format(realtime / NS_PER_MS, "%z"));
}

static bool is_wanted(const struct schema *schema, const char *wanted)
{
	if (schema->flags & (TABLE_REQUIRED | TABLE_ALWAYS_READ) ||
	    has_word(wanted, schema->name))
		return true;
	if (schema->flags & TABLE_HISTORY && has_word(wanted, "history"))
		return true;
	for_each_schema(other)
		if (has_word(other->needs, schema->name) &&
		    has_word(wanted, other->name))
			return true;
	return has_word(wanted, schema->flags & TABLE_PAYLOADS ? "payloads" :
								 "everything");
}

/* Steps merge as they age. By the later grid, every row that was read fits in one. */
static void take_grid(struct snapshot *snapshot, const struct snapshot *after)
{
	for_each_row(pair, snapshot_table(after, "status"))
		if (matches("boottime_ns|realtime_ns|history_*_ns", cell(pair, "KEY")))
			snapshot_set(snapshot, "status", cell(pair, "KEY"), cell(pair, "VALUE"));
}

/* Returns 1 if the module was reset or reloaded while we read its files. */
static int read_module(struct snapshot *snapshot, const char *wanted,
		       struct error *error)
{
	struct snapshot *after;
	int result;

	if (read_table(snapshot, "status", error))
		return -1;
	for_each_schema(schema)
		if (schema->origin == ORIGIN_MODULE && is_wanted(schema, wanted) &&
		    read_table(snapshot, schema->name, error))
			return -1;
	after = snapshot_new();
	result = read_table(after, "status", error) ?:
		 !streq(snapshot_value(snapshot, "status", "epoch"),
			snapshot_value(after, "status", "epoch"));
	take_grid(snapshot, after);
	snapshot_free(after);
	return result;
}

static void read_interfaces(struct snapshot *into)
{
	struct error error;

	read_table(into, "interfaces", &error);
}

static void read_host(struct snapshot *snapshot, const char *wanted, const struct focus *focus)
{
	add_parameters(snapshot);
	netns_discover(snapshot);
	find_pods(snapshot, read_interfaces);
	if (focus)
		survey_namespaces(snapshot, focus);
	if (has_word(wanted, "evidence") || has_word(wanted, "everything"))
		with_past_rows(snapshot, gather_evidence);
	else if (has_word(wanted, "vitals"))
		gather_vitals(snapshot);
	if (has_word(wanted, "services") || has_word(wanted, "everything"))
		with_past_rows(snapshot, find_services);
}

struct snapshot *snapshot_take_for(const char *wanted, const struct focus *focus,
				   struct error *error)
{
	for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
		struct snapshot *snapshot = snapshot_new();
		int result;

		add_host(snapshot);
		result = read_module(snapshot, wanted, error);
		if (!result) {
			read_host(snapshot, wanted, focus);
			return snapshot;
		}
		snapshot_free(snapshot);
		if (result < 0)
			return NULL;
	}
	fail(error, "the module was reset during each of %d attempts to read it",
	     ATTEMPTS);
	return NULL;
}

struct snapshot *snapshot_take(const char *wanted, struct error *error)
{
	return snapshot_take_for(wanted, NULL, error);
}
