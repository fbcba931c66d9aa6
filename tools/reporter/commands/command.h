/* SPDX-License-Identifier: GPL-2.0 */
/* What a command is given, and what it declares. */
#ifndef COMMANDS_COMMAND_H
#define COMMANDS_COMMAND_H

#include "model/snapshot.h"

struct options {
	const struct command *command;
	const char *input, *since, *dev, *netns, *addr, *port;
	const char *since_time, *until;	/* a period; @since is then NULL */
	const char *by, *format, *output, *interval, *state;
	struct traffic traffic;	/* what @addr and @port stand for */
	bool json, verbose, all, folded, payloads, findings;
	bool for_programs;	/* stdout has a fixed format: notes go to stderr */
	char **words;		/* the arguments that are not options */
	/* The arguments other than the command, -i and the period, for a shell. */
	const char *other_arguments;
	char **program;		/* what follows "--", or NULL */
};

/**
 * struct command - a row of the table that drives dispatch and help
 * @name: as typed
 * @summary: its line in the list of commands
 * @usage: what follows the name in its help
 * @help: what it shows, its own options, and examples
 * @options: the long options that it takes, beside those of every report, and
 *	"words" if it takes other arguments
 * @tables: what it reads from a live host; see snapshot_take()
 * @losses: the causes, of status' lost_CAUSE, that its footer reports
 * @has_flows: it knows addresses and ports, and so takes --addr and --port
 * @has_past: the history has its tables, so it takes a time after --since
 * @shows_times: it reads the history even if it is given no period
 * @filters_itself: it gets every row, and applies snapshot->filter on its own
 * @check: refuses bad usage before anything is read or run; may be NULL
 * @select: narrows the snapshot, or fails, before any output; may be NULL
 * @print: prints the report, once differences and filters have been applied
 * @print_json: the same, as members of the document's open object
 * @run: replaces all of that, for a command that is no plain report
 */
struct command {
	const char *name, *summary, *usage, *help, *options, *tables, *losses;
	bool has_flows, has_past, shows_times, filters_itself;
	void (*check)(struct options *options);
	void (*select)(struct snapshot *snapshot, const struct options *options);
	void (*print)(struct snapshot *snapshot, const struct options *options);
	void (*print_json)(struct snapshot *snapshot,
			   const struct options *options);
	void (*run)(const struct options *options);
};

extern const struct command drops_command, why_command, history_command,
	top_command, flows_command, tcp_command, stacks_command, pcap_command,
	latency_command, times_command, mem_command, metrics_command,
	save_command, status_command;

/* Returns the snapshot that the options ask for, with @tables, or exits. */
struct snapshot *acquire(const struct options *options, const char *tables);
/* " --dev eth0", quoted for a shell, or "" if @value is NULL. */
const char *argument(const char *option, const char *value);
/* Finds the place that --dev and --netns name, and exits if there is none. */
void resolve_filter(struct filter *filter, const struct snapshot *snapshot,
		    const struct options *options);

/* Says what is wrong with the command line, and exits. */
__printf(2, 3) _Noreturn void bad_usage(const struct options *options,
					const char *format, ...);

#endif
