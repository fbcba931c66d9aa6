// SPDX-License-Identifier: GPL-2.0
/*
 * The sets and maps of nftables. The kernel searches for a key that is known. A
 * set is listed only if it is a rule's own short list, or the key is partly unknown.
 */
#include <errno.h>
#include <netinet/in.h>
#include <linux/netfilter.h>
#include <linux/netfilter/nf_tables.h>
#include <linux/netfilter/nfnetlink.h>

#include "host/firewall/questions.h"
#include "match.h"

#define SHORT_LIST	32
#define MAX_LISTED	100000

/* The headers of RHEL 8 lack these. */
enum { ELEMENT_KEY_END = 10, ELEMENT_EXPRESSIONS };
enum { ELEMENT_CATCHALL = 2 };

struct element {
	const uint8_t *key;	/* NULL if it stands for a range of keys */
	const uint8_t *data;
	struct verdict verdict;
	bool is_catchall;
	bool has_test;		/* a limit or a quota of its own */
	struct element *next;
};

struct set {
	struct ruleset *ruleset;
	struct rule_table *table;
	const char *name;
	uint32_t flags, key_len, data_len;
	bool is_described, is_listed, knows_catchall, has_verdicts;
	int list_error;
	struct element *elements, *catchall;
	size_t nr_elements;
	/* For the latest answer. No chain that a map leads to can use that map. */
	struct verdict *verdicts;
};

/* The elements that one answer has brought. */
struct batch {
	struct set *set;
	struct element *first;
	size_t count;
};

struct set *table_set(struct ruleset *ruleset, struct rule_table *table,
		      const char *name)
{
	void **slot = map_slot(&table->sets, name);
	struct set set = { ruleset, table };

	if (!*slot) {
		set.name = ruleset_copy(ruleset, name, strlen(name) + 1);
		set.verdicts = arena_alloc(&ruleset->arena, sizeof(*set.verdicts));
		*slot = ruleset_copy(ruleset, &set, sizeof(set));
	}
	return *slot;
}

/* A request about elements numbers these two attributes the same. */
static struct nlmsghdr *request_about(const struct set *set, int message, int flags)
{
	struct nlmsghdr *request = netfilter_request(NFNL_SUBSYS_NFTABLES, message,
						     flags, set->table->family);

	mnl_attr_put_strz(request, NFTA_SET_TABLE, strf("%.255s", set->table->name));
	mnl_attr_put_strz(request, NFTA_SET_NAME, strf("%.255s", set->name));
	return request;
}

static void take_description(struct span message, void *context)
{
	struct span attrs = span_skip(message, sizeof(struct nfgenmsg));
	uint32_t key_len = span_be32(span_attr(attrs, NFTA_SET_KEY_LEN));
	uint32_t data_len = span_be32(span_attr(attrs, NFTA_SET_DATA_LEN));
	struct set *set = context;

	set->flags = span_be32(span_attr(attrs, NFTA_SET_FLAGS));
	set->key_len = key_len <= MAX_SET_DATA ? key_len : 0;
	set->data_len = data_len <= MAX_SET_DATA ? data_len : 0;
	set->has_verdicts =
		span_be32(span_attr(attrs, NFTA_SET_DATA_TYPE)) == NFT_DATA_VERDICT;
}

size_t set_key_len(struct ruleset *ruleset, struct set *set)
{
	if (!set->is_described)
		ask_kernel(ruleset, NETLINK_NETFILTER, request_about(set, NFT_MSG_GETSET, 0),
			   take_description, set);
	set->is_described = true;
	return set->key_len;
}

size_t set_data_len(const struct set *set)
{
	return set->data_len;
}

static const uint8_t *value_of(struct set *set, struct span attr, size_t len)
{
	uint8_t *value = arena_alloc(&set->ruleset->arena, len + 1);

	span_copy(span_attr(attr, NFTA_DATA_VALUE), value, len);
	return value;
}

