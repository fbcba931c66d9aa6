/* SPDX-License-Identifier: GPL-2.0 */
/* Writing, loading and attaching BPF programs. */
#ifndef PROGRAMS_H
#define PROGRAMS_H

#include <linux/bpf.h>

#include "traffic.h"

#define SET(reg, value)	{ .code = BPF_ALU64 | BPF_MOV | BPF_K, .dst_reg = (reg), .imm = (value) }
#define CALL(helper)	{ .code = BPF_JMP | BPF_CALL, .imm = (helper) }
#define EXIT		{ .code = BPF_JMP | BPF_EXIT }

int load_code(int type, int attach, const struct bpf_insn *code, size_t size, const char *name);
/* The program stays on @target for as long as this daemon lives. */
void hold_link(int program, int attach, int target, int flags);

#endif
