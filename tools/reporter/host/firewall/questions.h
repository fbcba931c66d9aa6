/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a rule asks of the kernel's other tables. The kernel is asked in turn,
 * since a set or a routing table may have a million entries. Answers are kept in
 * the ruleset, and past a limit of questions the answer is MAYBE.
 */
#ifndef HOST_FIREWALL_QUESTIONS_H
#define HOST_FIREWALL_QUESTIONS_H

#include "host/firewall/ruleset.h"

#define MAX_QUESTION_SIZE	128

/* ruleset.c */
/* A request to nfnetlink, valid until the next. */
struct nlmsghdr *netfilter_request(int subsystem, int message, int flags,
				   uint8_t family);
/*
 * Where the answer to a question about @subject is kept; NULL at first. Valid
 * until the next call.
 */
void **answer_slot(struct ruleset *ruleset, const void *subject,
		   const void *question, size_t len);

/* questions.c */
/* As netlink_exchange(), on a socket that stays open. */
int ask_kernel(struct ruleset *ruleset, int bus, const struct nlmsghdr *request,
	       void (*take)(struct span payload, void *context), void *context);
/* The name of an ipset, or "". */
const char *ask_ipset_name(unsigned int index);

/* sets.c */
#define MAX_SET_DATA	64

struct membership {
	enum truth found;
	bool is_volatile;	/* elements can come and go while the rules stay */
	/* Of a verdict map: each verdict that can be the one. */
	struct verdict *verdicts;
	size_t nr_verdicts;
	/* Of any other map. */
	uint8_t value[MAX_SET_DATA], known[MAX_SET_DATA];
};

struct set *table_set(struct ruleset *ruleset, struct rule_table *table,
		      const char *name);
/* The length of the set's keys, or 0 if it could not be read. */
size_t set_key_len(struct ruleset *ruleset, struct set *set);
/* The length of a map's values. */
size_t set_data_len(const struct set *set);

/* @key is NULL for a range. @verdict is NULL, unless it is a map of those. */
struct map_element {
	const uint8_t *key, *data;
	size_t key_len, data_len;
	const struct verdict *verdict;
};

/* Gives @take each element. Returns false if it is no map, or cannot be listed. */
bool map_for_each(struct set *set, void (*take)(const struct map_element *element, void *context),
		  void *context);

/* The result is valid until the next call. It may set ruleset->lost_track. */
const struct membership *set_search(struct ruleset *ruleset, struct set *set,
				    struct bits key);

/* ipset.c: OP_CALL for "-m set". Its options are a struct xt_set_info. */
enum truth match_ipset(const struct op *op, struct run *run);
/* Rules add to that set or delete from it, so what is in it now proves little. */
void note_changing_ipset(struct ruleset *ruleset, uint16_t index);

/* nfacct.c: OP_CALL for "-m nfacct". Its options are the name of an object. */
enum truth match_nfacct(const struct op *op, struct run *run);

/* fib.c: the type of an address, as RTN_*, or -1 if it is not known. */
int address_type(struct ruleset *ruleset, struct bits address);

/* OP_CALLs for what asks the routing table. */
struct fib_options {
	uint32_t result, flags;
	uint8_t to;
};

enum truth run_fib(const struct op *op, struct run *run);
/* Their options are struct xt_addrtype_info_v1 and struct xt_rpfilter_info. */
enum truth match_addrtype(const struct op *op, struct run *run);
enum truth match_rpfilter(const struct op *op, struct run *run);

#endif
