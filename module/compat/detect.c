// SPDX-License-Identifier: GPL-2.0
/*
 * Compile tests, which detect.sh turns into NDM_HAVE_* macros. Distributions
 * backport all of these, so a version number says nothing about them.
 */
#include <linux/skbuff.h>
#include <linux/uaccess.h>
#include <trace/events/skb.h>

#ifndef CONFIG_TRACEPOINTS
#error "netdropmon needs a kernel built with CONFIG_TRACEPOINTS"
#endif
#ifndef CONFIG_DEBUG_FS
#error "netdropmon needs a kernel built with CONFIG_DEBUG_FS"
#endif
#ifndef CONFIG_KALLSYMS
#error "netdropmon needs a kernel built with CONFIG_KALLSYMS"
#endif

void detect(struct sk_buff *skb, struct sock *sk, long *word);

#ifdef TEST_DROP_REASON
enum skb_drop_reason reason = SKB_DROP_REASON_NOT_SPECIFIED;
#endif

#ifdef TEST_XDP_REASON
enum skb_drop_reason reason = SKB_DROP_REASON_XDP;
#endif

#ifdef TEST_RX_SK
void detect(struct sk_buff *skb, struct sock *sk, long *word)
{
	trace_kfree_skb(skb, word, SKB_DROP_REASON_NOT_SPECIFIED, sk);
}
#endif

#ifdef TEST_CONST_RX_SK
void probe(void *data, struct sk_buff *skb, void *location,
	   enum skb_drop_reason reason, const struct sock *rx_sk);

void detect(struct sk_buff *skb, struct sock *sk, long *word)
{
	check_trace_callback_type_kfree_skb(probe);
}
#endif

#ifdef TEST_CONSUME_LOCATION
void detect(struct sk_buff *skb, struct sock *sk, long *word)
{
	trace_consume_skb(skb, word);
}
#endif

#ifdef TEST_SUBSYS_REASONS
#include <net/dropreason.h>

void detect(struct sk_buff *skb, struct sock *sk, long *word)
{
	*word = sizeof(drop_reasons_by_subsys);
}
#endif

/*
 * No header shows that UDP reads free their skb without a tracepoint. These
 * counters came with the same series of patches.
 */
#ifdef TEST_SILENT_UDP_READ
#include <linux/udp.h>

void detect(struct sk_buff *skb, struct sock *sk, long *word)
{
	*word = offsetof(struct udp_sock, drop_counters);
}
#endif

#ifdef TEST_ROOTLESS_KTHREADS
#include <linux/fs_struct.h>

void detect(struct sk_buff *skb, struct sock *sk, long *word)
{
	scoped_with_init_fs() {
		*word = 0;
	}
}
#endif

#ifdef TEST_HK_TYPE
#include <linux/sched/isolation.h>

enum hk_type type = HK_TYPE_DOMAIN;
#endif

#ifdef TEST_MODULE_MEMORY
#include <linux/module.h>

void detect(struct sk_buff *skb, struct sock *sk, long *word)
{
	*word = sizeof(struct module_memory);
}
#endif

#ifdef TEST_MIRRED_TARGETS
#include <linux/netdevice.h>

void detect(struct sk_buff *skb, struct sock *sk, long *word)
{
	*word = offsetof(struct netdev_xmit, sched_mirred_dev);
}
#endif

#ifdef TEST_QDISC_REASONS
#include <net/dropreason-qdisc.h>

enum qdisc_drop_reason reason = QDISC_DROP_GENERIC;
#endif

#ifdef TEST_HRTIMER_SETUP
#include <linux/hrtimer.h>

void detect(struct sk_buff *skb, struct sock *sk, long *word)
{
	hrtimer_setup(NULL, NULL, CLOCK_BOOTTIME, HRTIMER_MODE_ABS);
}
#endif

#ifdef TEST_SORT_R
#include <linux/sort.h>

void detect(struct sk_buff *skb, struct sock *sk, long *word)
{
	sort_r(word, 1, sizeof(*word), NULL, NULL, NULL);
}
#endif

#ifdef TEST_RETRANSMIT_ERROR
#include <trace/events/tcp.h>

void detect(struct sk_buff *skb, struct sock *sk, long *word)
{
	trace_tcp_retransmit_skb(sk, skb, 0);
}
#endif

#ifdef TEST_RESET_REASON
#include <trace/events/tcp.h>

void detect(struct sk_buff *skb, struct sock *sk, long *word)
{
	trace_tcp_send_reset(sk, skb, SK_RST_REASON_NOT_SPECIFIED);
}
#endif

#ifdef TEST_REDIRECT_MAP_TYPE
#include <trace/events/xdp.h>

void probe(void *data, const struct net_device *dev, const struct bpf_prog *xdp,
	   const void *tgt, int err, enum bpf_map_type map_type, u32 map_id,
	   u32 index);

void detect(struct sk_buff *skb, struct sock *sk, long *word)
{
	check_trace_callback_type_xdp_redirect_err(probe);
}
#endif

/*
 * No header shows that a device map's program runs when its batch is sent.
 * This flag came with the same series of patches.
 */
#ifdef TEST_DEVMAP_PROGRAM_IN_BATCH
#include <linux/bpf.h>

int flag = BPF_F_BROADCAST;
#endif
