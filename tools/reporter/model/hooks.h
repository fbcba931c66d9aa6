/* SPDX-License-Identifier: GPL-2.0 */
/* The places where netfilter sees a packet, and how a call path shows which. */
#ifndef MODEL_HOOKS_H
#define MODEL_HOOKS_H

#include "util.h"

enum layer { LAYER_NETDEV, LAYER_BRIDGE, LAYER_IP, LAYER_ARP };
enum direction { INBOUND = 1, THROUGH = 2, OUTBOUND = 4, ANY_WAY = 7 };

struct hook {
	char name[12];
	uint8_t layer;
	uint8_t number;		/* the kernel's, within the layer */
	uint8_t directions;	/* of the packets that can come there */
	bool bridged;		/* br_netfilter shows it a frame of a bridge */
	const char *callers;
};

/* A set of hooks has a bit for each place in this list. */
#define NR_HOOKS	17
#define ALL_HOOKS	((1U << NR_HOOKS) - 1)
extern const struct hook netfilter_hooks[NR_HOOKS];

/* The hooks that the function which called netfilter runs, or 0 if we do not know it. */
unsigned int hooks_in_stack(const char *stack);
/* The family of nftables that has chains there: "inet" for the IP layer. */
const char *hook_family(const struct hook *hook);
/* Its name in a snapshot: "inet/input", "br_netfilter/forward". */
const char *hook_label(const struct hook *hook);
/* "input", "bridge forward" */
const char *hook_words(const struct hook *hook);

#endif
