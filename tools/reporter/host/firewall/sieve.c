// SPDX-License-Identifier: GPL-2.0
/* Choosing the tests that rule out a rule quickly; see struct sieve. */
#include "host/firewall/ruleset.h"

/* Up to four of @len bytes, from @start, as the top of a word. */
static uint32_t word_of(const uint8_t *bytes, size_t start, size_t len,
			uint8_t absent)
{
	uint32_t word = 0;

	for (size_t i = start; i < start + 4; i++)
		word = word << 8 | (i >= len ? 0 : bytes ? bytes[i] : absent);
	return word;
}

/* Names and addresses differ most at their ends, so take the last word. */
static size_t telling_word(const struct op *op, const uint8_t *mask)
{
	size_t end = op->len;

	while (end > 4 && (!op->a[end - 1] || (mask && !mask[end - 1])))
		end--;
	return end > 4 ? end - 4 : 0;
}

/* @op tests a field; @before is the operation before it. */
static struct sieve_test test_of(const struct op *op, const struct op *before)
{
	const uint8_t *mask = before->kind == OP_BITWISE ? before->a : NULL;
	size_t start = op->kind == OP_EQUAL ? telling_word(op, mask) : 0;
	uint32_t low, high;

	if (op->len > op->field.len ||
	    (mask && (before->len < op->len || word_of(before->b, start, op->len, 0))))
		return (struct sieve_test){};
	low = word_of(op->a, start, op->len, 0);
	high = op->kind == OP_EQUAL ? low : word_of(op->b, start, op->len, 0xff);
	return (struct sieve_test){
		.offset = op->field.offset + start,
		.mask = word_of(mask, start, op->len, 0xff),
		.low = low,
		.span = high - low,
	};
}

/* A test of one byte, such as the protocol, rules out the least. */
static void add_test(struct sieve *sieve, struct sieve_test test)
{
	struct sieve_test *tests = sieve->tests;

	if (test.mask << 8) {
		memmove(tests + 1, tests, (SIEVE_TESTS - 1) * sizeof(test));
		tests[0] = test;
		return;
	}
	for (int i = 0; i < SIEVE_TESTS; i++) {
		if (!tests[i].mask) {
			tests[i] = test;
			return;
		}
	}
}

struct sieve sieve_of(const struct rule *rule)
{
	struct sieve sieve = {};
	struct sieve_test test;

	for (const struct op *op = rule->ops; op < rule->ops + rule->nr_ops; op++) {
		/* From here on the rule has an effect even if a test fails. */
		if (op->kind == OP_STORE || op->kind == OP_VERDICT ||
		    (op->kind == OP_LOOKUP && op->number))
			break;
		if ((op->kind != OP_EQUAL && op->kind != OP_WITHIN) ||
		    op->invert || !op->field.len)
			continue;
		test = test_of(op, op - 1);
		if (test.mask)
			add_test(&sieve, test);
	}
	return sieve;
}
