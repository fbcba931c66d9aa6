/* SPDX-License-Identifier: GPL-2.0 */
/* Attaching the probes. Callers take turns, except for the status. */
#ifndef NDM_PROBES_H
#define NDM_PROBES_H

#include <linux/jump_label.h>

struct ndm_text;
struct sk_buff;
struct tracepoint;

/* A tracepoint, by name, and the function to attach to it. */
struct ndm_probe {
	const char *name;
	void *function;
	struct tracepoint *tracepoint;	/* NULL if this kernel has none */
	bool attached;
};

/* The first is kfree_skb's, and the rest are for latency. Ends with no name. */
extern struct ndm_probe ndm_probes[];
DECLARE_STATIC_KEY_FALSE(ndm_latency_on);

void ndm_probe_udp_read(const struct sk_buff *skb);

int ndm_probes_start(bool latency);
int ndm_probes_set_latency(bool on);
void ndm_probes_stop(void);
void ndm_probes_status(struct ndm_text *text);

#endif
