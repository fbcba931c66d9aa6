// SPDX-License-Identifier: GPL-2.0
/* The expressions of nftables, as operations. The kernel's are in nft_*.c. */
#include <netinet/in.h>
#include <sys/param.h>
#include <linux/netfilter.h>
#include <linux/netfilter/nf_tables.h>
#include <linux/netfilter/nf_tables_compat.h>

#include "host/firewall/questions.h"
#include "match.h"

/* No operation fits there, so it becomes a guess. */
#define BAD_REGISTER	255
#define BAD_LEN		255

/* Values of NFTA_BITWISE_OP, which the headers of RHEL 8 lack. */
enum { BITWISE_OP = 6, BITWISE_DATA };
enum { BITWISE_MASK_XOR, BITWISE_LSHIFT, BITWISE_RSHIFT };

static uint32_t number(struct span attrs, unsigned int type)
{
	return span_be32(span_attr(attrs, type));
}

static uint8_t length(size_t len)
{
	return MIN(len, BAD_LEN);
}

/* The first 16 bytes are the verdict's. */
static uint8_t reg(struct span attrs, unsigned int type)
{
	uint32_t name = number(attrs, type);

	if (name <= NFT_REG_4)
		return name * NFT_REG_SIZE;
	if (name >= NFT_REG32_00 && name <= NFT_REG32_15)
		return NFT_REG_SIZE + (name - NFT_REG32_00) * NFT_REG32_SIZE;
	return BAD_REGISTER;
}

static struct span value_of(struct span attrs, unsigned int type)
{
	return span_attr(span_attr(attrs, type), NFTA_DATA_VALUE);
}

/* Always @len bytes, whatever the message holds. */
static const uint8_t *data(struct ruleset *ruleset, struct span attrs,
			   unsigned int type, size_t len)
{
	void *copy = arena_alloc(&ruleset->arena, len + 1);

	span_copy(value_of(attrs, type), copy, len);
	return copy;
}

/* It loads we know not what, and may end the rule. */
static void add_unknown(struct ruleset *ruleset, const char *name,
			unsigned int to)
{
	add_guess(ruleset, name);
	if (to < KERNEL_REGISTERS_SIZE)
		add_forget(ruleset, to, KERNEL_REGISTERS_SIZE - to);
}

/* The part of it that we keep, which may be nothing. */
static struct field header_part(uint32_t base, uint32_t offset, uint32_t len)
{
	struct field header = base == NFT_PAYLOAD_LL_HEADER ? FIELD(link) :
			      base == NFT_PAYLOAD_NETWORK_HEADER ? FIELD(network) :
			      base == NFT_PAYLOAD_TRANSPORT_HEADER ? FIELD(transport) :
			      NO_FIELD;

	if (offset >= header.len)
		return NO_FIELD;
	return (struct field){ header.offset + offset, MIN(len, header.len - offset) };
}

static void add_payload(struct ruleset *ruleset, struct span attrs)
{
	uint32_t base = number(attrs, NFTA_PAYLOAD_BASE);
	uint32_t len = number(attrs, NFTA_PAYLOAD_LEN);
	struct field part = header_part(base, number(attrs, NFTA_PAYLOAD_OFFSET), len);

	if (span_attr(attrs, NFTA_PAYLOAD_SREG).len)
		add_store(ruleset, reg(attrs, NFTA_PAYLOAD_SREG), part);
	else if (part.len != len)
		add_unknown(ruleset, "payload", reg(attrs, NFTA_PAYLOAD_DREG));
	else
		add_load(ruleset, reg(attrs, NFTA_PAYLOAD_DREG), part,
			 base == NFT_PAYLOAD_LL_HEADER ? FIELD(has_link) :
			 base == NFT_PAYLOAD_TRANSPORT_HEADER ? FIELD(has_transport) :
			 NO_FIELD);
}

