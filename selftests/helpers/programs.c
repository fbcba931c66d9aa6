// SPDX-License-Identifier: GPL-2.0
/* BPF programs that give every packet one verdict, named by program=. */
#include <fcntl.h>
#include <net/if.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <linux/if_link.h>
#include <linux/pkt_cls.h>

#include "programs.h"

/* The headers of older distributions lack BPF_TCX_INGRESS. */
#define TCX_INGRESS 46

int load_code(int type, int attach, const struct bpf_insn *code, size_t size, const char *name)
{
	static union bpf_attr load;

	load.prog_type = type;
	load.expected_attach_type = attach;
	load.insns = (unsigned long)code;
	load.insn_cnt = size / sizeof(*code);
	load.license = (unsigned long)"GPL";
	strncpy(load.prog_name, name, sizeof(load.prog_name) - 1);
	return MUST(syscall(SYS_bpf, BPF_PROG_LOAD, &load, sizeof(load)));
}

void hold_link(int program, int attach, int target, int flags)
{
	static union bpf_attr link;

	link.link_create.prog_fd = program;
	link.link_create.target_fd = target;
	link.link_create.attach_type = attach;
	link.link_create.flags = flags;
	MUST(syscall(SYS_bpf, BPF_LINK_CREATE, &link, sizeof(link)));
	become_daemon();
	pause();
}

/* With redirect=, the verdict is that of a redirect to that ifindex. */
static int load_program(int type, int attach, int verdict)
{
	struct bpf_insn code[] = {
		SET(BPF_REG_1, option("redirect", 0)),
		SET(BPF_REG_2, 0),
		SET(BPF_REG_0, verdict),
		EXIT,
	};

	if (option("redirect", 0))
		code[2] = (struct bpf_insn)CALL(BPF_FUNC_redirect);
	return load_code(type, attach, code, sizeof(code), option_text("program", ""));
}

static void hold_program(int type, int verdict, int attach, int target, int flags)
{
	hold_link(load_program(type, attach, verdict), attach, target, flags);
}

static void run_xdp_drop(char **args)
{
	hold_program(BPF_PROG_TYPE_XDP, option("verdict", XDP_DROP), BPF_XDP,
		     if_nametoindex(args[0]),
		     option("native", 0) ? XDP_FLAGS_DRV_MODE : XDP_FLAGS_SKB_MODE);
}

DEFINE_MODE(xdp_drop, 1, "DEV [native=0] [verdict=1] [program=]\n"
	    "\tA daemon whose XDP program drops every frame, or has that verdict.")

static void run_cgroup_drop(char **args)
{
	hold_program(BPF_PROG_TYPE_CGROUP_SKB, 0,
		     option("ingress", 0) ? BPF_CGROUP_INET_INGRESS : BPF_CGROUP_INET_EGRESS,
		     MUST(open(args[0], O_RDONLY)), 0);
}

DEFINE_MODE(cgroup_drop, 1, "DIRECTORY [ingress=0] [program=]\n"
	    "\tA daemon whose BPF program drops all that the cgroup sends, or receives.")

static void run_tcx_drop(char **args)
{
	hold_program(BPF_PROG_TYPE_SCHED_CLS, TC_ACT_SHOT, TCX_INGRESS,
		     if_nametoindex(args[0]), 0);
}

DEFINE_MODE(tcx_drop, 1, "DEV [program=]\n"
	    "\tA daemon whose tcx program drops all that arrives.")

static void run_tc_program(char **args)
{
	static union bpf_attr pin;

	pin.bpf_fd = load_program(BPF_PROG_TYPE_SCHED_CLS, 0, TC_ACT_SHOT);
	pin.pathname = (unsigned long)args[0];
	MUST(syscall(SYS_bpf, BPF_OBJ_PIN, &pin, sizeof(pin)));
}

DEFINE_MODE(tc_program, 1, "PATH [redirect=IFINDEX] [program=]\n"
	    "\tPin a program for tc that drops every packet, or redirects it.")
