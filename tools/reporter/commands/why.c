// SPDX-License-Identifier: GPL-2.0
/* netdropmon why */
#include "commands/command.h"
#include "why/built_in.h"
#include "why/findings.h"

static void print(struct evidence *evidence, struct findings *findings, void *context)
{
	const struct options *options = context;

	if (options->json)
		print_findings_json(evidence, findings, options->all);
	else
		print_findings(evidence, findings, options->all);
}

static void report(struct snapshot *snapshot, const struct options *options)
{
	with_findings(snapshot, print, (void *)options);
}

const struct command why_command = {
	.name = "why",
	.summary = "ranked findings: what was lost, whose it was, and what to try",
	.usage = "[--all]",
	.help = "Explains drops, long waits, and TCP's retransmits and resets, from the module's\n"
		"tables and from the counters, sockets and settings of the host's namespaces. It\n"
		"changes no setting.\n"
		"\n"
		"  -a, --all  every finding, also past the first 20 and the minor ones;\n"
		"             on a large host, also read the namespaces that seem quiet\n"
		"\n"
		"Examples:\n"
		"  netdropmon why               since the module was loaded or reset\n"
		"  netdropmon why -- sleep 10   only what is happening now\n"
		"  netdropmon why --since 15m   the last quarter of an hour\n"
		"  netdropmon why --netns blue  what blue lost, anywhere on this host\n",
	.options = "all",
	.tables =
		"drops bypass totals flows stacks latency histograms napi timeline tcp tcp_flows netns evidence",
	.losses = "drop_rows bypass_rows devices symbols",
	.has_flows = true,
	.filters_itself = true,
	.has_past = true,
	.shows_times = true,
	.print = report,
	.print_json = report,
};
