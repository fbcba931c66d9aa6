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
#include <unistd.h>
#include <linux/netfilter.h>

#include "host/firewall/words.h"
#include "model/file.h"

#define TOOL_SECONDS	10
#define TOOL_PATH	"/usr/local/sbin:/usr/sbin:/usr/bin:/sbin:/bin"

static _Noreturn void become(const char *const *command, int output)
{
	int null = open("/dev/null", O_RDWR);

	dup2(output, STDOUT_FILENO);
	dup2(null, STDIN_FILENO);
	dup2(null, STDERR_FILENO);
	clearenv();
	setenv("PATH", TOOL_PATH, 1);
	alarm(TOOL_SECONDS);
	execvp(command[0], (char *const *)command);
	_exit(127);
}

/* What the command printed, for free(), or NULL if it failed. */
static char *output_of(const char *const *command)
{
	int ends[2], status = -1;
	char *text;
	size_t len;
	pid_t child;

	if (pipe2(ends, O_CLOEXEC))
		return NULL;
	child = fork();
	if (!child)
		become(command, ends[1]);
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
		if (!isalpha(*at) && (at == name || !(isdigit(*at) || strchr("_-", *at))))
			return false;
	return true;
}

/* A name that is one of nft's keywords fails too, and then all tables are listed. */
static void quote_by_nft(struct ruleset *ruleset, const struct rule_table *table)
{
	const char *family = family_name(table->family);
	const char *const one[] = { "nft", "-ast", "list", "table", family, table->name, NULL };
	const char *const all[] = { "nft", "-ast", "list", "ruleset", family, NULL };
	char *text = (is_plain_name(table->name) ? output_of(one) : NULL) ?: output_of(all);

	if (text)
		quote_from_nft(ruleset, table, text);
	free(text);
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
	text = output_of(save);
	/* A handle stays with its rule, but a number does not. */
	quoted = text && !table_has_moved(ruleset, table) &&
		 quote_from_iptables(ruleset, table, text);
	free(text);
	return quoted;
}

static bool has_named_rule(const struct ruleset *ruleset, const struct rule_table *table)
{
	for (const struct chain *chain = ruleset->chains; chain; chain = chain->next)
		for (unsigned int i = 0; chain->table == table && i < chain->nr_rules; i++)
			if (chain->rules[i]->row)
				return true;
	return false;
}

void quote_rules(struct ruleset *ruleset)
{
	for (const struct rule_table *table = ruleset->tables; table; table = table->next) {
		if (!has_named_rule(ruleset, table) ||
		    (table->tool != TOOL_NFT && quote_by_iptables(ruleset, table)))
			continue;
		if (table->tool != TOOL_IPTABLES_LEGACY)
			quote_by_nft(ruleset, table);
	}
}
