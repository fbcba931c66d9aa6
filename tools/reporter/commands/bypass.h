/* SPDX-License-Identifier: GPL-2.0 */
/* The drops that XDP and devices reported, as a part of other commands' reports. */
#ifndef COMMANDS_BYPASS_H
#define COMMANDS_BYPASS_H

#include "commands/command.h"

struct exporter;

/* Returns COUNT by CLASS, over "drops" and "bypass", with each packet once. */
struct table *sum_classes(const struct snapshot *snapshot);
/* These two may remove the noise from the snapshot's table. */
void print_bypass(struct snapshot *snapshot, const struct options *options,
		  bool follows_table);
void json_bypass(struct snapshot *snapshot, const struct options *options);
void export_bypass(struct exporter *to);

#endif
