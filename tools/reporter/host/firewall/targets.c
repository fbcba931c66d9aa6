// SPDX-License-Identifier: GPL-2.0
/* The targets of iptables, as operations. */
#include <netinet/in.h>
#include <linux/netfilter.h>
#include <linux/netfilter/nf_nat.h>
#include <linux/netfilter/xt_CT.h>
#include <linux/netfilter/xt_connmark.h>
#include <linux/netfilter/xt_mark.h>
#include <linux/netfilter/xt_set.h>

#include "host/firewall/questions.h"
#include "match.h"

/* They let the packet go on, and change nothing that we keep. */
#define HARMLESS	"LOG|NFLOG|log|nflog|TRACE|AUDIT|LED|IDLETIMER|RATEEST|TEE|" \
			"CHECKSUM|TCPMSS|TCPOPTSTRIP|SECMARK|CONNSECMARK"

/* Leaves (@field & @mask) ^ @xor in a register. */
static void add_masked(struct ruleset *ruleset, unsigned int to, struct field field,
		       uint32_t mask, uint32_t xor)
{
	add_load(ruleset, to, field,
		 field.offset == FIELD(ct.mark).offset ? FIELD(has_ct) : NO_FIELD);
	add_op(ruleset, (struct op){
		OP_BITWISE, to, to, sizeof(mask),
		.a = ruleset_copy(ruleset, &mask, sizeof(mask)),
		.b = ruleset_copy(ruleset, &xor, sizeof(xor)),
	});
}

static void add_mark(struct ruleset *ruleset, struct span data)
{
	struct xt_mark_tginfo2 info;

	span_copy(data, &info, sizeof(info));
	add_masked(ruleset, REGISTER_A, FIELD(mark), ~info.mask, info.mark);
	add_store(ruleset, REGISTER_A, FIELD(mark));
}

static void add_mark_copy(struct ruleset *ruleset, struct field to, uint32_t to_mask,
			  struct field from, uint32_t from_mask)
{
	add_masked(ruleset, REGISTER_A, to, ~to_mask, 0);
	add_masked(ruleset, REGISTER_B, from, from_mask, 0);
	add_op(ruleset, (struct op){ OP_XOR, REGISTER_B, REGISTER_A, to.len });
	add_store(ruleset, REGISTER_A, to);
}

static void add_connmark(struct ruleset *ruleset, unsigned int revision,
			 struct span data)
{
	struct xt_connmark_tginfo2 info;

	span_copy(data, &info, sizeof(info));
	/* Revision 1 has no shift, and its mode where that is. */
	if (revision == 1) {
		info.mode = info.shift_dir;
		info.shift_bits = 0;
	}
	if (info.shift_bits || revision > 2) {
		add_overwrite(ruleset, FIELD(mark));
		add_overwrite(ruleset, FIELD(ct.mark));
	} else if (info.mode == XT_CONNMARK_SAVE) {
		add_mark_copy(ruleset, FIELD(ct.mark), info.ctmask, FIELD(mark), info.nfmask);
	} else if (info.mode == XT_CONNMARK_RESTORE) {
		add_mark_copy(ruleset, FIELD(mark), info.nfmask, FIELD(ct.mark), info.ctmask);
	} else {
		add_masked(ruleset, REGISTER_A, FIELD(ct.mark), ~info.ctmask, info.ctmark);
		add_store(ruleset, REGISTER_A, FIELD(ct.mark));
	}
}

/* Every revision of the target starts with the sets to add to and to delete from. */
static void note_changed_sets(struct ruleset *ruleset, struct span data)
{
	struct xt_set_info_target_v1 info;

	span_copy(data, &info, sizeof(info));
	note_changing_ipset(ruleset, info.add_set.index);
	note_changing_ipset(ruleset, info.del_set.index);
}

static bool asks_no_tracking(struct span data)
{
	struct xt_ct_target_info info;

	span_copy(data, &info, sizeof(info));
	return info.flags & (XT_CT_NOTRACK | XT_CT_NOTRACK_ALIAS);
}

