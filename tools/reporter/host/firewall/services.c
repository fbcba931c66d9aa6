// SPDX-License-Identifier: GPL-2.0
/*
 * kube-proxy names a service where its address is matched: in iptables by the
 * rule's comment, and in nftables by the chain or comment of a map's element.
 * Each is followed from there to its endpoints, whose own rules have no comments
 * in a large cluster.
 */
#include <netinet/in.h>
#include <linux/netfilter.h>

#include "host/firewall/questions.h"
#include "host/firewall/run.h"
#include "host/firewall/services.h"
#include "match.h"
#include "model/address.h"
#include "model/flows.h"
#include "model/netns.h"
#include "model/pods.h"

#define IPTABLES_CHAINS	"KUBE-SERVICES|KUBE-EXTERNAL-SERVICES|KUBE-NODEPORTS"
#define NFTABLES_MAPS	"service-ips service-nodeports no-endpoint-services no-endpoint-nodeports"
/* The longest way is from FW by EXT and SVC to SEP. */
#define MAX_DEPTH	6
/* Any user can make a namespace with rules. 100,000 endpoints take under a million steps. */
#define MAX_STEPS	5000000
#define MAX_ROWS	20000
/* Each part of a concatenation in nftables takes a multiple of this. */
#define WORD		4

/**
 * struct reading - the search of one ruleset
 * @visit: to its namespace
 * @ruleset: its rules
 * @table: the snapshot's "services"
 * @mentioned: the addresses and ports of the snapshot's flows, each alone and as
 *	"ADDR PORT"
 * @service: a draft of the row for the service that is being followed
 * @seen: the chains that it has led to, each with the @serial of the last visit
 * @serial: counts the services
 * @depth: of the current chain
 * @steps: the rules and elements that have been looked at
 */
struct reading {
	struct visit *visit;
	struct ruleset *ruleset;
	struct table *table;
	struct map mentioned, seen;
	struct row *service;
	uintptr_t serial;
	unsigned int depth, steps;
};

static void mention(struct reading *reading, const struct row *row, const char *columns)
{
	const char *key = row_key(row, columns);

	*map_slot(&reading->mentioned, key) = reading;
	*map_slot(&reading->mentioned, strchr(key, ' ') + 1) = reading;
}

static void begin_reading(struct reading *reading)
{
	const struct snapshot *snapshot = reading->visit->snapshot;

	if (reading->service)
		return;
	reading->service = table_add(table_new(&scratch, "services",
					       schema_columns(schema_find("services"), 0)));
	visit_add(reading->visit, "services");
	for (const struct table *table = snapshot->tables; table; table = table->next) {
		bool has_flows = table_column(table, "DPORT") >= 0;
		bool has_nat = table_column(table, "ORIG_DPORT") >= 0;

		for (size_t i = 0; (has_flows || has_nat) && i < table->nr_rows; i++) {
			mention(reading, table->rows[i], "DST DPORT");
			mention(reading, table->rows[i], "ORIG_DST ORIG_DPORT");
		}
	}
}

static struct row *keep_service(struct reading *reading)
{
	struct row *row = table_add_copy(reading->table, reading->service);

	row_set(row, "NETNS", reading->visit->netns);
	return row;
}

static const char *port_text(const uint8_t *port)
{
	return strf("%u", port[0] << 8 | port[1]);
}

static size_t address_size(const struct rule_table *table)
{
	return table->family == NFPROTO_IPV6 ? 16 : 4;
}

static bool may_go_on(struct reading *reading)
{
	return ++reading->steps < MAX_STEPS && reading->table->nr_rows < MAX_ROWS;
}

static void note_endpoint(struct reading *reading, const uint8_t *address, size_t size,
			  const uint8_t *port)
{
	const char *text = address_text(address, size);
	struct row *row;

	if (!map_get(&reading->mentioned, strf("%s %s", text, port_text(port))))
		return;
	row = keep_service(reading);
	row_set(row, "TO_ADDR", text);
	row_set(row, "TO_PORT", port_text(port));
}

/* For a rule that translates to one address, and not by a map. */
static void note_target(struct reading *reading, const struct rule *rule)
{
	struct packet packet = {};
	struct run run = { reading->ruleset, NF_INET_PRE_ROUTING, &packet };
	struct bits address = run_register(&run, REGISTER_A, address_size(rule->chain->table));
	struct bits port = run_register(&run, REGISTER_B, 2);

	if (run_rule(&run, rule) != NO && bits_are_known(address) && bits_are_known(port))
		note_endpoint(reading, address.value, address.len, port.value);
}

static void follow(struct reading *reading, const struct chain *chain);

/* The map chooses among the chains of the endpoints, or among "ADDR . PORT". */
static void follow_element(const struct map_element *element, void *reading)
{
	if (!may_go_on(reading))
		return;
	if (element->verdict)
		follow(reading, element->verdict->chain);
	else if (element->data_len > WORD)
		note_endpoint(reading, element->data, element->data_len - WORD,
			      element->data + element->data_len - WORD);
}

static void follow_rule(struct reading *reading, const struct rule *rule)
{
	bool has_map = false;

	for (const struct op *op = rule->ops; op < rule->ops + rule->nr_ops; op++) {
		if (op->kind == OP_VERDICT)
			follow(reading, op->verdicts->chain);
		if (op->kind == OP_LOOKUP && (op->number || rule->dnat) && may_go_on(reading))
			has_map |= map_for_each(op->set, follow_element, reading);
	}
	if (!has_map && rule->dnat == (DNAT_ADDRESS | DNAT_PORT))
		note_target(reading, rule);
}