static struct field meta_field(uint32_t key)
{
	switch (key) {
	case NFT_META_LEN:		return FIELD(len);
	case NFT_META_PROTOCOL:		return FIELD(protocol);
	case NFT_META_PRIORITY:		return FIELD(priority);
	case NFT_META_MARK:		return FIELD(mark);
	case NFT_META_IIF:		return FIELD(in.index);
	case NFT_META_OIF:		return FIELD(out.index);
	case NFT_META_IIFNAME:		return FIELD(in.name);
	case NFT_META_OIFNAME:		return FIELD(out.name);
	case NFT_META_IIFTYPE:		return FIELD(in_type);
	case NFT_META_SKUID:		return FIELD(uid);
	case NFT_META_NFPROTO:		return FIELD(nfproto);
	case NFT_META_L4PROTO:		return FIELD(l4proto);
	case NFT_META_BRI_IIFNAME:	return FIELD(in_bridge.name);
	case NFT_META_BRI_OIFNAME:	return FIELD(out_bridge.name);
	case NFT_META_PKTTYPE:		return FIELD(pkttype);
	}
	return NO_FIELD;
}

static void add_meta(struct ruleset *ruleset, struct span attrs)
{
	uint32_t key = number(attrs, NFTA_META_KEY);
	struct field field = meta_field(key);

	if (span_attr(attrs, NFTA_META_SREG).len)
		add_store(ruleset, reg(attrs, NFTA_META_SREG), field);
	else if (!field.len)
		add_unknown(ruleset, "meta", reg(attrs, NFTA_META_DREG));
	else
		add_load(ruleset, reg(attrs, NFTA_META_DREG), field,
			 key == NFT_META_SKUID ? FIELD(has_socket) :
			 key == NFT_META_L4PROTO ? FIELD(has_l4proto) : NO_FIELD);
}

static struct field ct_field(uint32_t key, bool reply, uint8_t family)
{
	size_t tuple = reply * sizeof(struct tuple_fields);
	size_t len = family == NFPROTO_IPV4 ? 4 : 16;

	switch (key) {
	case NFT_CT_STATE:	return FIELD(ct.state);
	case NFT_CT_DIRECTION:	return FIELD(ct.direction);
	case NFT_CT_STATUS:	return FIELD(ct.status);
	case NFT_CT_MARK:	return FIELD(ct.mark);
	case NFT_CT_PROTOCOL:	return FIELD(ct.l4proto);
	case NFT_CT_L3PROTOCOL:	return FIELD(ct.family);
	case NFT_CT_ZONE:	return FIELD(ct.zone);
	case NFT_CT_PROTO_SRC:	return BYTES(ct.tuples[0].sport, tuple, 2);
	case NFT_CT_PROTO_DST:	return BYTES(ct.tuples[0].dport, tuple, 2);
	case NFT_CT_SRC:	return BYTES(ct.tuples[0].src, tuple, len);
	case NFT_CT_DST:	return BYTES(ct.tuples[0].dst, tuple, len);
	case NFT_CT_SRC_IP:	return BYTES(ct.tuples[0].src, tuple, 4);
	case NFT_CT_DST_IP:	return BYTES(ct.tuples[0].dst, tuple, 4);
	case NFT_CT_SRC_IP6:	return BYTES(ct.tuples[0].src, tuple, 16);
	case NFT_CT_DST_IP6:	return BYTES(ct.tuples[0].dst, tuple, 16);
	}
	return NO_FIELD;
}

static void add_ct(struct ruleset *ruleset, struct span attrs)
{
	struct span direction = span_attr(attrs, NFTA_CT_DIRECTION);
	uint32_t key = number(attrs, NFTA_CT_KEY);
	struct field field = ct_field(key, span_u8(direction),
				      ruleset->rule->chain->table->family);
	uint8_t family = field.len == 4 ? NFPROTO_IPV4 : NFPROTO_IPV6;

	if (span_attr(attrs, NFTA_CT_SREG).len) {
		if (key == NFT_CT_MARK)
			add_store(ruleset, reg(attrs, NFTA_CT_SREG), field);
		return;
	}
	if (!field.len || (key == NFT_CT_ZONE && direction.len)) {
		add_load(ruleset, REGISTER_A, FIELD(has_ct), FIELD(has_ct));
		add_unknown(ruleset, "ct", reg(attrs, NFTA_CT_DREG));
		return;
	}
	if (key >= NFT_CT_SRC_IP && key <= NFT_CT_DST_IP6)
		add_equal(ruleset, FIELD(ct.family), &family, NULL, false);
	add_load(ruleset, reg(attrs, NFTA_CT_DREG), field,
		 key == NFT_CT_STATE ? NO_FIELD : FIELD(has_ct));
}