static bool has_test(struct span attrs)
{
	struct span expression = span_attr(attrs, NFTA_SET_ELEM_EXPR);

	return span_attr(attrs, ELEMENT_EXPRESSIONS).len ||
	       (expression.len &&
		!matches("counter|last", span_string(span_attr(expression, NFTA_EXPR_NAME))));
}

static struct element *parse_element(struct set *set, struct span attrs, uint32_t flags)
{
	struct span data = span_attr(attrs, NFTA_SET_ELEM_DATA);
	struct ruleset *ruleset = set->ruleset;
	struct element element = {
		.key = value_of(set, span_attr(attrs, NFTA_SET_ELEM_KEY), set->key_len),
		.data = value_of(set, data, set->data_len),
		.is_catchall = flags & ELEMENT_CATCHALL,
		.has_test = has_test(attrs),
	};
	struct span end = span_attr(attrs, ELEMENT_KEY_END);

	if ((set->flags & NFT_SET_INTERVAL) &&
	    (!end.len || memcmp(element.key, value_of(set, end, set->key_len), set->key_len)))
		element.key = NULL;
	if (set->has_verdicts) {
		element.verdict = nft_verdict(ruleset, set->table,
					      span_attr(data, NFTA_DATA_VERDICT));
		element.verdict.comment =
			nft_comment(ruleset, span_attr(attrs, NFTA_SET_ELEM_USERDATA));
	}
	return ruleset_copy(ruleset, &element, sizeof(element));
}

static void take_elements(struct span message, void *context)
{
	struct span attrs = span_skip(message, sizeof(struct nfgenmsg)), item;
	struct span list = span_attr(attrs, NFTA_SET_ELEM_LIST_ELEMENTS);
	struct batch *batch = context;
	struct element *element;
	unsigned int type;

	while (span_next(&list, &type, &item)) {
		uint32_t flags = span_be32(span_attr(item, NFTA_SET_ELEM_FLAGS));

		if ((flags & NFT_SET_ELEM_INTERVAL_END) || ++batch->count > MAX_LISTED)
			continue;
		element = parse_element(batch->set, item, flags);
		element->next = batch->first;
		batch->first = element;
	}
}

/* Returns whether the set's elements are there. */
static bool list_elements(struct set *set)
{
	struct batch batch = { set };

	if (set->is_listed)
		return !set->list_error;
	set->is_listed = true;
	set->list_error = ask_kernel(set->ruleset, NETLINK_NETFILTER,
				     request_about(set, NFT_MSG_GETSETELEM, NLM_F_DUMP),
				     take_elements, &batch);
	if (batch.count > MAX_LISTED)
		set->list_error = E2BIG;
	set->elements = batch.first;
	set->nr_elements = set->list_error ? 0 : batch.count;
	set->verdicts = arena_alloc(&set->ruleset->arena,
				    (set->nr_elements + 1) * sizeof(*set->verdicts));
	return !set->list_error;
}

bool map_for_each(struct set *set, void (*take)(const struct map_element *element, void *context),
		  void *context)
{
	if (!set_key_len(set->ruleset, set) || !(set->flags & NFT_SET_MAP) || !list_elements(set))
		return false;
	for (const struct element *element = set->elements; element; element = element->next)
		take(&(struct map_element){
			element->key, element->data, set->key_len, set->data_len,
			set->has_verdicts ? &element->verdict : NULL,
		     }, context);
	return true;
}

