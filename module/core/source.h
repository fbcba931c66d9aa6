/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A source is one kind of event, and everything that is kept about it. It lives
 * in a folder NAME, defines ndm_NAME_source, and is named in the list in Kbuild.
 */
#ifndef NDM_SOURCE_H
#define NDM_SOURCE_H

#include "core/component.h"
#include "core/probe.h"

/**
 * struct ndm_file - a file in debugfs
 * @name: its name
 * @show: writes all of it, under the collector's lock, just after a collection
 */
struct ndm_file {
	const char *name;
	void (*show)(struct ndm_text *text);
};

/**
 * struct ndm_source - what the rest of the module knows of a source
 * @components: its tables, counters and status keys; the list ends with NULL
 * @files: its files; the list ends with an empty entry
 * @summarize: optional; adds an empty line and then its own to the summary file,
 *	under the collector's lock. core/summary.h helps to keep them short.
 * @probes: optional; its tracepoints, likewise. They are looked up at load, and
 *	the status file shows which are attached and which are missing.
 * @start: optional; puts its parameters in force and attaches @probes. On
 *	failure it leaves no probe running.
 * @stop: optional; detaches @probes
 *
 * The components of all sources are set up before the first @start, and exit
 * after the last @stop. Both run under the kernel's lock for our parameters.
 */
struct ndm_source {
	struct ndm_component *const *components;
	const struct ndm_file *files;
	void (*summarize)(struct ndm_text *text);
	struct ndm_probe *probes;
	int (*start)(void);
	void (*stop)(void);
};

/* Kbuild defines NDM_SOURCES(x) as x(drops) x(latency) and so on. */
#define NDM_DECLARE_SOURCE(name) extern const struct ndm_source ndm_##name##_source;
NDM_SOURCES(NDM_DECLARE_SOURCE)

#endif
