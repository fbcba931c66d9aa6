// SPDX-License-Identifier: GPL-2.0
#include <linux/kprobes.h>
#include <linux/ptrace.h>

#include "compat/udp_read.h"

#if defined(CONFIG_KPROBES) && defined(CONFIG_HAVE_FUNCTION_ARG_ACCESS_API)
static void (*read_probe)(const struct sk_buff *skb);
static struct kprobe kprobe;

/* skb_consume_udp(sk, skb, len), where a negative len is a peek. */
static int before_consume(struct kprobe *probe, struct pt_regs *regs)
{
	if ((int)regs_get_kernel_argument(regs, 2) >= 0)
		read_probe((void *)regs_get_kernel_argument(regs, 1));
	return 0;
}

/* @on_read runs in the reading task, which cannot sleep there. */
int ndm_udp_read_attach(void (*on_read)(const struct sk_buff *skb))
{
	read_probe = on_read;
	kprobe = (struct kprobe){
		.symbol_name = NDM_UDP_READ_FUNCTION,
		.pre_handler = before_consume,
	};
	return register_kprobe(&kprobe);
}

void ndm_udp_read_detach(void)
{
	unregister_kprobe(&kprobe);
}
#else
int ndm_udp_read_attach(void (*on_read)(const struct sk_buff *skb))
{
	return -EOPNOTSUPP;
}

void ndm_udp_read_detach(void)
{
}
#endif
