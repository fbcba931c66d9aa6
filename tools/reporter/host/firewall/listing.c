// SPDX-License-Identifier: GPL-2.0
#include "host/firewall/words.h"

#define MAX_WORDS_LEN	400

static void quote(const struct rule *rule, const char *words)
{
	if (strlen(words) > MAX_WORDS_LEN)
		words = strf("%.*s...", MAX_WORDS_LEN, words);
	row_set_raw(rule->row, "WORDS", words);
}

/* In a table "filter": "\t\tip saddr 192.0.2.1 drop # handle 7" */
void quote_from_nft(struct ruleset *ruleset, const struct rule_table *table, char *text)
{
	const char *heading = strf(" %s {", table->name);
	struct map named = {};
	bool inside = false;
	char *line, *mark;

	for (const struct chain *chain = ruleset->chains; chain; chain = chain->next)
		for (unsigned int i = 0; chain->table == table && i < chain->nr_rules; i++)
			if (chain->rules[i]->row)
				*map_slot(&named, strf("# handle %" PRIu64,
						       chain->rules[i]->handle)) = chain->rules[i];
	while ((line = strsep(&text, "\n"))) {
		if (starts_with(line, "table "))
			inside = strstr(line, heading);
		mark = strrchr(line, '#');
		if (!inside || !starts_with(line, "\t\t") || !mark || !map_get(&named, mark))
			continue;
		mark[-1] = '\0';
		line += strspn(line, "\t");
		/* A rule that holds a chain of its own has its handle at the closing brace. */
		if (*line != '}')
			quote(map_get(&named, mark), line);
	}
	map_free(&named);
}

/* The lines of one chain, while they are being read. */
struct lines {
	unsigned int count;
	const char **words;
};

/* After "*filter": "-A INPUT -s 192.0.2.1/32 -j DROP" */
static void sort_lines(struct ruleset *ruleset, const struct rule_table *table, char *text,
		       struct map *by_chain)
{
	const struct chain *chain;
	struct lines *lines;
	bool inside = false;
	void **slot;
	char *line;

	while ((line = strsep(&text, "\n"))) {
		if (*line == '*')
			inside = streq(line + 1, table->name);
		if (!inside || !starts_with(line, "-A "))
			continue;
		chain = map_get(&table->chains,
				arena_strndup(&scratch, line + 3, strcspn(line + 3, " ")));
		if (!chain || !chain->nr_rules)
			continue;
		slot = map_slot(by_chain, chain->name);
		lines = *slot ?: arena_alloc(&ruleset->arena, sizeof(*lines));
		*slot = lines;
		if (!lines->words)
			lines->words = arena_alloc(&ruleset->arena, chain->nr_rules * sizeof(line));
		if (lines->count++ < chain->nr_rules)
			lines->words[lines->count - 1] = line;
	}
}

/* Only its place tells which rule a line is, so a chain's lines must all be there. */
bool quote_from_iptables(struct ruleset *ruleset, const struct rule_table *table, char *text)
{
	struct map by_chain = {};
	bool agrees = true;

	sort_lines(ruleset, table, text, &by_chain);
	for (const struct chain *chain = ruleset->chains; chain; chain = chain->next) {
		const struct lines *lines = map_get(&by_chain, chain->name);

		for (unsigned int i = 0; chain->table == table && i < chain->nr_rules; i++) {
			if (!chain->rules[i]->row)
				continue;
			if (lines && lines->count == chain->nr_rules)
				quote(chain->rules[i], lines->words[i]);
			else
				agrees = false;
		}
	}
	map_free(&by_chain);
	return agrees;
}
