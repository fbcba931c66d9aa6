// SPDX-License-Identifier: GPL-2.0
/* Commands that are not written yet. A real definition overrides each. */
#include "commands/command.h"
#include "why/why.h"

static void run_pending(const struct options *options)
{
	die(EXIT_TROUBLE, "%s is not written yet", options->command->name);
}

#define PENDING(word) __weak const struct command word##_command = \
	{ .name = #word, .summary = "", .help = "", .run = run_pending }
#define __weak __attribute__((weak))

PENDING(why);

__weak const struct table_spec why_tables[] = { {} };

__weak void why_gather(struct snapshot *snapshot)
{
}
