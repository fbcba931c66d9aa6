/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A namespace's firewall, whichever tool made it. Each rule becomes a short
 * program for a register machine like that of nftables; the matches and targets
 * of iptables are translated into the same operations.
 */
#ifndef HOST_FIREWALL_RULESET_H
#define HOST_FIREWALL_RULESET_H

#include "host/firewall/packet.h"
#include "host/netlink.h"

/* Registers are named by byte offset. Beyond the kernel's are two of our own. */
#define KERNEL_REGISTERS_SIZE	80
#define REGISTER_A		KERNEL_REGISTERS_SIZE
#define REGISTER_B		(REGISTER_A + 16)
#define REGISTERS_SIZE		(REGISTER_B + 16)

enum tool { TOOL_NFT, TOOL_IPTABLES_NFT, TOOL_IPTABLES_LEGACY };
#define NFTABLES_TOOLS	(1 << TOOL_NFT | 1 << TOOL_IPTABLES_NFT)

enum action {
	ACTION_CONTINUE, ACTION_ACCEPT, ACTION_DROP, ACTION_JUMP, ACTION_GOTO, ACTION_RETURN,
};

struct verdict {
	enum action action;
	struct chain *chain;	/* of a jump or goto */
	const char *comment;	/* of an element of a verdict map, or NULL */
};

struct run;

enum op_kind {
	OP_LOAD,	/* @field to @to; the rule ends unless @needs is set */
	OP_CONSTANT,	/* @a to @to */
	OP_FORGET,	/* something unknown to @to */
	OP_COPY,	/* @from to @to */
	OP_BITWISE,	/* (@from & @a) ^ @b to @to */
	OP_XOR,		/* @from ^ @to to @to */
	OP_SWAP,	/* @from to @to, each @number bytes reversed */
	OP_SHIFT,	/* @from to @to, @number bits left, or right if @invert */
	OP_STORE,	/* @from to @field; only the bits of @a can change */
	OP_VERDICT,	/* one of the @number @verdicts */
	/* The rest are tests, and end the rule if they fail. */
	OP_EQUAL,	/* @from is @a */
	OP_WITHIN,	/* @from is between @a and @b */
	OP_LOOKUP,	/* @from is in @set; a map's value goes to @to */
	OP_CALL,	/* @call decides, by the options in @a */
	OP_GUESS,	/* it cannot be evaluated */
};

/* A test's @field is what it looks at, where that is evident. */
struct op {
	uint8_t kind, from, to, len;
	bool invert;
	struct field field, needs;
	uint16_t number;
	const uint8_t *a, *b;
	union {
		const struct verdict *verdicts;
		struct set *set;
		enum truth (*call)(const struct op *op, struct run *run);
	};
};

struct counter {
	enum {
		COUNTS_NOTHING,
		COUNTS_MORE,	/* also packets that a later match turns away */
		COUNTS_EXACTLY,
	} kind;
	uint64_t packets;
};

/* What a rule that translates the destination leaves in our two registers. */
enum dnat {
	DNAT_ADDRESS	= 0x01,	/* the new address is in REGISTER_A */
	DNAT_PORT	= 0x02,	/* the new port is in REGISTER_B */
	DNAT_LOCAL	= 0x04,	/* the new address is one of this namespace's */
};

/* The policy of a base chain is a rule too, whose @number is 0. */
struct rule {
	struct chain *chain;
	const struct op *ops;
	unsigned int nr_ops;
	unsigned int number;	/* its place in the chain, from 1 */
	uint64_t handle;	/* 0 in iptables-legacy */
	struct counter counter;
	const char *comment;	/* or NULL */
	const char *action;	/* "drop", "reject" or a target's name */
	const char *unknown;	/* a match that cannot be evaluated, or NULL */
	bool is_catch_all;	/* it matches every packet */
	bool opens_port;	/* it accepts, and tests the destination port */
	uint8_t dnat;		/* a set of enum dnat */
	struct row *row;	/* in the snapshot, once it has been named */
};

/*
 * Most rules do not match most packets. A sieve holds a few of a rule's tests,
 * in a form that takes an instruction or two: the big-endian word at @offset,
 * under @mask, must be between @low and @low + @span.
 */
#define SIEVE_TESTS	4

struct sieve {
	struct sieve_test {
		uint32_t offset, mask, low, span;
	} tests[SIEVE_TESTS];
};

struct chain {
	struct rule_table *table;
	const char *name;
	struct rule **rules;
	struct sieve *sieves;
	unsigned int nr_rules;
	struct chain *next;
	/* The rest is for base chains. */
	struct chain *next_base;	/* by priority */
	unsigned int hook;
	int priority;
	bool is_base, is_nat, reroutes, drops_by_policy;
	struct rule policy;
	struct span devices;	/* names, as netlink attributes, or empty */
};

struct rule_table {
	const char *name;
	enum tool tool;
	uint8_t family;
	unsigned int legacy_size;	/* in bytes, in iptables-legacy */
	bool dormant, can_drop;
	bool has_counted;	/* one of its counters is not 0 */
	struct map chains, sets;
	struct fields writes;	/* the bits that its rules can change */
	struct rule_table *next;
};

