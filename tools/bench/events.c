// SPDX-License-Identifier: GPL-2.0
/*
 * A plugin for QEMU's x86-64 emulator. It counts what costs more on hardware than
 * one instruction does, in the kernel, for each round of a timed loop.
 *
 * Each loop must be run twice. The first run, on another CPU, only shows which
 * cache lines that CPU uses. After the second, a line is added to the file out=:
 * the locked instructions, the reads of the TSC, and how many of those cache lines
 * were written. The emulator must run both CPUs in one thread, and then cannot be
 * trusted to say which of them a call is for.
 */
#include <err.h>
#include <stdio.h>
#include <string.h>

#include "marks.h"
#include "qemu_plugin.h"

int qemu_plugin_version = 3;

#define LONGEST_INSTRUCTION	15
#define LINE_SHIFT		6
#define SLOT_BITS		20

/* The lines that the first run has used, each with the last round that wrote to it. */
static struct line {
	uint64_t number;
	uint64_t round;
} lines[1 << SLOT_BITS];

static struct counts {
	uint64_t lines;
	uint64_t rounds;
	uint64_t locked;
	uint64_t clock;
	uint64_t shared;
} counts;

/* Each mark of a beginning or an end leads to the next of these. */
static enum { BEFORE, FIRST_RUN, BETWEEN, SECOND_RUN } phase;
static FILE *out;

static bool is_kernel(uint64_t address)
{
	return address >> 63;
}

/* Return the slot of a line, or the free one where it belongs. */
static struct line *find_line(uint64_t number)
{
	uint32_t slot = number * 0x9e3779b97f4a7c15 >> (64 - SLOT_BITS);

	while (lines[slot].number && lines[slot].number != number)
		slot = (slot + 1) % (1 << SLOT_BITS);
	return &lines[slot];
}

static void accessed(unsigned int cpu, uint32_t access, uint64_t address, void *unused)
{
	struct line *line;

	if (phase == BEFORE || phase == BETWEEN || !is_kernel(address) ||
	    (phase == SECOND_RUN && !qemu_plugin_mem_is_store(access)))
		return;

	line = find_line(address >> LINE_SHIFT);
	if (phase == FIRST_RUN && !line->number) {
		if (++counts.lines == 1 << SLOT_BITS)
			errx(1, "the loop uses too many cache lines");
		line->number = address >> LINE_SHIFT;
	} else if (phase == SECOND_RUN && line->number && line->round != counts.rounds) {
		line->round = counts.rounds;
		counts.shared++;
	}
}

static void count(unsigned int cpu, void *counter)
{
	*(uint64_t *)counter += phase == SECOND_RUN;
}

static void begin(unsigned int cpu, void *unused)
{
	phase = phase == BETWEEN ? SECOND_RUN : FIRST_RUN;
}

static void end(unsigned int cpu, void *unused)
{
	double rounds = counts.rounds;

	phase = phase == FIRST_RUN ? BETWEEN : BEFORE;
	if (phase == BETWEEN)
		return;
	fprintf(out, "%f\t%f\t%f\n", counts.locked / rounds, counts.clock / rounds,
		counts.shared / rounds);
	fflush(out);
	memset(lines, 0, sizeof(lines));
	memset(&counts, 0, sizeof(counts));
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
	qemu_plugin_register_vcpu_mem_cb(insn, accessed, NO_REGISTERS, LOADS_AND_STORES, NULL);
}

static void translated(uint64_t id, struct block *block)
{
	for (size_t i = 0; i < qemu_plugin_tb_n_insns(block); i++) {
		struct instruction *insn = qemu_plugin_tb_get_insn(block, i);
		uint8_t bytes[2 * LONGEST_INSTRUCTION] = {};

		qemu_plugin_insn_data(insn, bytes, LONGEST_INSTRUCTION);
		if (is_kernel(qemu_plugin_insn_vaddr(insn)))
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
