// SPDX-License-Identifier: GPL-2.0
/* Putting a rule together. Whatever passes add_op() is safe to run. */
#include "host/firewall/ruleset.h"

/* An array that holds @count, with room for one more. It grows by doubling. */
static void *with_room(void *array, size_t count, size_t size)
{
	return count & (count - 1) ? array : xresize(array, 2 * count ?: 1, size);
}

struct rule *rule_begin(struct ruleset *ruleset, struct chain *chain)
{
	struct rule *rule = arena_alloc(&ruleset->arena, sizeof(*rule));

	rule->chain = chain;
	rule->number = chain->nr_rules + 1;
	rule->action = "drop";
	rule->is_catch_all = true;
	ruleset->rule = rule;
	return rule;
}

/* The operation that came @age before the latest, if it is of that @kind. */
static const struct op *recent_op(const struct ruleset *ruleset,
				  unsigned int age, enum op_kind kind)
{
	unsigned int count = ruleset->rule->nr_ops;

	if (age >= count || ruleset->ops[count - 1 - age].kind != kind)
		return NULL;
	return &ruleset->ops[count - 1 - age];
}

/* The field that was just loaded into a register, and perhaps masked there. */
static struct field field_in(const struct ruleset *ruleset, unsigned int reg)
{
	const struct op *mask = recent_op(ruleset, 0, OP_BITWISE);
	const struct op *load = recent_op(ruleset, !!mask, OP_LOAD);

	if (!load || load->to != reg ||
	    (mask && (mask->from != reg || mask->to != reg)))
		return NO_FIELD;
	return load->field;
}

static bool fits(const struct op *op)
{
	return op->from + op->len <= REGISTERS_SIZE &&
	       op->to + MNL_ALIGN(op->len) <= REGISTERS_SIZE;
}

void add_op(struct ruleset *ruleset, struct op op)
{
	struct rule *rule = ruleset->rule;

	if (!fits(&op))
		op = (struct op){ OP_GUESS };
	if (op.kind == OP_EQUAL || op.kind == OP_WITHIN || op.kind == OP_LOOKUP)
		op.field = field_in(ruleset, op.from);
	rule->is_catch_all &= op.kind < OP_EQUAL;
	if (op.kind >= OP_EQUAL && rule->counter.kind == COUNTS_EXACTLY)
		rule->counter.kind = COUNTS_MORE;
	if ((op.kind == OP_VERDICT && op.verdicts->action == ACTION_DROP) ||
	    (op.kind == OP_LOOKUP && op.number))
		rule->chain->table->can_drop = true;
	ruleset->ops = with_room(ruleset->ops, rule->nr_ops, sizeof(op));
	ruleset->ops[rule->nr_ops++] = op;
}

bool rule_tests(const struct rule *rule, struct field field)
{
	for (const struct op *op = rule->ops; op < rule->ops + rule->nr_ops; op++)
		if (op->kind >= OP_EQUAL && op->field.offset == field.offset)
			return true;
	return false;
}

void rule_end(struct ruleset *ruleset)
{
	const struct op *verdict = recent_op(ruleset, 0, OP_VERDICT);
	struct rule *rule = ruleset->rule;
	struct chain *chain = rule->chain;
	size_t count = chain->nr_rules++;

	rule->ops = ruleset_copy(ruleset, ruleset->ops,
				 rule->nr_ops * sizeof(*rule->ops));
	rule->opens_port = verdict && verdict->verdicts->action == ACTION_ACCEPT &&
			   !chain->is_nat && rule_tests(rule, DESTINATION_PORT);
	ruleset->tracks |= rule_tests(rule, FIELD(ct.state));
	chain->rules = with_room(chain->rules, count, sizeof(rule));
	chain->sieves = with_room(chain->sieves, count, sizeof(*chain->sieves));
	chain->rules[count] = rule;
	chain->sieves[count] = sieve_of(rule);
}

void add_load(struct ruleset *ruleset, unsigned int to, struct field field,
	      struct field needs)
{
	struct op op = { OP_LOAD, .to = to, .len = field.len, .field = field, .needs = needs };

	add_op(ruleset, op);
}

void add_constant(struct ruleset *ruleset, unsigned int to, const void *value,
		  size_t len)
{
	struct op op = { OP_CONSTANT, .to = to, .len = len };

	op.a = ruleset_copy(ruleset, value, len);
	add_op(ruleset, op);
}

void add_forget(struct ruleset *ruleset, unsigned int to, size_t len)
{
	add_op(ruleset, (struct op){ OP_FORGET, .to = to, .len = len });
}

