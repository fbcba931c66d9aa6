/* SPDX-License-Identifier: GPL-2.0 */
/* What surrounds every report: its scope, and what it is missing. */
#ifndef COMMANDS_FRAME_H
#define COMMANDS_FRAME_H

#include <stdio.h>

#include "commands/command.h"

#define PARAMETERS "/sys/module/netdropmon/parameters/"
#define LATENCY_LOSSES \
	"latency_rows tracker_full tracker_expired tracker_unmatched segmented deferred_free nmi"

/* Prints what the module could not record, for @causes, or for all if NULL. */
void print_losses(FILE *out, const struct snapshot *snapshot,
		  const char *causes, bool even_if_none);
/* Each prints a note if its parameter keeps something out of the report. */
void print_match_note(FILE *out, const struct snapshot *snapshot);
void print_latency_note(const struct snapshot *snapshot);
/*
 * Explains the "*" rows among @rows, if status' aged_@cause says it was ageing, or
 * if they are a period's.
 */
void print_ageing_note(const struct snapshot *snapshot, const struct table *rows,
		       const char *cause);

/* Prints the command's report with its footer, as text or JSON. */
void print_report(struct snapshot *snapshot, const struct options *options);
/* Gets the snapshot that the options ask for, and prints its report. */
void run_report(const struct options *options);

#endif
