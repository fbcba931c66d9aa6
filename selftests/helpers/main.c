// SPDX-License-Identifier: GPL-2.0
/* The command line. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "traffic.h"

#define MAX_OPTIONS 32

static struct mode *modes;
static char *options[MAX_OPTIONS + 1];

void add_mode(struct mode *mode)
{
	mode->next = modes;
	modes = mode;
}

long number(const char *text)
{
	char *end;
	long value = strtol(text, &end, 0);

	if (end == text || *end)
		errx(1, "\"%s\" is not an integer", text);
	return value;
}

const char *option_text(const char *name, const char *otherwise)
{
	size_t len = strlen(name);

	for (char **given = options; *given; given++)
		if (!strncmp(*given, name, len) && (*given)[len] == '=')
			otherwise = *given + len + 1;
	return otherwise;
}

long option(const char *name, long otherwise)
{
	const char *text = option_text(name, NULL);

	return text ? number(text) : otherwise;
}

static void check_option(const struct mode *mode, const char *given)
{
	char key[64];

	snprintf(key, sizeof(key), "[%.*s=", (int)strcspn(given, "="), given);
	if (!strstr(mode->usage, key) && !strstr("[ns= [cpu=", key))
		errx(1, "%s has no option %s", mode->name, given);
}

/* Moves the options out of args, and returns how many arguments remain. */
static int take_options(const struct mode *mode, char **args)
{
	int nr_options = 0, nr_args = 0;

	for (char **arg = args; *arg; arg++) {
		if (!strchr(*arg, '=')) {
			args[nr_args++] = *arg;
			continue;
		}
		check_option(mode, *arg);
		if (nr_options == MAX_OPTIONS)
			errx(1, "more than %d options", MAX_OPTIONS);
		options[nr_options++] = *arg;
	}
	args[nr_args] = NULL;
	return nr_args;
}

int main(int argc, char **argv)
{
	const struct mode *mode;

	for (mode = modes; mode; mode = mode->next)
		if (argc > 1 && !strcmp(argv[1], mode->name))
			break;
	if (!mode) {
		puts("traffic MODE ... [ns=NAME] [cpu=NUMBER]\n");
		for (mode = modes; mode; mode = mode->next)
			printf("%s %s\n", mode->name, mode->usage);
		return 1;
	}
	if (take_options(mode, argv + 2) < mode->min_args)
		errx(1, "usage: %s %s", mode->name, mode->usage);
	if (option_text("ns", NULL))
		enter_netns(option_text("ns", NULL));
	if (option("cpu", -1) >= 0)
		pin_to_cpu(option("cpu", -1));
	mode->run(argv + 2);
	return 0;
}