/* Revision 0 of an IPv4 target has an older form of the range. */
static struct nf_nat_range nat_range(struct span data, bool is_old)
{
	struct nf_nat_ipv4_multi_range_compat old;
	struct nf_nat_range range;

	span_copy(data, &range, sizeof(range));
	span_copy(data, &old, sizeof(old));
	if (!is_old)
		return range;
	return (struct nf_nat_range){
		old.range->flags, { .ip = old.range->min_ip }, { .ip = old.range->max_ip },
		old.range->min, old.range->max,
	};
}

/* Of a range, any may be chosen. */
static void add_range(struct ruleset *ruleset, unsigned int to, const void *least,
		      const void *most, size_t len)
{
	if (memcmp(least, most, len))
		add_forget(ruleset, to, len);
	else
		add_constant(ruleset, to, least, len);
}

static void add_dnat(struct ruleset *ruleset, const char *name, struct nf_nat_range range,
		     size_t address_len)
{
	struct rule *rule = ruleset->rule;

	if (streq(name, "REDIRECT")) {
		rule->dnat |= DNAT_LOCAL;
	} else if (range.flags & NF_NAT_RANGE_MAP_IPS) {
		rule->dnat |= DNAT_ADDRESS;
		add_range(ruleset, REGISTER_A, &range.min_addr, &range.max_addr, address_len);
	}
	if (range.flags & NF_NAT_RANGE_PROTO_SPECIFIED) {
		rule->dnat |= DNAT_PORT;
		add_range(ruleset, REGISTER_B, &range.min_proto, &range.max_proto, 2);
	}
	add_verdict(ruleset, ACTION_ACCEPT, NULL);
}

/* The field that the target sets to a value that we do not work out. */
static struct field overwritten_by(const char *name, bool ipv6)
{
	if (matches("MARK|HMARK|TPROXY|mark", name))
		return FIELD(mark);
	if (matches("TTL|HL", name))
		return ttl_field(ipv6);
	if (matches("DSCP|TOS", name))
		return BYTES(network, !ipv6, 1 + ipv6);
	if (matches("SNPT|DNPT|ECN", name))
		return (struct field){ FIELD(network).offset,
				       FIELD(network).len + FIELD(transport).len };
	if (matches("dnat|snat|redirect", name))
		return FIELD(link);
	return streq(name, "CLASSIFY") ? FIELD(priority) : NO_FIELD;
}

void add_target(struct ruleset *ruleset, const char *name,
		unsigned int revision, struct span data)
{
	bool ipv6 = ruleset->rule->chain->table->family == NFPROTO_IPV6;

	ruleset->labels |= streq(name, "SECMARK");
	if (streq(name, "REJECT")) {
		add_drop(ruleset, "reject");
	} else if (streq(name, "MARK") && revision == 2) {
		add_mark(ruleset, data);
	} else if (streq(name, "CONNMARK")) {
		add_connmark(ruleset, revision, data);
	} else if (streq(name, "SET")) {
		note_changed_sets(ruleset, data);
	} else if (matches("DNAT|REDIRECT|NETMAP", name)) {
		add_dnat(ruleset, name, nat_range(data, !ipv6 && !revision), ipv6 ? 16 : 4);
	} else if (matches("SNAT|MASQUERADE", name)) {
		add_verdict(ruleset, ACTION_ACCEPT, NULL);
	} else if (matches("CT|NOTRACK", name)) {
		if (*name == 'N' || asks_no_tracking(data))
			add_notrack(ruleset);
	} else if (streq(name, "NFQUEUE")) {
		add_queue(ruleset);
	} else if (!matches(HARMLESS, name)) {
		add_overwrite(ruleset, overwritten_by(name, ipv6));
		if (!matches("MARK|HMARK|TTL|HL|DSCP|TOS|SNPT|DNPT|ECN|CLASSIFY", name))
			add_any_verdict(ruleset, name);
	}
}
