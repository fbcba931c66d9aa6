/* SPDX-License-Identifier: GPL-2.0 */
/* Running one rule on a packet. */
#ifndef HOST_FIREWALL_RUN_H
#define HOST_FIREWALL_RUN_H

#include "host/firewall/ruleset.h"

/**
 * struct run - one rule's turn
 * @ruleset: whose rule it is
 * @hook: where the packet is, as NF_INET_*
 * @packet: afterwards, what holds whether or not the rule matched
 * @written: gains the bits that the rule may have changed; can be NULL
 * @doubt_sets: a set may have had other elements than it has now
 * @forgiving: go on past one failed test
 * @matched: the packet if the rule matched: @packet, or else @copy
 * @truth: whether it matched
 * @verdicts: what it can decide if it did
 * @nr_verdicts: 0 if the packet just goes on
 * @failed: the test that was forgiven, or NULL
 * @names_port: a test passed that lists the packet's destination port
 * @value: the registers
 * @known: which of their bits are known
 * @copy: see @matched
 */
struct run {
	struct ruleset *ruleset;
	unsigned int hook;
	struct packet *packet;
	struct fields *written;
	bool doubt_sets, forgiving;

	struct packet *matched;
	enum truth truth;
	const struct verdict *verdicts;
	size_t nr_verdicts;
	const struct op *failed;
	bool names_port;
	uint8_t value[REGISTERS_SIZE], known[REGISTERS_SIZE];
	struct packet copy;
};

/* The caller fills in the members before @matched. Returns @truth. */
enum truth run_rule(struct run *run, const struct rule *rule);

static inline struct bits run_register(struct run *run, unsigned int reg,
				       size_t len)
{
	return (struct bits){ run->value + reg, run->known + reg, len };
}

static inline struct bits run_field(const struct run *run, struct field field)
{
	return packet_bits(run->matched, field);
}

#endif
