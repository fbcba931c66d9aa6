/* SPDX-License-Identifier: GPL-2.0 */
/* What surrounds every report: its scope, and what it is missing. */
#ifndef COMMANDS_FRAME_H
#define COMMANDS_FRAME_H

#include <stdio.h>

#include "commands/command.h"

/* "on eth0 in the 5m03s since load or reset", to end a sentence. */
const char *scope_words(const struct snapshot *snapshot);

/* Of status' causes, those in @causes (NULL: all) that lost anything. */
void print_losses(FILE *out, const struct snapshot *snapshot,
		  const char *causes, bool even_if_none);
void print_footer(FILE *out, const struct snapshot *snapshot,
		  const struct options *options);
void print_document(struct snapshot *snapshot, const struct options *options);

/* Acquires a snapshot and prints the command's report, as text or JSON. */
void run_report(const struct options *options);

#endif
