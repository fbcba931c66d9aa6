// SPDX-License-Identifier: GPL-2.0
/* The command line: options, dispatch and help. */
#include <errno.h>
#include <getopt.h>
#include <stdlib.h>

#include "commands/frame.h"
#include "commands/period.h"
#include "commands/program.h"
#include "output/text.h"

static const struct command *const commands[] = {
	&drops_command, &why_command, &history_command,
	&top_command, &flows_command, &tcp_command,
	&stacks_command, &pcap_command, &latency_command, &times_command,
	&mem_command, &metrics_command, &save_command, &status_command,
};

#define COMMON_OPTIONS "json input since until dev netns verbose help version"

enum {
	OPT_SINCE = 256, OPT_DEV, OPT_NETNS, OPT_BY, OPT_FORMAT, OPT_FOLDED,
	OPT_PAYLOADS, OPT_ADDR, OPT_PORT, OPT_UNTIL, OPT_FINDINGS, OPT_STATE,
};

static const struct option long_options[] = {
	{ "json", no_argument, NULL, 'j' },
	{ "input", required_argument, NULL, 'i' },
	{ "since", required_argument, NULL, OPT_SINCE },
	{ "until", required_argument, NULL, OPT_UNTIL },
	{ "dev", required_argument, NULL, OPT_DEV },
	{ "netns", required_argument, NULL, OPT_NETNS },
	{ "addr", required_argument, NULL, OPT_ADDR },
	{ "port", required_argument, NULL, OPT_PORT },
	{ "verbose", no_argument, NULL, 'v' },
	{ "help", no_argument, NULL, 'h' },
	{ "version", no_argument, NULL, 'V' },
	{ "all", no_argument, NULL, 'a' },
	{ "by", required_argument, NULL, OPT_BY },
	{ "format", required_argument, NULL, OPT_FORMAT },
	{ "folded", no_argument, NULL, OPT_FOLDED },
	{ "payloads", no_argument, NULL, OPT_PAYLOADS },
	{ "output", required_argument, NULL, 'o' },
	{ "findings", no_argument, NULL, OPT_FINDINGS },
	{ "state", required_argument, NULL, OPT_STATE },
	{ "write", required_argument, NULL, 'w' },
	{ "interval", required_argument, NULL, 'd' },
	{}
};

static const char common_help[] =
	"\nOptions of every report:\n"
	"  -j, --json        one JSON document\n"
	"  -i, --input FILE  read a saved file, not the module; - is stdin\n"
	"  --since FILE      only the change since a saved file\n"
	"  --dev NAME        only that device\n"
	"  --netns NAME      only that namespace or pod, by name or inode\n"
	"  -v, --verbose     always show the lost entries\n"
	"  -- PROGRAM...     only what happens while it runs\n";

#define TRAFFIC_OPTIONS "addr port"

static const char traffic_help[] =
	"\nChoosing traffic, by either end, before or after NAT:\n"
	"  --addr PREFIX     only that address, or a prefix such as 192.0.2.0/24\n"
	"  --port N          only that port\n";

static const char period_help[] =
	"\nChoosing a period from the history, in this machine's time zone:\n"
	"  --since WHEN      from 03:10, \"2026-12-01 03:10:30\", yesterday or 15m\n"
	"  --until WHEN      until such a time\n";

/* Returns "why, flows, pcap": the commands that have a past, or else flows. */
static const char *list_commands(bool with_past)
{
	const char *list = "";

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (with_past ? commands[i]->has_past : commands[i]->has_flows)
			list = strf("%s%s%s", list, *list ? ", " : "",
				    commands[i]->name);
	return list;
}

static const char *commands_with_past(void)
{
	return list_commands(true);
}

static const char *commands_with_flows(void)
{
	return list_commands(false);
}

static void print_help(const struct command *command)
{
	if (command) {
		printf("Usage: netdropmon %s%s%s [OPTIONS] [-- PROGRAM...]\n\n%s%s%s%s",
		       command->name, command->usage ? " " : "",
		       command->usage ?: "", command->help,
		       command->has_past ? period_help : "",
		       command->has_flows ? traffic_help : "", common_help);
		return;
	}
	puts("Usage: netdropmon [COMMAND] [OPTIONS] [-- PROGRAM...]\n\n"
	     "Shows where this host dropped packets, and where they waited.\n\n"
	     "Commands:");
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		printf("  %-9s%s\n", commands[i]->name, commands[i]->summary);
	printf("%s%s  These two are for: %s.\n%s  These two are for: %s.\n\nExamples:\n"
	       "  netdropmon why\n"
	       "  netdropmon why --since 03:10 --until 03:20\n"
	       "  netdropmon flows --addr 192.0.2.7 --port 443\n"
	       "  netdropmon drops --netns web -- curl -s http://192.0.2.1/\n"
	       "  netdropmon save incident.txt\n\n"
	       "See also netdropmon COMMAND --help, netdropmon --version and netdropmon(8).\n",
	       common_help, period_help, commands_with_past(), traffic_help,
	       commands_with_flows());
}

void bad_usage(const struct options *options, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	complain("%s", arena_vprintf(&scratch, format, args));
	va_end(args);
	fprintf(stderr, "Try netdropmon %s%s--help.\n",
		options->command ? options->command->name : "",
		options->command ? " " : "");
	exit(EXIT_USAGE);
}

