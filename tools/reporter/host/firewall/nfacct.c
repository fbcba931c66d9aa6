// SPDX-License-Identifier: GPL-2.0
/* "-m nfacct" only counts, unless its object has a quota. kube-proxy's have none. */
#include <netinet/in.h>
#include <linux/netfilter/nfnetlink.h>
#include <linux/netfilter/nfnetlink_acct.h>

#include "host/firewall/questions.h"
#include "host/firewall/run.h"

struct query {
	const char *name;
	enum truth truth;
};

static void take_object(struct span message, void *context)
{
	struct span attrs = span_skip(message, sizeof(struct nfgenmsg));
	struct query *query = context;

	if (!strncmp(span_string(span_attr(attrs, NFACCT_NAME)), query->name, NFACCT_NAME_MAX))
		query->truth = span_attr(attrs, NFACCT_QUOTA).len ? MAYBE : YES;
}

/* The answer about one object claims that more will follow, so we ask for all. */
enum truth match_nfacct(const struct op *op, struct run *run)
{
	void **slot = answer_slot(run->ruleset, take_object, op->a, NFACCT_NAME_MAX);
	struct query query = { (const char *)op->a, MAYBE };

	if (!*slot) {
		ask_kernel(run->ruleset, NETLINK_NETFILTER,
			   netfilter_request(NFNL_SUBSYS_ACCT, NFNL_MSG_ACCT_GET, NLM_F_DUMP, 0),
			   take_object, &query);
		*slot = ruleset_copy(run->ruleset, &query.truth, sizeof(query.truth));
	}
	return *(enum truth *)*slot;
}