/* Programs share the mark by bits, so it matters which ones a rule leaves alone. */
void add_store(struct ruleset *ruleset, unsigned int from, struct field field)
{
	uint8_t *writes = (uint8_t *)&ruleset->rule->chain->table->writes;
	const struct op *mask = recent_op(ruleset, 0, OP_BITWISE);
	uint8_t *changes = arena_alloc(&ruleset->arena, field.len + 1);
	struct field loaded = field_in(ruleset, from);
	bool updates = mask && mask->len >= field.len &&
		       loaded.offset == field.offset && loaded.len == field.len;

	for (size_t i = 0; i < field.len; i++) {
		changes[i] = updates ? ~mask->a[i] | mask->b[i] : 0xff;
		writes[field.offset + i] |= changes[i];
	}
	add_op(ruleset,
	       (struct op){ OP_STORE, from, .len = field.len, .field = field, .a = changes });
}

void add_overwrite(struct ruleset *ruleset, struct field field)
{
	while (field.len) {
		struct field part = { field.offset, field.len < 16 ? field.len : 16 };

		add_forget(ruleset, REGISTER_A, part.len);
		add_store(ruleset, REGISTER_A, part);
		field.offset += part.len;
		field.len -= part.len;
	}
}

void add_equal(struct ruleset *ruleset, struct field field, const void *value,
	       const void *mask, bool invert)
{
	static const uint8_t zeroes[16];
	struct op op = { .from = REGISTER_A, .to = REGISTER_A, .len = field.len };

	add_load(ruleset, REGISTER_A, field, NO_FIELD);
	if (mask) {
		op.kind = OP_BITWISE;
		op.a = ruleset_copy(ruleset, mask, field.len);
		op.b = zeroes;
		add_op(ruleset, op);
	}
	op.kind = OP_EQUAL;
	op.a = ruleset_copy(ruleset, value, field.len);
	op.invert = invert;
	add_op(ruleset, op);
}

void add_within(struct ruleset *ruleset, struct field field, const void *low,
		const void *high, bool invert)
{
	struct op op = { OP_WITHIN, .from = REGISTER_A, .len = field.len, .invert = invert };

	if (!memcmp(low, high, field.len)) {
		add_equal(ruleset, field, low, NULL, invert);
		return;
	}
	op.a = ruleset_copy(ruleset, low, field.len);
	op.b = ruleset_copy(ruleset, high, field.len);
	add_load(ruleset, REGISTER_A, field, NO_FIELD);
	add_op(ruleset, op);
}

void add_call(struct ruleset *ruleset,
	      enum truth (*call)(const struct op *op, struct run *run),
	      const void *options, size_t size, struct field about)
{
	struct op op = { OP_CALL, .field = about, .call = call };

	op.a = ruleset_copy(ruleset, options, size);
	add_op(ruleset, op);
}

void add_guess(struct ruleset *ruleset, const char *name)
{
	ruleset->rule->unknown = ruleset_copy(ruleset, name, strlen(name) + 1);
	add_op(ruleset, (struct op){ OP_GUESS });
}

void add_counter(struct ruleset *ruleset, uint64_t packets)
{
	/* A counter behind a verdict is never reached. */
	for (unsigned int i = 0; i < ruleset->rule->nr_ops; i++)
		if (ruleset->ops[i].kind == OP_VERDICT ||
		    (ruleset->ops[i].kind == OP_LOOKUP && ruleset->ops[i].number))
			return;
	ruleset->rule->counter = (struct counter){ COUNTS_EXACTLY, packets };
	ruleset->rule->chain->table->has_counted |= packets > 0;
}

void add_verdict(struct ruleset *ruleset, enum action action,
		 struct chain *chain)
{
	struct verdict verdict = { action, chain };

	add_op(ruleset, (struct op){
		OP_VERDICT, .number = 1,
		.verdicts = ruleset_copy(ruleset, &verdict, sizeof(verdict)),
	});
}

void add_drop(struct ruleset *ruleset, const char *name)
{
	ruleset->rule->action = name;
	add_verdict(ruleset, ACTION_DROP, NULL);
}

void add_any_verdict(struct ruleset *ruleset, const char *name)
{
	static const struct verdict any[] = { { ACTION_DROP }, { ACTION_ACCEPT } };

	add_guess(ruleset, name);
	ruleset->rule->action = ruleset->rule->unknown;
	add_op(ruleset, (struct op){ OP_VERDICT, .number = ARRAY_SIZE(any), .verdicts = any });
}

/* It leaves alone a packet that is tracked already, so the result is not sure. */
void add_notrack(struct ruleset *ruleset)
{
	add_overwrite(ruleset, FIELD(ct.state));
}

/* The program may mark the packet and let it go on; its own drops are elsewhere. */
void add_queue(struct ruleset *ruleset)
{
	add_overwrite(ruleset, FIELD(mark));
	add_verdict(ruleset, ACTION_ACCEPT, NULL);
}