static void add_cmp(struct ruleset *ruleset, struct span attrs)
{
	uint8_t len = length(value_of(attrs, NFTA_CMP_DATA).len);
	const uint8_t *value = data(ruleset, attrs, NFTA_CMP_DATA, len);
	struct op op = { OP_WITHIN, .from = reg(attrs, NFTA_CMP_SREG), .len = len };
	uint32_t relation = number(attrs, NFTA_CMP_OP);

	if (relation == NFT_CMP_EQ || relation == NFT_CMP_NEQ)
		op.kind = OP_EQUAL;
	if (relation == NFT_CMP_LTE || relation == NFT_CMP_GT)
		op.b = value;
	else
		op.a = value;
	op.invert = relation == NFT_CMP_NEQ || relation == NFT_CMP_LT ||
		    relation == NFT_CMP_GT;
	add_op(ruleset, op);
}

static void add_range(struct ruleset *ruleset, struct span attrs)
{
	uint8_t len = length(value_of(attrs, NFTA_RANGE_FROM_DATA).len);

	add_op(ruleset, (struct op){
		OP_WITHIN, .from = reg(attrs, NFTA_RANGE_SREG), .len = len,
		.invert = number(attrs, NFTA_RANGE_OP) == NFT_RANGE_NEQ,
		.a = data(ruleset, attrs, NFTA_RANGE_FROM_DATA, len),
		.b = data(ruleset, attrs, NFTA_RANGE_TO_DATA, len),
	});
}

static void add_bitwise(struct ruleset *ruleset, struct span attrs)
{
	uint32_t shift = span_u32(value_of(attrs, BITWISE_DATA), 0);
	uint32_t kind = number(attrs, BITWISE_OP);
	struct op op = {
		OP_FORGET, reg(attrs, NFTA_BITWISE_SREG), reg(attrs, NFTA_BITWISE_DREG),
		length(number(attrs, NFTA_BITWISE_LEN)),
	};

	if (kind == BITWISE_MASK_XOR) {
		op.kind = OP_BITWISE;
		op.a = data(ruleset, attrs, NFTA_BITWISE_MASK, op.len);
		op.b = data(ruleset, attrs, NFTA_BITWISE_XOR, op.len);
	} else if (kind <= BITWISE_RSHIFT && op.len <= 4 && shift < 32) {
		op.kind = OP_SHIFT;
		op.len = 4;
		op.number = shift;
		op.invert = kind == BITWISE_RSHIFT;
	}
	add_op(ruleset, op);
}

static void add_byteorder(struct ruleset *ruleset, struct span attrs)
{
	uint32_t size = number(attrs, NFTA_BYTEORDER_SIZE);
	struct op op = {
		OP_FORGET, reg(attrs, NFTA_BYTEORDER_SREG),
		reg(attrs, NFTA_BYTEORDER_DREG),
		length(number(attrs, NFTA_BYTEORDER_LEN)), .number = size,
	};

	/* Kernels differ on more than one number, and on what else it writes. */
	if (op.from == op.to && size == op.len && size)
		op.kind = htons(1) == 1 ? OP_COPY : OP_SWAP;
	add_op(ruleset, op);
}

static void add_immediate(struct ruleset *ruleset, struct span attrs)
{
	struct span value = value_of(attrs, NFTA_IMMEDIATE_DATA);
	struct verdict verdict;

	if (number(attrs, NFTA_IMMEDIATE_DREG) != NFT_REG_VERDICT) {
		add_constant(ruleset, reg(attrs, NFTA_IMMEDIATE_DREG), value.data,
			     length(value.len));
		return;
	}
	value = span_attr(span_attr(attrs, NFTA_IMMEDIATE_DATA), NFTA_DATA_VERDICT);
	verdict = nft_verdict(ruleset, ruleset->rule->chain->table, value);
	if (verdict.action != ACTION_CONTINUE)
		add_verdict(ruleset, verdict.action, verdict.chain);
}

