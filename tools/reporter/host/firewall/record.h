/* SPDX-License-Identifier: GPL-2.0 */
/* Writing what was found into the snapshot; see model/tables/firewall.c. */
#ifndef HOST_FIREWALL_RECORD_H
#define HOST_FIREWALL_RECORD_H

#include "host/firewall/judge.h"

/* Adds the verdict, and each rule that it is the first to name. Returns its row. */
struct row *record_judgement(const struct sample *sample, const struct judgement *judgement);
/* Lists the base chains of nftables. */
void record_chains(struct visit *visit, const struct ruleset *ruleset);

/* managers.c: the program that keeps the rule, such as "docker", or NULL. */
const char *manager_of(const struct ruleset *ruleset, const struct rule *rule);

/* listeners.c: whether a socket waits on the flow's port. @ports keeps what was read. */
bool has_listener(struct map *ports, const struct row *flow);

#endif
