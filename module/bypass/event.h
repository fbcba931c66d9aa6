/* SPDX-License-Identifier: GPL-2.0 */
/* A drop that XDP or a device reported, as a probe describes it. */
#ifndef NDM_BYPASS_EVENT_H
#define NDM_BYPASS_EVENT_H

#include <linux/bpf.h>
#include <linux/limits.h>

enum ndm_bypass_kind {
	NDM_BYPASS_MANY,	/* folded, shown as * */
	NDM_XDP_ABORTED,
	NDM_XDP_INVALID_ACTION,
	NDM_XDP_TX_FAILED,
	NDM_XDP_REDIRECT_FAILED,
	NDM_XDP_XMIT_FAILED,
	NDM_XDP_CPUMAP_FULL,
	NDM_XDP_CPUMAP_NOMEM,
	NDM_TRAP_DROP,
	NDM_TRAP_EXCEPTION,
};

/* Where a redirect was to take the packet. */
enum ndm_bypass_target {
	NDM_TARGET_NONE,
	NDM_TARGET_DEV,
	NDM_TARGET_CPU,
	NDM_TARGET_SOCKET,
};

/* In place of a location: kfree_skb always follows such an event. */
#define NDM_SURELY_FREED ULONG_MAX

/**
 * struct ndm_bypass_key - what tells events apart on a CPU; starts as all zeros
 * @iface: the device's interface
 * @kind: an enum ndm_bypass_kind
 * @target: an enum ndm_bypass_target
 * @error: the positive errno of a failure, or 0
 * @prog: the id of the XDP program, or 0 if the tracepoint names none
 * @to_ifindex: the device that a redirect was for, or 0
 * @trap: the address of a trap's name in its driver. Like a location, it is
 *	read by the collector, which runs before a module goes away.
 * @freed_at: the location of a kfree_skb that may have been of the same packet,
 *	or 0. Only the collector can name it, and so tell whether it was.
 */
struct ndm_bypass_key {
	u32 iface;
	u8 kind;
	u8 target;
	u16 error;
	union {
		struct {
			u32 prog;
			u32 to_ifindex;
		};
		const char *trap;
	};
	unsigned long freed_at;
} __aligned(8);

/**
 * struct ndm_bypass_event - one or more events, and a row of the per-CPU table
 * @key: what they have in common
 * @count: packets
 * @last: the jiffy of the latest
 * @prog_name: the name of the program in @key, or all zeros
 */
struct ndm_bypass_event {
	struct ndm_bypass_key key;
	u64 count;
	unsigned long last;
	char prog_name[BPF_OBJ_NAME_LEN];
};

static inline bool ndm_is_trap(enum ndm_bypass_kind kind)
{
	return kind >= NDM_TRAP_DROP;
}

#endif
