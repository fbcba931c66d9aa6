// SPDX-License-Identifier: GPL-2.0
/*
 * A plugin for QEMU's x86-64 emulator. It counts what costs more on hardware than
 * one instruction does: the kernel's locked instructions and its reads of the TSC.
 * After each timed loop, it adds a line to the file out=. That has both for one
 * round, and then all of the kernel's instructions.
 */
#include <err.h>
#include <stdio.h>
#include <string.h>

#include "marks.h"
#include "qemu_plugin.h"

int qemu_plugin_version = 3;

#define LONGEST_INSTRUCTION	15

/* These count all the time, and are zeroed when a loop begins. */
static struct {
	uint64_t rounds;
	uint64_t locked;
	uint64_t clock;
	uint64_t instructions;
} counts;

static FILE *out;

static void count(unsigned int cpu, void *counter)
{
	++*(uint64_t *)counter;
}

static void count_block(unsigned int cpu, void *length)
{
	counts.instructions += (uintptr_t)length;
}

static void begin(unsigned int cpu, void *unused)
{
	memset(&counts, 0, sizeof(counts));
}

static void end(unsigned int cpu, void *unused)
{
	double rounds = counts.rounds;

	fprintf(out, "%f\t%f\t%f\n", counts.locked / rounds, counts.clock / rounds,
		counts.instructions / rounds);
	fflush(out);
}

static void on_execution(struct instruction *insn, void (*call)(unsigned int, void *),
			 void *data)
{
	qemu_plugin_register_vcpu_insn_exec_cb(insn, call, NO_REGISTERS, data);
}

static void watch_user(struct instruction *insn, const uint8_t *bytes)
{
	uint32_t mark;

	if (memcmp(bytes, MARK_OPCODE, strlen(MARK_OPCODE)))
		return;
	memcpy(&mark, bytes + strlen(MARK_OPCODE), sizeof(mark));
	if (mark == MARK_BEGIN)
		on_execution(insn, begin, NULL);
	else if (mark == MARK_ROUND)
		on_execution(insn, count, &counts.rounds);
	else if (mark == MARK_END)
		on_execution(insn, end, NULL);
}

/* The lock prefix, those of segments, sizes and repetition, or REX. */
static bool is_prefix(uint8_t byte)
{
	return byte && (strchr("\xf0\x26\x2e\x36\x3e\x64\x65\x66\x67\xf2\xf3", byte) ||
			byte >> 4 == 4);
}

static void watch_kernel(struct instruction *insn, const uint8_t *bytes)
{
	bool locked = false;

	for (; is_prefix(*bytes); bytes++)
		locked |= *bytes == 0xf0;

	/* An xchg with memory is locked without the prefix. */
	if (locked || ((bytes[0] == 0x86 || bytes[0] == 0x87) && bytes[1] >> 6 != 3))
		on_execution(insn, count, &counts.locked);
	/* These are rdtsc and rdtscp. */
	if (!memcmp(bytes, "\x0f\x31", 2) || !memcmp(bytes, "\x0f\x01\xf9", 3))
		on_execution(insn, count, &counts.clock);
}

static void translated(uint64_t id, struct block *block)
{
	struct instruction *first = qemu_plugin_tb_get_insn(block, 0);
	size_t length = qemu_plugin_tb_n_insns(block);

	if (qemu_plugin_insn_vaddr(first) >> 63)
		on_execution(first, count_block, (void *)length);
	for (size_t i = 0; i < length; i++) {
		struct instruction *insn = qemu_plugin_tb_get_insn(block, i);
		uint8_t bytes[2 * LONGEST_INSTRUCTION] = {};

		qemu_plugin_insn_data(insn, bytes, LONGEST_INSTRUCTION);
		if (qemu_plugin_insn_vaddr(insn) >> 63)
			watch_kernel(insn, bytes);
		else
			watch_user(insn, bytes);
	}
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv)
{
	if (argc != 1 || strncmp(argv[0], "out=", strlen("out=")))
		errx(1, "the plugin's one option is out=FILE");
	out = fopen(argv[0] + strlen("out="), "w");
	if (!out)
		err(1, "%s", argv[0]);
	qemu_plugin_register_vcpu_tb_trans_cb(id, translated);
	return 0;
}
