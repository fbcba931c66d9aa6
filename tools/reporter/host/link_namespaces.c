// SPDX-License-Identifier: GPL-2.0
/*
 * In which namespace a veth's peer is, or the device that another is stacked
 * on. The kernel gives only a number that is private to the asking namespace,
 * and tells a namespace's number but not a number's namespace. So the ifindexes
 * narrow the choice, and the kernel is asked only about what is left. The module
 * knows it outright for a veth that has been up.
 */
#include <unistd.h>
#include <linux/net_namespace.h>
#include <linux/rtnetlink.h>

#include "host/namespaces.h"
#include "host/netlink.h"
#include "host/visit.h"
#include "match.h"
#include "model/netns.h"

/* For a tunnel in another namespace than its socket, LINK is its own ifindex. */
#define LINKED_KINDS	"veth|netkit|vlan|macvlan|macvtap|ipvlan|ipvtap|macsec"
#define PAIRED_KINDS	"veth|netkit"
/* Past these, LINK_NETNS stays unknown. */
#define MAX_CANDIDATES	64
#define MAX_QUESTIONS	8192

struct search {
	struct row *link;
	const struct row_list *candidates;
	const char *likely;	/* the last answer, since most links end in one place */
	unsigned int nr_questions;
};

static void take_nsid(struct span message, void *nsid)
{
	struct span attrs = span_skip(message, sizeof(struct rtgenmsg));

	*(uint64_t *)nsid = span_u32(span_attr(attrs, NETNSA_NSID), 0);
}

static bool leads_to(struct visit *visit, struct search *search, const char *netns)
{
	const struct row *row = netns_find(visit->snapshot, netns);
	int fd = row ? netns_open(row) : -1;
	uint64_t nsid = UINT64_MAX;
	struct rtgenmsg header = {};
	struct nlmsghdr *request;

	if (fd < 0)
		return false;
	request = netlink_request(RTM_GETNSID, 0, &header, sizeof(header));
	mnl_attr_put_u32(request, NETNSA_FD, fd);
	netlink_ask(NETLINK_ROUTE, request, search->link->table, take_nsid, &nsid);
	close(fd);
	search->nr_questions++;
	if (nsid != cell_u64(search->link, "LINK_NSID"))
		return false;
	row_set(search->link, "LINK_NETNS", netns);
	search->likely = netns;
	return true;
}

static void ask_kernel(struct visit *visit, void *context)
{
	struct search *search = context;
	unsigned int left = MAX_CANDIDATES;

	if (leads_to(visit, search, search->likely))
		return;
	for_each_in_list(item, search->candidates)
		if (!left-- || leads_to(visit, search, cell(item->row, "NETNS")))
			return;
}

void gather_link_namespaces(struct visit *visit)
{
	const struct table *namespaces = snapshot_table(visit->snapshot, "namespaces");
	struct search search = { .likely = cell(table_find(namespaces, "PID", "1"), "NETNS") };
	const struct table *links = snapshot_table(visit->snapshot, "links");
	struct map by_ifindex = {}, by_pair = {};

	index_all(links, "IFINDEX", &by_ifindex);
	index_all(links, "IFINDEX LINK", &by_pair);
	for_each_row(link, links) {
		bool paired = matches(PAIRED_KINDS, cell(link, "KIND"));
		const char *peer = peer_netns(visit->snapshot,
					      snapshot_find(visit->snapshot, "interfaces",
							    "NETNS IFINDEX",
							    row_key(link, "NETNS IFINDEX")));

		if (!matches(LINKED_KINDS, cell(link, "KIND")))
			continue;
		search.link = link;
		search.candidates = paired ? map_get(&by_pair, row_key(link, "LINK IFINDEX")) :
					     map_get(&by_ifindex, cell(link, "LINK"));
		if (!is_known(cell(link, "LINK_NSID")))
			row_set(link, "LINK_NETNS", cell(link, "NETNS"));
		else if (is_known(peer))
			row_set(link, "LINK_NETNS", peer);
		else if (paired && search.candidates && !search.candidates->next &&
			 search.candidates->row != link)
			row_set(link, "LINK_NETNS", cell(search.candidates->row, "NETNS"));
		else if (search.candidates && search.nr_questions < MAX_QUESTIONS)
			visit_again(visit->snapshot, cell(link, "NETNS"), ask_kernel, &search);
	}
	map_free(&by_ifindex);
	map_free(&by_pair);
}
