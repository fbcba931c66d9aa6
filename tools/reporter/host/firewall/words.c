// SPDX-License-Identifier: GPL-2.0
/*
 * Running nft or iptables-save. It is a process of its own because a tool that is
 * older than the ruleset can crash on it, and then the rule just has no words.
 */
#include <ctype.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <linux/netfilter.h>

#include "host/firewall/words.h"
#include "model/file.h"

#define FEW_CHAINS	3
#define TOOL_SECONDS	10	/* for all the tools of one namespace */
#define TOOL_PATH	"/usr/local/sbin:/usr/sbin:/usr/bin:/sbin:/bin"

static _Noreturn void become(const char *const *command, int output, unsigned int seconds)
{
	int null = open("/dev/null", O_RDWR);

	dup2(output, STDOUT_FILENO);
	dup2(null, STDIN_FILENO);
	dup2(null, STDERR_FILENO);
	clearenv();
	setenv("PATH", TOOL_PATH, 1);
	alarm(seconds);
	execvp(command[0], (char *const *)command);
	_exit(127);
}

/* What the command printed, for free(), or NULL if it failed. */
static char *output_of(const struct ruleset *ruleset, const char *const *command)
{
	uint64_t now = clock_ns(CLOCK_MONOTONIC);
	int ends[2], status = -1;
	char *text;
	size_t len;
	pid_t child;

	if (now >= ruleset->quote_until_ns || pipe2(ends, O_CLOEXEC))
		return NULL;
	child = fork();
	if (!child)
		become(command, ends[1], (ruleset->quote_until_ns - now) / NS_PER_SEC + 1);
	close(ends[1]);
	text = file_read_fd(ends[0], &len);
	close(ends[0]);
	if (child > 0)
		waitpid(child, &status, 0);
	if (!status)
		return text;
	free(text);
	return NULL;
}

/* nft reads its arguments as a script, so only a plain name may be one. */
static bool is_plain_name(const char *name)
{
	for (const char *at = name; *at; at++)
		if (!isalnum((unsigned char)*at) && !strchr("_-./", *at))
			return false;
	return isalpha((unsigned char)*name);
}

static bool quote_by_command(struct ruleset *ruleset, const struct rule_table *table,
			     const char *const *command)
{
	char *text = output_of(ruleset, command);

	if (!text)
		return false;
	quote_from_nft(ruleset, table, text);
	free(text);
	return true;
}

static bool has_named_rule(const struct chain *chain)
{
	for (unsigned int i = 0; i < chain->nr_rules; i++)
		if (chain->rules[i]->row)
			return true;
	return false;
}

/* Finds the table's chains that have a named rule, and keeps the first few of them. */
static size_t find_named_chains(const struct ruleset *ruleset, const struct rule_table *table,
				const struct chain *few[FEW_CHAINS])
{
	size_t count = 0;

	for (const struct chain *chain = ruleset->chains; chain; chain = chain->next)
		if (chain->table == table && has_named_rule(chain) && count++ < FEW_CHAINS)
			few[count - 1] = chain;
	return count;
}

/* nft takes long over a large table. A name that is one of its keywords makes it fail. */
static void quote_by_nft(struct ruleset *ruleset, const struct rule_table *table,
			 const struct chain *const *chains, size_t count)
{
	const char *family = family_name(table->family);
	const char *const whole[] = { "nft", "-ast", "list", "table", family, table->name, NULL };
	const char *const all[] = { "nft", "-ast", "list", "ruleset", family, NULL };
	bool done = count <= FEW_CHAINS && is_plain_name(table->name);

	for (size_t i = 0; done && i < count; i++) {
		const char *const one[] = {
			"nft", "-ast", "list", "chain", family, table->name, chains[i]->name, NULL,
		};

		done = is_plain_name(chains[i]->name) && quote_by_command(ruleset, table, one);
	}
	if (!done && !(is_plain_name(table->name) && quote_by_command(ruleset, table, whole)))
		quote_by_command(ruleset, table, all);
}

static bool quote_by_iptables(struct ruleset *ruleset, const struct rule_table *table)
{
	/* The tools for ARP and for bridges always list all tables. */
	bool is_ip = table->family == NFPROTO_IPV4 || table->family == NFPROTO_IPV6;
	const char *const save[] = {
		strf("%s-save", tool_name(table)), is_ip ? "-t" : NULL, table->name, NULL,
	};
	bool quoted;
	char *text;

	/* iptables-nft asks nft_compat about each of its extensions, which would load it. */
	if (table->tool == TOOL_IPTABLES_NFT && !kernel_has("nft_compat"))
		return false;
	text = output_of(ruleset, save);
	/* A handle stays with its rule, but a number does not. */
	quoted = text && !table_has_moved(ruleset, table) &&
		 quote_from_iptables(ruleset, table, text);
	free(text);
	return quoted;
}

void quote_rules(struct ruleset *ruleset)
{
	ruleset->quote_until_ns = clock_ns(CLOCK_MONOTONIC) + TOOL_SECONDS * NS_PER_SEC;
	for (const struct rule_table *table = ruleset->tables; table; table = table->next) {
		const struct chain *chains[FEW_CHAINS];
		size_t count = find_named_chains(ruleset, table, chains);

		if (!count || (table->tool != TOOL_NFT && quote_by_iptables(ruleset, table)))
			continue;
		if (table->tool != TOOL_IPTABLES_LEGACY)
			quote_by_nft(ruleset, table, chains, count);
	}
}
