/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of "netdropmon metrics" that do not come from the module's files alone. */
#ifndef COMMANDS_METRICS_H
#define COMMANDS_METRICS_H

#include "commands/exporter.h"

/* The kernel's own signs of an outage. */
void export_vitals(struct exporter *to);

void export_findings(struct exporter *to);
/*
 * Returns what happened since the snapshot in the file @state, and puts the
 * present one there. With no earlier one to go by, nothing has happened yet.
 */
struct snapshot *since_last_run(const char *state, const char *tables);

#endif
