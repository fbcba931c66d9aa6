/* SPDX-License-Identifier: GPL-2.0 */
/* A rule in the words of the tool that made it, from that tool's own listing. */
#ifndef HOST_FIREWALL_WORDS_H
#define HOST_FIREWALL_WORDS_H

#include "host/firewall/ruleset.h"

/* words.c: sets WORDS in the row of each rule that has a row, where it can. */
void quote_rules(struct ruleset *ruleset);

/* listing.c: each does so from what a tool printed for @table, and changes @text. */
void quote_from_nft(struct ruleset *ruleset, const struct rule_table *table, char *text);
/* Returns false if the listing does not agree with the rules. */
bool quote_from_iptables(struct ruleset *ruleset, const struct rule_table *table, char *text);

#endif
