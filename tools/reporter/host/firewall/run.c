// SPDX-License-Identifier: GPL-2.0
#include "host/firewall/questions.h"
#include "host/firewall/run.h"

/* The kernel fills the rest of a register's last word with zeroes. */
static void pad(struct run *run, const struct op *op)
{
	for (size_t i = op->len; i % 4; i++) {
		run->value[op->to + i] = 0;
		run->known[op->to + i] = 0xff;
	}
}

static void run_bitwise(struct bits to, struct bits from, const struct op *op)
{
	for (size_t i = 0; i < to.len; i++) {
		uint8_t known = from.known[i] | ~op->a[i];

		to.value[i] = ((from.value[i] & op->a[i]) ^ op->b[i]) & known;
		to.known[i] = known;
	}
}

static void run_xor(struct bits to, struct bits from)
{
	for (size_t i = 0; i < to.len; i++) {
		to.known[i] &= from.known[i];
		to.value[i] = (to.value[i] ^ from.value[i]) & to.known[i];
	}
}

static void swap_bytes(uint8_t *bytes, size_t len, size_t size)
{
	for (size_t start = 0; start + size <= len; start += size) {
		for (size_t i = start, j = start + size - 1; i < j; i++, j--) {
			uint8_t byte = bytes[i];

			bytes[i] = bytes[j];
			bytes[j] = byte;
		}
	}
}

static void run_shift(struct bits to, struct bits from, const struct op *op)
{
	uint32_t value, unknown;

	memcpy(&value, from.value, 4);
	memcpy(&unknown, from.known, 4);
	value = op->invert ? value >> op->number : value << op->number;
	unknown = op->invert ? ~unknown >> op->number : ~unknown << op->number;
	bits_set(to, &value);
	bits_forget_some(to, &unknown);
}

/* A rule that only may match changes a copy, and blurs the packet itself. */
static void run_store(struct run *run, const struct op *op, struct bits from)
{
	uint8_t *written = (uint8_t *)run->written;

	if (run->truth != YES && run->matched == run->packet) {
		run->copy = *run->packet;
		run->matched = &run->copy;
	}
	bits_copy(run_field(run, op->field), from);
	bits_join(packet_bits(run->packet, op->field), from);
	for (size_t i = 0; written && i < op->len; i++)
		written[op->field.offset + i] |= op->a[i];
}

static enum truth run_lookup(struct run *run, const struct op *op)
{
	size_t len = set_key_len(run->ruleset, op->set);
	const struct membership *answer;
	enum truth found;

	if (op->from + len > REGISTERS_SIZE)
		len = 0;
	answer = set_search(run->ruleset, op->set, run_register(run, op->from, len));
	found = run->doubt_sets && answer->is_volatile ? MAYBE : answer->found;
	if (op->number) {
		run->verdicts = answer->verdicts;
		run->nr_verdicts = answer->nr_verdicts;
	} else if (op->to) {
		len = set_data_len(op->set);
		if (!len || op->to + len > REGISTERS_SIZE)
			bits_forget(run_register(run, 0, REGISTERS_SIZE));
		else
			bits_copy(run_register(run, op->to, len),
				  (struct bits){ (uint8_t *)answer->value,
						 (uint8_t *)answer->known });
	}
	return found;
}

static enum truth run_op(struct run *run, const struct op *op)
{
	struct bits from = run_register(run, op->from, op->len);
	struct bits to = run_register(run, op->to, op->len);

	switch ((enum op_kind)op->kind) {
	case OP_LOAD:
		bits_copy(to, run_field(run, op->field));
		pad(run, op);
		return op->needs.len ? packet_flag(run->matched, op->needs) : YES;
	case OP_CONSTANT:
		bits_set(to, op->a);
		pad(run, op);
		break;
	case OP_FORGET:
		bits_forget(run_register(run, op->to, MNL_ALIGN(op->len)));
		break;
	case OP_COPY:
		bits_copy(to, from);
		break;
	case OP_BITWISE:
		run_bitwise(to, from, op);
		if (op->to != op->from)
			bits_forget(bits_part(to, to.len, -to.len % 4));
		break;
	case OP_XOR:
		run_xor(to, from);
		break;
	case OP_SWAP:
		bits_copy(to, from);
		swap_bytes(to.value, to.len, op->number);
		swap_bytes(to.known, to.len, op->number);
		break;
	case OP_SHIFT:
		run_shift(to, from, op);
		break;
	case OP_STORE:
		run_store(run, op, from);
		break;
	case OP_VERDICT:
		run->verdicts = op->verdicts;
		run->nr_verdicts = op->number;
		break;
	case OP_EQUAL:
		return invert_if(op->invert, bits_equal(from, op->a, NULL));
	case OP_WITHIN:
		return invert_if(op->invert, bits_within(from, op->a, op->b));
	case OP_LOOKUP:
		return invert_if(op->invert, run_lookup(run, op));
	case OP_CALL:
		return op->call(op, run);
	case OP_GUESS:
		return MAYBE;
	}
	return YES;
}

static bool lists_port(const struct op *op)
{
	return op->field.offset == DESTINATION_PORT.offset && !op->invert &&
	       (op->kind == OP_EQUAL || op->kind == OP_LOOKUP || op->kind == OP_CALL);
}

enum truth run_rule(struct run *run, const struct rule *rule)
{
	const struct op *op = rule->ops, *end = op + rule->nr_ops;

	run->ruleset->work++;
	run->matched = run->packet;
	run->truth = YES;
	run->nr_verdicts = 0;
	run->failed = NULL;
	run->names_port = false;
	bits_forget(run_register(run, 0, REGISTERS_SIZE));
	for (; op < end && run->truth != NO && !run->nr_verdicts; op++) {
		enum truth truth = run_op(run, op);

		if (run->forgiving && truth == NO && !run->failed)
			run->failed = op;
		else
			run->truth = both(run->truth, truth);
		if (run->forgiving && truth == YES && lists_port(op))
			run->names_port = true;
	}
	return run->truth;
}
