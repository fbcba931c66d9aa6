// SPDX-License-Identifier: GPL-2.0
/* The programs that keep rules, by the names that they give to tables and chains. */
#include "host/firewall/record.h"
#include "match.h"

static const struct manager {
	const char *name, *tables, *chains;
	const char *policies;	/* the base chains whose policy it sets to drop */
} managers[] = {
	{ "fail2ban", "f2b-table", "f2b-*", "" },
	{ "firewalld", "firewalld", "", "" },
	{ "ufw", "", "ufw-*|ufw6-*", "*" },
	{ "calico", "calico", "cali-*", "" },
	{ "kube-proxy", "kube-proxy",
	  "KUBE-*SERVICES|KUBE-FORWARD|KUBE-IPVS-*|KUBE-PROXY-FIREWALL|KUBE-SOURCE-RANGES-*", "" },
	{ "docker", "docker-bridges", "DOCKER|DOCKER-ISOLATION*|DOCKER-FORWARD|DOCKER-INTERNAL",
	  "FORWARD" },
};

static bool has_chain_of(const struct rule_table *table, const struct manager *manager,
			 const struct ruleset *ruleset)
{
	for (const struct chain *chain = ruleset->chains; chain; chain = chain->next)
		if (chain->table == table && matches(manager->chains, chain->name))
			return true;
	return false;
}

const char *manager_of(const struct ruleset *ruleset, const struct rule *rule)
{
	const struct chain *chain = rule->chain;

	for (size_t i = 0; i < ARRAY_SIZE(managers); i++) {
		const struct manager *manager = &managers[i];

		if (matches(manager->tables, chain->table->name) ||
		    matches(manager->chains, chain->name) ||
		    (!rule->number && matches(manager->policies, chain->name) &&
		     has_chain_of(chain->table, manager, ruleset)))
			return manager->name;
	}
	return NULL;
}