struct ruleset {
	struct arena arena;
	struct rule_table *tables;
	struct map tables_by_name;
	struct chain *chains, *base_chains;
	uint32_t generation;	/* of nftables, or 0 */
	bool tracks;		/* a rule tests the state of connections */
	bool labels;		/* a rule gives packets a security label */
	/* The rule that is being built. */
	struct rule *rule;
	struct op *ops;
	/* What the kernel has answered; see questions.h. */
	struct mnl_socket *netfilter, *routing;
	struct map answers;
	unsigned int nr_questions;
	uint64_t work;		/* rules that were run */
	uint64_t quote_until_ns;	/* when words.c stops running tools */
	bool lost_track;	/* a packet went where it could not be followed */
};

/* ruleset.c */
void ruleset_free(struct ruleset *ruleset);
void *ruleset_copy(struct ruleset *ruleset, const void *data, size_t len);
/* The text up to its NUL or the end of @span. */
const char *ruleset_string(struct ruleset *ruleset, struct span span);
/* These two find it, or else make it. */
struct rule_table *ruleset_table(struct ruleset *ruleset, bool legacy,
				 uint8_t family, const char *name);
struct chain *table_chain(struct ruleset *ruleset, struct rule_table *table,
			  const char *name);
void chain_count_policy(struct chain *chain, uint64_t packets);
void chain_attach(struct ruleset *ruleset, struct chain *chain,
		  unsigned int hook, int priority);

/* As nft calls it: "inet", "ip6". NULL for a number that has no name. */
const char *family_name(uint8_t family);
/* The command that manages the table: "nft", "ip6tables-legacy". */
const char *tool_name(const struct rule_table *table);

/* build.c: a rule is begun, given its operations in order, and ended. */
struct rule *rule_begin(struct ruleset *ruleset, struct chain *chain);
/* An operation that does not fit the registers becomes a guess. */
void add_op(struct ruleset *ruleset, struct op op);
void rule_end(struct ruleset *ruleset);
void add_load(struct ruleset *ruleset, unsigned int to, struct field field,
	      struct field needs);
void add_constant(struct ruleset *ruleset, unsigned int to, const void *value,
		  size_t len);
void add_forget(struct ruleset *ruleset, unsigned int to, size_t len);
void add_store(struct ruleset *ruleset, unsigned int from, struct field field);
/* The rule sets @field to something unknown. */
void add_overwrite(struct ruleset *ruleset, struct field field);
/* (@field & @mask) == @value. A NULL @mask is all bits. */
void add_equal(struct ruleset *ruleset, struct field field, const void *value,
	       const void *mask, bool invert);
void add_within(struct ruleset *ruleset, struct field field, const void *low,
		const void *high, bool invert);
void add_call(struct ruleset *ruleset,
	      enum truth (*call)(const struct op *op, struct run *run),
	      const void *options, size_t size, struct field about);
/* A match called @name that cannot be evaluated. */
void add_guess(struct ruleset *ruleset, const char *name);
void add_counter(struct ruleset *ruleset, uint64_t packets);
void add_verdict(struct ruleset *ruleset, enum action action,
		 struct chain *chain);
/* A verdict that drops, which its tool calls @name. */
void add_drop(struct ruleset *ruleset, const char *name);
/* Something that may drop the packet, accept it or let it go on. */
void add_any_verdict(struct ruleset *ruleset, const char *name);
void add_notrack(struct ruleset *ruleset);
void add_queue(struct ruleset *ruleset);

/* Whether one of its tests is about @field. */
bool rule_tests(const struct rule *rule, struct field field);

/* sieve.c */
struct sieve sieve_of(const struct rule *rule);

/* nft.c: each takes the payload of one message of a dump. */
void nft_take_table(struct span message, void *ruleset);
void nft_take_chain(struct span message, void *ruleset);
void nft_take_rule(struct span message, void *ruleset);
/* After the last rule: tells which tables iptables-nft made. */
void nft_find_tools(struct ruleset *ruleset);
/* The comment in a rule's or an element's user data, or NULL. */
const char *nft_comment(struct ruleset *ruleset, struct span user_data);
/* Reads a value of NFTA_DATA_VERDICT. */
struct verdict nft_verdict(struct ruleset *ruleset, struct rule_table *table,
			   struct span attrs);

/* expressions.c */
void add_expression(struct ruleset *ruleset, const char *name,
		    struct span attrs);

/* matches.c and targets.c: the extensions of iptables. */
void add_match(struct ruleset *ruleset, const char *name, unsigned int revision,
	       struct span options);
void add_target(struct ruleset *ruleset, const char *name,
		unsigned int revision, struct span options);

/* legacy.c: a table of iptables-legacy, as getsockopt() gives it. */
struct ipt_getinfo;
void legacy_take_table(struct ruleset *ruleset, uint8_t family,
		       const struct ipt_getinfo *info, struct span entries);

/* read.c: reads the current namespace's. Returns 0 or an errno. */
int ruleset_read(struct ruleset *ruleset, bool nftables_is_there);
/* Whether the table's rules may have changed places since then. */
bool table_has_moved(struct ruleset *ruleset, const struct rule_table *table);

#endif
