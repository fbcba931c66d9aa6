// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <sys/vfs.h>
#include <time.h>
#include <unistd.h>

#include "host/live.h"
#include "host/namespaces.h"
#include "host/visit.h"
#include "model/file.h"
#include "model/parse.h"
#include "output/text.h"

#define DEBUGFS		"/sys/kernel/debug"
#define SYSFS_MODULE	"/sys/module/netdropmon"
#define ATTEMPTS	3

static const char *module_directory(void)
{
	const char *chosen = getenv("NETDROPMON_DIR");

	return chosen && *chosen ? chosen : NULL;
}

/* debugfs gives a user EACCES whether or not we are loaded, so ask sysfs. */
static int explain(const char *path, int cause, struct error *error)
{
	const char *cmdline = file_read_value("/proc/cmdline") ?: "";
	struct statfs fs;

	if (module_directory() ||
	    (cause != ENOENT && cause != EACCES && cause != EPERM))
		return fail(error, "cannot read %s: %s", path, strerror(cause));
	if (access(SYSFS_MODULE, F_OK))
		return fail(error,
			    "the module is not loaded; load it with: sudo modprobe netdropmon (or insmod netdropmon.ko)");
	if (has_word(cmdline, "debugfs=off") ||
	    has_word(cmdline, "debugfs=no-mount"))
		return fail(error,
			    "debugfs is turned off; boot without debugfs= on the kernel's command line");
	if (statfs(DEBUGFS, &fs) || fs.f_type != DEBUGFS_MAGIC)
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
	const char *path = strf("%s/%s", module_directory() ?:
				DEBUGFS "/netdropmon", name);
	bool is_status = streq(name, "status");
	struct error cause;
	size_t len;
	char *text;
	int failed;

	text = file_read(path, &len);
	/* An earlier module may lack a file. An unload shows in status. */
	if (!text)
		return errno == ENOENT && !is_status ? 0 :
		       explain(path, errno, error);
	failed = is_status ? parse_status(snapshot, text, len, &cause) :
			     parse_table(snapshot, name, text, len, &cause);
	free(text);
	return failed ? fail(error, "%s: %s", path, cause.text) : 0;
}

static void add_parameters(struct snapshot *snapshot)
{
	const char *names = "entries latency_entries sample latency slow_us snaplen match";
	const char *name, *value;

	snapshot_add(snapshot, "parameters", "KEY VALUE");
	while ((name = next_word(&names))) {
		value = file_read_value(strf(SYSFS_MODULE "/parameters/%s", name));
		if (value)
			snapshot_set(snapshot, "parameters", name,
				     text_spaced(text_escape(value)));
	}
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
}

/* Returns 1 if a reset or a reload came between the files. */
static int read_module(struct snapshot *snapshot, const char *wanted,
		       struct error *error)
{
	struct snapshot *after;
	const char *name;
	int result;

	if (read_table(snapshot, "status", error))
		return -1;
	while ((name = next_word(&wanted)))
		if (!streq(name, "evidence") && !snapshot_has(snapshot, name) &&
		    read_table(snapshot, name, error))
			return -1;
	after = snapshot_new();
	result = read_table(after, "status", error) ?:
		 !streq(snapshot_value(snapshot, "status", "epoch"),
			snapshot_value(after, "status", "epoch"));
	snapshot_free(after);
	return result;
}

struct snapshot *snapshot_take(const char *wanted, struct error *error)
{
	/* Filters find devices in drops; differences need the histograms. */
	wanted = strf("drops %s %s", wanted,
		      has_word(wanted, "latency") ? "histograms" : "");
	for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
		struct snapshot *snapshot = snapshot_new();
		int result;

		add_host(snapshot);
		result = read_module(snapshot, wanted, error);
		if (!result) {
			add_parameters(snapshot);
			netns_discover(snapshot);
			if (has_word(wanted, "evidence"))
				gather_evidence(snapshot);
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
