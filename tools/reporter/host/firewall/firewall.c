// SPDX-License-Identifier: GPL-2.0
/*
 * The reader of a namespace's firewall. It reads the rules, follows each flow that
 * netfilter dropped through them, and keeps the verdicts in the snapshot.
 * Documentation/firewall.rst tells how that works, and where it ends.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <linux/nsfs.h>

#include "host/firewall/record.h"
#include "host/firewall/services.h"
#include "host/firewall/words.h"
#include "match.h"
#include "model/flows.h"

struct inquiry {
	struct visit *visit;
	struct ruleset ruleset;
	struct others others;
	struct map flows, stacks;	/* lists of rows, by ID */
	struct map ports;		/* see has_listener() */
	unsigned int tools_at_hook;	/* those whose drops nf_hook_slow() frees */
	bool has_our_users;
	struct judgement judgement;
};

/* Whether the current network namespace belongs to our user namespace. */
static bool has_our_users(void)
{
	int net = open("/proc/self/ns/net", O_RDONLY | O_CLOEXEC);
	int owner = net < 0 ? -1 : ioctl(net, NS_GET_USERNS);
	struct stat theirs, ours;
	bool same;

	same = owner >= 0 && !fstat(owner, &theirs) && !stat("/proc/self/ns/user", &ours) &&
	       theirs.st_ino == ours.st_ino;
	if (owner >= 0)
		close(owner);
	if (net >= 0)
		close(net);
	return same;
}

/*
 * Since Linux 6.7 nftables frees what it drops itself, which clears it of the drops
 * elsewhere. An older kernel may have that change too, and shows it by such a drop.
 */
static bool nftables_frees_its_drops(const struct visit *visit)
{
	const char *release = snapshot_value(visit->snapshot, "host", "kernel");

	return (visit->needs & NEED_NFTABLES) || strverscmp(release, "6.7") >= 0;
}

static uint64_t sum_of(const struct row_list *list, const char *column)
{
	uint64_t sum = 0;

	for_each_in_list(item, list)
		sum = add_u64(sum, cell_u64(item->row, column));
	return sum;
}

/* Stacks rule a hook out only if none was given up, and all are understood. */
static unsigned int hooks_of_row(const struct row_list *stacks, const struct row_list *flows)
{
	unsigned int hooks = 0;

	if (!stacks || sum_of(stacks, "SAMPLES") < sum_of(flows, "SAMPLES"))
		return ALL_HOOKS;
	for_each_in_list(item, stacks)
		hooks |= hooks_in_stack(cell(item->row, "STACK")) ?: ALL_HOOKS;
	return hooks;
}

/* Returns false if the drop is not netfilter's. */
static bool find_droppers(const struct inquiry *inquiry, const struct row *drop,
			  struct scene *scene)
{
	const char *location = cell(drop, "LOCATION");

	if (starts_with(location, "nft_do_chain")) {
		scene->tools = NFTABLES_TOOLS;
		scene->rules_only = true;
		return true;
	}
	/* The compiler may put nf_hook_bridge_pre() inside its caller. */
	if (matches("nf_hook_*|br_handle_frame+*", location)) {
		scene->tools = inquiry->tools_at_hook;
		return matches("NETFILTER_DROP|NOT_SPECIFIED|-", cell(drop, "REASON"));
	}
	return cell_is(drop, "REASON", "NETFILTER_DROP");
}

static void judge_flow(struct inquiry *inquiry, const struct scene *scene,
		       const struct row *drop, const struct row *flow)
{
	struct sample sample = {
		inquiry->visit, &inquiry->ruleset, drop, flow,
		flow_details(inquiry->visit->snapshot, flow), inquiry->has_our_users,
	};
	struct row *verdict;

	judge(&inquiry->judgement, &inquiry->others, scene, &sample);
	verdict = record_judgement(&sample, &inquiry->judgement);
	if (has_listener(&inquiry->ports, flow))
		row_set(verdict, "LISTENS", "yes");
}

/* With @remainder, judges what the row's flows leave out instead of the flows. */
static void judge_row(struct inquiry *inquiry, const struct row *drop, bool remainder)
{
	const struct row_list *flows = map_get(&inquiry->flows, cell(drop, "ID"));
	struct scene scene = {};

	if (!find_droppers(inquiry, drop, &scene))
		return;
	scene.hooks = hooks_of_row(map_get(&inquiry->stacks, cell(drop, "ID")), flows);
	if (!remainder) {
		for_each_in_list(item, flows)
			judge_flow(inquiry, &scene, drop, item->row);
	} else if (sum_of(flows, "ESTIMATE") < cell_u64(drop, "COUNT")) {
		if (cell_u64(drop, "COUNT") > sum_of(map_get(&inquiry->stacks, cell(drop, "ID")),
						     "ESTIMATE"))
			scene.hooks = ALL_HOOKS;
		judge_flow(inquiry, &scene, drop, NULL);
	}
}

static void index_by_id(struct map *index, const struct row_list *rows)
{
	for_each_in_list(item, row_list_reversed(rows)) {
		void **slot = map_slot(index, cell(item->row, "ID"));

		*slot = row_list_add(*slot, item->row);
	}
}

static bool has_drops_at_hook(const struct visit *visit)
{
	for_each_in_list(item, visit->drops)
		if (starts_with(cell(item->row, "LOCATION"), "nf_hook_slow"))
			return true;
	return false;
}

static void judge_drops(struct inquiry *inquiry)
{
	struct visit *visit = inquiry->visit;

	inquiry->others = find_others(visit);
	/* A host can have thousands of BPF links, so look only if they can matter. */
	if (has_drops_at_hook(visit))
		inquiry->others.bpf_hooks = hooks_with_programs();
	inquiry->has_our_users = has_our_users();
	inquiry->tools_at_hook = 1 << TOOL_IPTABLES_LEGACY;
	if (!nftables_frees_its_drops(visit))
		inquiry->tools_at_hook |= NFTABLES_TOOLS;
	index_by_id(&inquiry->flows, visit->flows);
	index_all(snapshot_table(visit->snapshot, "stacks"), "ID", &inquiry->stacks);
	/* A packet of which little is known takes the most work, so those come last. */
	for_each_in_list(item, visit->drops)
		judge_row(inquiry, item->row, false);
	for_each_in_list(item, visit->drops)
		judge_row(inquiry, item->row, true);
	map_free(&inquiry->flows);
	map_free(&inquiry->stacks);
	map_free(&inquiry->ports);
}

void gather_firewall(struct visit *visit)
{
	bool has_nftables = (visit->needs & NEED_NFTABLES) || kernel_has("nf_tables");
	struct inquiry *inquiry = xalloc(1, sizeof(*inquiry));
	int error = ruleset_read(&inquiry->ruleset, has_nftables);

	inquiry->visit = visit;
	visit_failed(visit, "firewall rules", error);
	if (!error) {
		record_chains(visit, &inquiry->ruleset);
		judge_drops(inquiry);
		record_services(visit, &inquiry->ruleset);
	}
	/* Any user can make a namespace, and root should not hand its rules to a big parser. */
	if (inquiry->has_our_users)
		quote_rules(&inquiry->ruleset);
	ruleset_free(&inquiry->ruleset);
	free(inquiry);
}