static void follow(struct reading *reading, const struct chain *chain)
{
	void **seen;

	if (!chain || reading->depth == MAX_DEPTH)
		return;
	seen = map_slot(&reading->seen, chain->name);
	if (*seen == (void *)reading->serial)
		return;
	*seen = (void *)reading->serial;
	reading->depth++;
	for (unsigned int i = 0; i < chain->nr_rules && may_go_on(reading); i++)
		follow_rule(reading, chain->rules[i]);
	reading->depth--;
}

/* @text starts with NAMESPACE/NAME. Returns false if it does not, or a part is NULL. */
static bool begin_service(struct reading *reading, const char *text, const char *lacks,
			  const char *address, const uint8_t *proto, const uint8_t *port)
{
	size_t len = text ? strcspn(text, "/: ") : 0;
	struct row *service;

	if (!len || text[len] != '/' || !proto || !port || !may_go_on(reading))
		return false;
	len += 1 + strcspn(text + len + 1, "/: ");
	begin_reading(reading);
	service = reading->service;
	reading->serial++;
	row_set_raw(service, "NAME", strf("%.*s", (int)len, text));
	row_set_raw(service, "LACKS", lacks);
	row_set(service, "L4PROTO", protocol_name(*proto));
	row_set(service, "ADDR", address);
	row_set(service, "PORT", port_text(port));
	if (map_get(&reading->mentioned,
		    row_key(service, is_known(address) ? "ADDR PORT" : "PORT")))
		keep_service(reading);
	return true;
}

/* The value that the rule demands of @field, or NULL. */
static const uint8_t *demanded(const struct rule *rule, struct field field)
{
	for (const struct op *op = rule->ops; op < rule->ops + rule->nr_ops; op++)
		if (op->kind == OP_EQUAL && !op->invert && op->field.offset == field.offset &&
		    op->len == field.len)
			return op->a;
	return NULL;
}

static void take_rule(struct reading *reading, const struct rule *rule)
{
	size_t size = address_size(rule->chain->table);
	const uint8_t *address = demanded(rule, address_field(size == 16, DESTINATION));
	const char *lacks = strstr(rule->comment ?: "", " has no ");

	/* Such a rule lets probes in, and is no way to the service. */
	if (strstr(rule->comment ?: "", " health check "))
		return;
	if (begin_service(reading, rule->comment, lacks ? lacks + strlen(" has no ") : NULL,
			  address ? address_text(address, size) : "*",
			  demanded(rule, FIELD(l4proto)), demanded(rule, DESTINATION_PORT)))
		follow_rule(reading, rule);
}

/*
 * The key is "ADDR . PROTO . PORT", for a node port without the first. The chain
 * is KIND-HASH-NAMESPACE/NAME/PROTO/PORTNAME. A service that lacks endpoints has
 * a comment instead, and is dropped if it has some on other nodes.
 */
static void take_element(const struct map_element *element, void *reading)
{
	const struct verdict *verdict = element->verdict;
	const char *name, *lacks = NULL;
	const uint8_t *proto;

	if (!verdict || !element->key || element->key_len < 2 * WORD)
		return;
	proto = element->key + element->key_len - 2 * WORD;
	if (verdict->chain && matches("*-*-*/*", verdict->chain->name)) {
		name = strchr(strchr(verdict->chain->name, '-') + 1, '-') + 1;
	} else {
		name = verdict->comment;
		lacks = verdict->action == ACTION_DROP ? "local endpoints" : "endpoints";
	}
	if (begin_service(reading, name, lacks, proto == element->key ? "*" :
			  address_text(element->key, proto - element->key), proto, proto + WORD))
		follow(reading, verdict->chain);
}

static bool was_read(const struct snapshot *snapshot, const char *netns)
{
	return table_find(snapshot_table(snapshot, "services"), "NETNS", netns);
}

void record_services(struct visit *visit, struct ruleset *ruleset)
{
	struct reading reading = { visit, ruleset, snapshot_table(visit->snapshot, "services") };
	const char *maps, *map;

	if (was_read(visit->snapshot, visit->netns))
		return;
	for (const struct chain *chain = ruleset->chains; chain; chain = chain->next)
		if (matches(IPTABLES_CHAINS, chain->name))
			for (unsigned int i = 0; i < chain->nr_rules; i++)
				take_rule(&reading, chain->rules[i]);
	for (struct rule_table *table = ruleset->tables; table; table = table->next)
		if (streq(table->name, "kube-proxy") && !table->dormant)
			for (maps = NFTABLES_MAPS; (map = next_word(&maps));)
				map_for_each(table_set(ruleset, table, map), take_element,
					     &reading);
	map_free(&reading.mentioned);
	map_free(&reading.seen);
}

static void read_services(struct visit *visit, void *unused)
{
	struct ruleset ruleset = {};

	if (!ruleset_read(&ruleset, kernel_has("nf_tables")))
		record_services(visit, &ruleset);
	ruleset_free(&ruleset);
}

void find_services(struct snapshot *snapshot)
{
	const char *host = cell(netns_of_host(snapshot), "NETNS");
	bool is_node = false;

	for_each_row(pod, snapshot_table(snapshot, "pods"))
		is_node |= starts_with(cell(pod, "NAME"), POD_PREFIX);
	if (!is_node || was_read(snapshot, host))
		return;
	if (!snapshot_has(snapshot, "services"))
		snapshot_add_schema(snapshot, schema_find("services"));
	visit_again(snapshot, host, read_services, NULL);
}

/* A large cluster's rules take long to read, and mere strays are not worth that. */
void gather_services(struct visit *visit)
{
	const struct table *flows = snapshot_table(visit->snapshot, "flows");

	if (table_find(flows, "CLASS", "loss") || table_find(flows, "CLASS", "policy") ||
	    snapshot_table(visit->snapshot, "stalled")->nr_rows)
		find_services(visit->snapshot);
}