/* A NULL @key asks for the catch-all element. Returns 0 or an errno. */
static int ask_for_element(struct set *set, const void *key, struct element **element)
{
	struct nlmsghdr *request = request_about(set, NFT_MSG_GETSETELEM, 0);
	struct nlattr *list = mnl_attr_nest_start(request, NFTA_SET_ELEM_LIST_ELEMENTS);
	struct nlattr *item = mnl_attr_nest_start(request, NFTA_LIST_ELEM), *value;
	struct batch batch = { set };
	int error;

	if (key) {
		value = mnl_attr_nest_start(request, NFTA_SET_ELEM_KEY);
		mnl_attr_put(request, NFTA_DATA_VALUE, set->key_len, key);
		mnl_attr_nest_end(request, value);
	} else {
		mnl_attr_put_u32(request, NFTA_SET_ELEM_FLAGS, htonl(ELEMENT_CATCHALL));
	}
	mnl_attr_nest_end(request, item);
	mnl_attr_nest_end(request, list);
	error = ask_kernel(set->ruleset, NETLINK_NETFILTER, request, take_elements, &batch);
	*element = batch.first;
	return error == ENOENT ? 0 : error;
}

/* Adds an element that is the one with that @certainty. */
static void add_element(struct membership *answer, const struct set *set,
			const struct element *element, enum truth certainty)
{
	uint8_t all[MAX_SET_DATA];
	struct bits data = { (uint8_t *)element->data, memset(all, 0xff, sizeof(all)) };
	struct bits result = { answer->value, answer->known, set->data_len };

	if (answer->found == NO)
		bits_copy(result, data);
	else
		bits_join(result, data);
	answer->found = either(answer->found, element->has_test ? MAYBE : certainty);
	if (set->has_verdicts)
		answer->verdicts[answer->nr_verdicts++] = element->verdict;
}

static void search_list(struct membership *answer, struct set *set, struct bits key)
{
	const struct element *catchall = NULL;
	enum truth truth;

	set->ruleset->work += set->nr_elements / SHORT_LIST;
	for (const struct element *element = set->elements; element; element = element->next) {
		if (element->is_catchall) {
			catchall = element;
			continue;
		}
		truth = element->key ? bits_equal(key, element->key, NULL) : MAYBE;
		if (truth != NO)
			add_element(answer, set, element, truth);
		if (truth == YES)
			return;
	}
	if (catchall)
		add_element(answer, set, catchall, YES);
}

static bool search_kernel(struct membership *answer, struct set *set, const void *key)
{
	static struct element absent;
	void **slot = answer_slot(set->ruleset, set, key, set->key_len);
	struct element *element = *slot;

	if (!element && ask_for_element(set, key, &element))
		return false;
	*slot = element ?: &absent;
	if (*slot == &absent) {
		/* Kernels before 5.13 refuse the question, and have no such thing. */
		if (!set->knows_catchall)
			ask_for_element(set, NULL, &set->catchall);
		set->knows_catchall = true;
		element = set->catchall;
	}
	if (element)
		add_element(answer, set, element, YES);
	return true;
}

static bool is_short_list(struct set *set)
{
	return (set->flags & NFT_SET_ANONYMOUS) && !(set->flags & NFT_SET_INTERVAL) &&
	       list_elements(set) && set->nr_elements <= SHORT_LIST;
}

const struct membership *set_search(struct ruleset *ruleset, struct set *set,
				    struct bits key)
{
	static struct membership answer;
	bool uses_list = key.len && (is_short_list(set) || !bits_are_known(key));
	bool helps = (set->flags & NFT_SET_MAP) || !(set->flags & NFT_SET_INTERVAL);

	uses_list = uses_list && helps && list_elements(set);
	answer.found = NO;
	answer.is_volatile = !(set->flags & (NFT_SET_ANONYMOUS | NFT_SET_CONSTANT | NFT_SET_MAP));
	answer.nr_verdicts = 0;
	answer.verdicts = set->verdicts;
	if (uses_list) {
		search_list(&answer, set, key);
	} else if (!key.len || !bits_are_known(key) || !search_kernel(&answer, set, key.value)) {
		answer.found = MAYBE;
		bits_forget((struct bits){ answer.value, answer.known, MAX_SET_DATA });
		ruleset->lost_track |= set->has_verdicts || !key.len;
	}
	/* Rules fill it, so the dropped packet itself may have brought the element. */
	if (set->flags & NFT_SET_EVAL)
		answer.found = both(answer.found, MAYBE);
	return &answer;
}
