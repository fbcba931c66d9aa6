// SPDX-License-Identifier: GPL-2.0
#include <netinet/in.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <linux/magic.h>
#include <linux/netfilter.h>
#include <linux/netfilter/nf_conntrack_common.h>

#include "host/firewall/judge.h"
#include "host/mounts.h"
#include "model/file.h"

/* The namespace's counters are the last in the table, and none is kept at 0. */
static bool conntrack_may_have_dropped(const struct visit *visit)
{
	const struct table *counters = snapshot_table(visit->snapshot, "counters");

	if (!snapshot_find(visit->snapshot, "counter_names", "KEY", "conntrack_drop"))
		return !access("/proc/sys/net/netfilter/nf_conntrack_count", F_OK);
	for (size_t i = counters->nr_rows; i--;) {
		const struct row *row = counters->rows[i];

		if (!cell_is(row, "NETNS", visit->netns))
			break;
		if (cell_is(row, "KEY", "conntrack_drop") ||
		    cell_is(row, "KEY", "conntrack_insert_failed"))
			return true;
	}
	return false;
}

/* Three lines are headings. */
static bool has_virtual_services(struct visit *visit)
{
	const char *text = visit_read(visit, "ip_vs");

	for (int i = 0; i < 3 && text; i++) {
		text = strchr(text, '\n');
		text += !!text;
	}
	return text && *text;
}

static bool file_says(const char *path, const char *text)
{
	return streq(file_read_value(path) ?: "", text);
}

/* A link does not tell its namespace. The numbers are those of Linux 6.4's bpf.h. */
unsigned int hooks_with_programs(void)
{
	enum { GET_INFO = 15, LINK_GET_FD = 30, LINK_GET_NEXT_ID, TYPE_NETFILTER = 10 };
	struct { uint32_t type, id, program, pad, family, hook; } link;
	struct { uint32_t id, next; } ids = {};
	unsigned int hooks = 0;

	for (; !syscall(SYS_bpf, LINK_GET_NEXT_ID, &ids, sizeof(ids)); ids.id = ids.next) {
		int fd = syscall(SYS_bpf, LINK_GET_FD, &ids.next, sizeof(ids.next));
		struct { uint32_t fd, size; uint64_t to; } info = {
			fd, sizeof(link), (uintptr_t)memset(&link, 0, sizeof(link)),
		};

		if (fd < 0)
			continue;
		if (!syscall(SYS_bpf, GET_INFO, &info, sizeof(info)) &&
		    link.type == TYPE_NETFILTER && link.hook < NF_INET_NUMHOOKS)
			hooks |= 1 << link.hook;
		close(fd);
	}
	return hooks;
}

struct others find_others(struct visit *visit)
{
	const char *selinux = mount_find("/sys/fs/selinux", SELINUX_MAGIC);
	struct others others = {};

	if (conntrack_may_have_dropped(visit))
		others.present |= OTHER_CONNTRACK;
	if (has_virtual_services(visit))
		others.present |= OTHER_IPVS;
	/* Legacy ebtables has no list of its tables, and to ask for one creates it. */
	if (!access("/sys/module/ebtables", F_OK))
		others.present |= OTHER_EBTABLES;
	if (*visit_read(visit, "arp_tables_names"))
		others.present |= OTHER_ARPTABLES;
	if (selinux && file_says(strf("%s/enforce", selinux), "1"))
		others.present |= OTHER_SELINUX;
	if (file_says("/sys/module/apparmor/parameters/enabled", "Y"))
		others.present |= OTHER_APPARMOR;
	return others;
}

static bool has_nat_chain(const struct ruleset *ruleset, const struct hook *hook,
			  const struct packet *packet)
{
	for (const struct chain *chain = ruleset->base_chains; chain; chain = chain->next_base)
		if (chain->is_nat && chain->nr_rules && chain_sees(chain, hook, packet) != NO)
			return true;
	return false;
}

unsigned int others_at(const struct others *others, const struct ruleset *ruleset,
		       const struct hook *hook, const struct packet *packet)
{
	enum truth has_entry = packet_flag(packet, FIELD(has_ct));
	bool tracks = hook->number == NF_INET_PRE_ROUTING || hook->number == NF_INET_LOCAL_OUT;
	bool confirms = hook->number == NF_INET_LOCAL_IN || hook->number == NF_INET_POST_ROUTING;
	unsigned int possible = 0, present = others->present | OTHER_NAT | OTHER_BPF;

	if (hook->layer != LAYER_IP)
		return present & (hook->layer == LAYER_BRIDGE ? OTHER_EBTABLES :
				  hook->layer == LAYER_ARP ? OTHER_ARPTABLES : 0);
	/* It has no room for an entry, or the entry clashes with another. */
	if ((tracks && has_entry != YES) || (confirms && has_entry != NO))
		possible |= OTHER_CONNTRACK;
	if (hook->number != NF_INET_PRE_ROUTING && hook->number != NF_INET_POST_ROUTING)
		possible |= OTHER_IPVS;
	if (others->bpf_hooks & 1 << hook->number)
		possible |= OTHER_BPF;
	if (has_entry != NO && packet->value.ct.state != NF_CT_STATE_BIT(IP_CT_ESTABLISHED) &&
	    has_nat_chain(ruleset, hook, packet))
		possible |= OTHER_NAT;
	/* The security modules judge packets by the labels that rules give them. */
	if (ruleset->labels && hook->number >= NF_INET_FORWARD)
		possible |= OTHER_SELINUX;
	if (ruleset->labels && hook->number == NF_INET_POST_ROUTING)
		possible |= OTHER_APPARMOR;
	return possible & present;
}

const char *others_words(unsigned int others)
{
	const char *names = "conntrack ipvs ebtables arptables bpf nat selinux apparmor";
	const char *words = NULL, *name;

	for (; (name = next_word(&names)); others >>= 1)
		if (others & 1)
			words = words ? strf("%s %s", words, name) : name;
	return words;
}