/* The @number of a lookup is 1 in a verdict map. */
static void add_lookup(struct ruleset *ruleset, struct span attrs)
{
	uint8_t to = reg(attrs, NFTA_LOOKUP_DREG);

	add_op(ruleset, (struct op){
		OP_LOOKUP, reg(attrs, NFTA_LOOKUP_SREG), to,
		.invert = number(attrs, NFTA_LOOKUP_FLAGS) & NFT_LOOKUP_F_INV,
		.number = span_attr(attrs, NFTA_LOOKUP_DREG).len && !to,
		.set = table_set(ruleset, ruleset->rule->chain->table,
				 span_string(span_attr(attrs, NFTA_LOOKUP_SET))),
	});
}

static void add_fib(struct ruleset *ruleset, struct span attrs)
{
	struct fib_options options = {
		.result = number(attrs, NFTA_FIB_RESULT),
		.flags = number(attrs, NFTA_FIB_FLAGS),
		.to = reg(attrs, NFTA_FIB_DREG),
	};
	bool checks_path = (options.flags & NFTA_FIB_F_SADDR) &&
			   options.result != NFT_FIB_RESULT_ADDRTYPE;

	if (options.to < KERNEL_REGISTERS_SIZE)
		add_call(ruleset, run_fib, &options, sizeof(options),
			 checks_path ? FIELD(reverse_path) : NO_FIELD);
	else
		add_guess(ruleset, "fib");
}

/* Notes the new address or port, if there is one. Of a range, any may be chosen. */
static void add_dnat_part(struct ruleset *ruleset, enum dnat part, uint8_t least,
			  uint8_t most, size_t len)
{
	uint8_t to = part == DNAT_PORT ? REGISTER_B : REGISTER_A;

	if (!least)
		return;
	ruleset->rule->dnat |= part;
	if (most && most != least)
		add_forget(ruleset, to, len);
	else
		add_op(ruleset, (struct op){ OP_COPY, least, to, len });
}

static void add_redirect(struct ruleset *ruleset, struct span attrs)
{
	ruleset->rule->dnat |= DNAT_LOCAL;
	add_dnat_part(ruleset, DNAT_PORT, reg(attrs, NFTA_REDIR_REG_PROTO_MIN),
		      reg(attrs, NFTA_REDIR_REG_PROTO_MAX), 2);
	add_verdict(ruleset, ACTION_ACCEPT, NULL);
}

/* NAT ends its chain. What it does to the packet is known from conntrack. */
static void add_nat(struct ruleset *ruleset, struct span attrs)
{
	uint8_t family = number(attrs, NFTA_NAT_FAMILY);

	/* In an inet table it passes over packets of the other family. */
	if (family == NFPROTO_IPV4 || family == NFPROTO_IPV6)
		add_equal(ruleset, FIELD(nfproto), &family, NULL, false);
	if (number(attrs, NFTA_NAT_TYPE) == NFT_NAT_DNAT) {
		add_dnat_part(ruleset, DNAT_ADDRESS, reg(attrs, NFTA_NAT_REG_ADDR_MIN),
			      reg(attrs, NFTA_NAT_REG_ADDR_MAX), family == NFPROTO_IPV6 ? 16 : 4);
		add_dnat_part(ruleset, DNAT_PORT, reg(attrs, NFTA_NAT_REG_PROTO_MIN),
			      reg(attrs, NFTA_NAT_REG_PROTO_MAX), 2);
	}
	add_verdict(ruleset, ACTION_ACCEPT, NULL);
}

