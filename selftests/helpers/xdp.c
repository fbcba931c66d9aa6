// SPDX-License-Identifier: GPL-2.0
/* An XDP program that redirects, directly or through a map. */
#include <net/if.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <linux/if_link.h>

#include "programs.h"

#define LOAD_U32(to, from, offset) \
	{ .code = BPF_LDX | BPF_MEM | BPF_W, .dst_reg = (to), .src_reg = (from), .off = (offset) }

/* Returns a map whose entry 0 is @value, with the program that then= asks for. */
static int make_map(int type, int attach, uint32_t value)
{
	struct bpf_insn code[] = { SET(BPF_REG_0, option("then", 0)), EXIT };
	struct { uint32_t value; int program; } entry = { value, 0 };
	static union bpf_attr create, update;
	uint32_t key = 0;

	if (option("then", -1) >= 0)
		entry.program = load_code(BPF_PROG_TYPE_XDP, attach, code, sizeof(code), "of_map");
	create.map_type = type;
	create.key_size = sizeof(key);
	create.value_size = sizeof(entry);
	create.max_entries = 1;
	update.map_fd = MUST(syscall(SYS_bpf, BPF_MAP_CREATE, &create, sizeof(create)));
	update.key = (unsigned long)&key;
	update.value = (unsigned long)&entry;
	MUST(syscall(SYS_bpf, BPF_MAP_UPDATE_ELEM, &update, sizeof(update)));
	return update.map_fd;
}

static void run_xdp_redirect(char **args)
{
	const char *map = option_text("map", NULL);
	int target = if_nametoindex(args[1]) ?: number(args[1]);
	struct bpf_insn code[] = {
		LOAD_U32(BPF_REG_2, BPF_REG_1, offsetof(struct xdp_md, data)),
		LOAD_U32(BPF_REG_3, BPF_REG_1, offsetof(struct xdp_md, data_end)),
		SET(BPF_REG_0, XDP_DROP),
		{ .code = BPF_ALU64 | BPF_ADD | BPF_K, .dst_reg = BPF_REG_2,
		  .imm = option("least", 1) },
		{ .code = BPF_JMP | BPF_JGT | BPF_X, .dst_reg = BPF_REG_2, .src_reg = BPF_REG_3,
		  .off = 5 },
		/* This one takes two slots. */
		[5] = { .code = BPF_LD | BPF_IMM | BPF_DW, .dst_reg = BPF_REG_1, .imm = target },
		{},
		SET(BPF_REG_2, 0),
		SET(BPF_REG_3, 0),
		CALL(map ? BPF_FUNC_redirect_map : BPF_FUNC_redirect),
		EXIT,
	};

	if (map) {
		code[5].src_reg = BPF_PSEUDO_MAP_FD;
		code[5].imm = strcmp(map, "cpu") ?
			      make_map(BPF_MAP_TYPE_DEVMAP, BPF_XDP_DEVMAP, target) :
			      make_map(BPF_MAP_TYPE_CPUMAP, BPF_XDP_CPUMAP, target);
	}
	hold_link(load_code(BPF_PROG_TYPE_XDP, BPF_XDP, code, sizeof(code),
			    option_text("program", "")),
		  BPF_XDP, if_nametoindex(args[0]),
		  option("native", 0) ? XDP_FLAGS_DRV_MODE : XDP_FLAGS_SKB_MODE);
}

DEFINE_MODE(xdp_redirect, 2, "DEV TARGET [native=0] [map=dev|cpu] [then=] [least=] [program=]\n"
	    "\tA daemon whose XDP program redirects to a device or an ifindex, and drops\n"
	    "\tframes shorter than least=. With map=cpu, TARGET is the length of CPU 0's\n"
	    "\tqueue. The map's own program has the verdict then=.")