static const struct command *find_command(const struct options *options,
					  const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (streq(commands[i]->name, name))
			return commands[i];
	bad_usage(options, "unknown command \"%s\"", name);
}

static const char *option_name(int code)
{
	const struct option *option = long_options;

	while (option->name && option->val != code)
		option++;
	return option->name;
}

static const char **value_of(struct options *options, int code)
{
	switch (code) {
	case 'i':
		return &options->input;
	case OPT_SINCE:
		return &options->since;
	case OPT_UNTIL:
		return &options->until;
	case OPT_DEV:
		return &options->dev;
	case OPT_NETNS:
		return &options->netns;
	case OPT_ADDR:
		return &options->addr;
	case OPT_PORT:
		return &options->port;
	case OPT_BY:
		return &options->by;
	case OPT_FORMAT:
		return &options->format;
	case 'o':
	case 'w':
		return &options->output;
	case OPT_STATE:
		return &options->state;
	case 'd':
		return &options->interval;
	}
	return NULL;
}

/* Keeps an argument, so that a message can suggest the whole command again. */
static void remember(struct options *options, const char *argument)
{
	options->other_arguments = strf("%s %s", options->other_arguments,
					shell_quote(text_escape(argument)));
}

/* Returns the long names of the options that were given. */
static const char *read_options(struct options *options, int argc, char **argv)
{
	const char *given = "", **value;
	int code;

	while ((code = getopt_long(argc, argv, ":ji:vhVao:w:d:", long_options,
				   NULL)) != -1) {
		if (code == ':')
			bad_usage(options, "%s needs a value", argv[optind - 1]);
		if (code == '?')
			bad_usage(options, "unknown option %s",
				  optopt && !option_name(optopt) ?
				  strf("-%c", optopt) : argv[optind - 1]);
		value = value_of(options, code);
		if (value && (*value || !*optarg))
			bad_usage(options, "--%s takes one value",
				  option_name(code));
		if (value)
			*value = optarg;
		if (has_word(given, option_name(code)))
			continue;
		given = strf("%s %s", given, option_name(code));
		if (code == 'i' || code == OPT_SINCE || code == OPT_UNTIL)
			continue;
		remember(options, strf("--%s", option_name(code)));
		if (value)
			remember(options, optarg);
	}
	options->json = has_word(given, "json");
	options->verbose = has_word(given, "verbose");
	options->all = has_word(given, "all");
	options->folded = has_word(given, "folded");
	options->payloads = has_word(given, "payloads");
	options->findings = has_word(given, "findings");
	options->words = argv + optind;
	return given;
}

static void check_traffic(struct options *options)
{
	struct error error;

	if ((options->addr || options->port) && !options->command->has_flows)
		bad_usage(options, "%s cannot choose traffic by --%s; these can: %s",
			  options->command->name, options->addr ? "addr" : "port",
			  commands_with_flows());
	if (options->addr &&
	    traffic_set_prefix(&options->traffic, options->addr, &error))
		bad_usage(options, "--addr: %s", error.text);
	if (options->port &&
	    traffic_set_port(&options->traffic, options->port, &error))
		bad_usage(options, "--port: %s", error.text);
}

static void check_options(struct options *options, const char *given)
{
	const struct command *command = options->command;
	const char *name;

	while ((name = next_word(&given)))
		if (!has_word(COMMON_OPTIONS " " TRAFFIC_OPTIONS, name) &&
		    !has_word(command->options, name))
			bad_usage(options, "%s does not take --%s",
				  command->name, name);
	check_traffic(options);
	if (*options->words && !has_word(command->options, "words"))
		bad_usage(options, "unexpected argument \"%s\"", *options->words);
	if (options->program && !*options->program)
		bad_usage(options, "-- needs a program to run");
	if (options->program && (options->input || options->since || options->until))
		bad_usage(options,
			  "a program sets the period itself, so it cannot go with -i, --since or --until");
	if (streq(options->input ?: "", "-") && streq(options->since ?: "", "-"))
		bad_usage(options, "-i and --since cannot both read stdin");
	if (options->json && !command->print_json)
		bad_usage(options, "%s has a format of its own, and no JSON",
			  command->name);
	check_period(options);
	if (asks_for_period(options) && !command->has_past)
		bad_usage(options, "%s has no history, and so takes no time; these do: %s",
			  command->name, commands_with_past());
	if (command->check)
		command->check(options);
}

/* Ends our arguments at "--", and returns how many there are. */
static int split_program(struct options *options, int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		if (streq(argv[i], "--")) {
			argv[i] = NULL;
			options->program = argv + i + 1;
			return i;
		}
	}
	return argc;
}

int main(int argc, char **argv)
{
	struct options options = { .other_arguments = "" };
	const char *given;
	bool help;

	given = read_options(&options, split_program(&options, argc, argv), argv);
	help = *options.words && streq(*options.words, "help");
	options.words += help;
	if (*options.words)
		options.command = find_command(&options, *options.words++);
	if (has_word(given, "version")) {
		puts("netdropmon " VERSION);
	} else if (help || has_word(given, "help")) {
		print_help(options.command);
	} else {
		options.command = options.command ?: &drops_command;
		check_options(&options, given);
		for (char **word = options.words; *word; word++)
			remember(&options, *word);
		(options.command->run ?: run_report)(&options);
	}
	if (fflush(stdout) || ferror(stdout))
		die(EXIT_TROUBLE, "cannot write the report: %s", strerror(errno));
	return program_verdict();
}