/* It can also be about an option of TCP or of IPv4, which we do not keep. */
static void add_exthdr(struct ruleset *ruleset, struct span attrs)
{
	bool is_extension = number(attrs, NFTA_EXTHDR_OP) == NFT_EXTHDR_OP_IPV6;
	uint8_t to = reg(attrs, NFTA_EXTHDR_DREG);

	if (is_extension && number(attrs, NFTA_EXTHDR_FLAGS) & NFT_EXTHDR_F_PRESENT) {
		add_load(ruleset, to, FIELD(has_extensions), NO_FIELD);
		return;
	}
	if (is_extension)
		add_load(ruleset, REGISTER_A, FIELD(has_extensions), FIELD(has_extensions));
	add_unknown(ruleset, "exthdr", to);
}

static void add_nft_counter(struct ruleset *ruleset, struct span attrs)
{
	add_counter(ruleset, span_be64(span_attr(attrs, NFTA_COUNTER_PACKETS)));
}

/* A named limit or quota is a test, and a synproxy decides. */
static void add_objref(struct ruleset *ruleset, struct span attrs)
{
	enum { OBJECT_SECMARK = 8, OBJECT_SYNPROXY = 10 };
	uint32_t type = number(attrs, NFTA_OBJREF_IMM_TYPE);

	if (type == OBJECT_SYNPROXY)
		add_any_verdict(ruleset, "synproxy");
	else if (type == OBJECT_SECMARK)
		ruleset->labels = true;
	else if (type != NFT_OBJECT_COUNTER && type != NFT_OBJECT_CT_HELPER)
		add_guess(ruleset, type == NFT_OBJECT_QUOTA ? "quota" :
				   type == NFT_OBJECT_LIMIT ? "limit" : "objref");
}

static void add_nft_match(struct ruleset *ruleset, struct span attrs)
{
	add_match(ruleset, span_string(span_attr(attrs, NFTA_MATCH_NAME)),
		  number(attrs, NFTA_MATCH_REV), span_attr(attrs, NFTA_MATCH_INFO));
}

static void add_nft_target(struct ruleset *ruleset, struct span attrs)
{
	add_target(ruleset, span_string(span_attr(attrs, NFTA_TARGET_NAME)),
		   number(attrs, NFTA_TARGET_REV), span_attr(attrs, NFTA_TARGET_INFO));
}

static const struct {
	char name[10];
	void (*add)(struct ruleset *ruleset, struct span attrs);
} expressions[] = {
	{ "payload", add_payload },
	{ "cmp", add_cmp },
	{ "meta", add_meta },
	{ "counter", add_nft_counter },
	{ "immediate", add_immediate },
	{ "match", add_nft_match },
	{ "target", add_nft_target },
	{ "bitwise", add_bitwise },
	{ "ct", add_ct },
	{ "range", add_range },
	{ "lookup", add_lookup },
	{ "byteorder", add_byteorder },
	{ "exthdr", add_exthdr },
	{ "fib", add_fib },
	{ "nat", add_nat },
	{ "redir", add_redirect },
	{ "objref", add_objref },
};

void add_expression(struct ruleset *ruleset, const char *name,
		    struct span attrs)
{
	for (size_t i = 0; i < ARRAY_SIZE(expressions); i++) {
		if (streq(expressions[i].name, name)) {
			expressions[i].add(ruleset, attrs);
			return;
		}
	}
	if (streq(name, "reject")) {
		add_drop(ruleset, "reject");
	} else if (streq(name, "notrack")) {
		add_notrack(ruleset);
	} else if (streq(name, "queue")) {
		add_queue(ruleset);
	} else if (streq(name, "synproxy")) {
		add_any_verdict(ruleset, name);
	} else if (matches("masq|fwd", name)) {
		add_verdict(ruleset, ACTION_ACCEPT, NULL);
	} else if (matches("limit|quota|connlimit|dynset|tproxy|flow_offload", name)) {
		add_guess(ruleset, name);
	} else if (matches("numgen|hash", name)) {
		add_forget(ruleset, reg(attrs, *name == 'n' ? NFTA_NG_DREG :
							      NFTA_HASH_DREG), 4);
	} else if (!matches("log|last|dup", name)) {
		add_unknown(ruleset, name, 0);
	}
}
