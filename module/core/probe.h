/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Attaching probes to tracepoints. Each function takes a list that ends with an
 * empty entry. Changes happen under the kernel's lock for our parameters, and
 * the status file reads the result without it.
 */
#ifndef NDM_PROBE_H
#define NDM_PROBE_H

#include <linux/types.h>

struct ndm_text;
struct tracepoint;

/**
 * struct ndm_probe - a tracepoint, and the function to attach to it
 * @name: the tracepoint's name
 * @function: the probe. If it is NULL, the source attaches to @name in another
 *	way, such as a kprobe, and sets @attached and @missing itself.
 * @tracepoint: what ndm_probes_find() found, or NULL
 * @attached: the probe is in place
 * @missing: this kernel does not offer it
 */
struct ndm_probe {
	const char *name;
	void *function;
	struct tracepoint *tracepoint;
	bool attached;
	bool missing;
};

/* The entry for the tracepoint @event and the function probe_@event(). */
#define NDM_PROBE(event) { .name = #event, .function = probe_##event }
/* The entry for a tracepoint that the kernel's configuration leaves out. */
#define NDM_NO_PROBE(event) { .name = #event, .missing = true }

void ndm_probes_find(struct ndm_probe *probes);
int ndm_probes_attach(struct ndm_probe *probes);
void ndm_probes_detach(struct ndm_probe *probes);
void ndm_probes_list(const struct ndm_probe *probes, bool attached,
		     struct ndm_text *text);

#endif
