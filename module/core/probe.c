// SPDX-License-Identifier: GPL-2.0
#include <linux/string.h>
#include <linux/tracepoint.h>

#include "core/probe.h"
#include "core/text.h"

static void match_tracepoint(struct tracepoint *tracepoint, void *probes)
{
	struct ndm_probe *probe;

	for (probe = probes; probe && probe->name; probe++)
		if (probe->function && !strcmp(probe->name, tracepoint->name))
			probe->tracepoint = tracepoint;
}

/* Most tracepoints are not exported, so all of them are found by name. */
void ndm_probes_find(struct ndm_probe *probes)
{
	struct ndm_probe *probe;

	for_each_kernel_tracepoint(match_tracepoint, probes);
	for (probe = probes; probe && probe->name; probe++)
		if (probe->function)
			probe->missing = !probe->tracepoint;
}

/* When this returns, none of the probes is running on any CPU. */
void ndm_probes_detach(struct ndm_probe *probes)
{
	struct ndm_probe *probe;

	for (probe = probes; probe && probe->name; probe++) {
		if (!probe->tracepoint || !probe->attached)
			continue;
		tracepoint_probe_unregister(probe->tracepoint, probe->function,
					    NULL);
		WRITE_ONCE(probe->attached, false);
	}
	tracepoint_synchronize_unregister();
}

/**
 * ndm_probes_attach() - attach every probe whose tracepoint this kernel has
 * @probes: the list; they are attached in this order
 *
 * Return: 0, or an error with none of them attached. A missing tracepoint is
 * not an error.
 */
int ndm_probes_attach(struct ndm_probe *probes)
{
	struct ndm_probe *probe;
	int err;

	for (probe = probes; probe && probe->name; probe++) {
		if (!probe->tracepoint)
			continue;
		err = tracepoint_probe_register(probe->tracepoint,
						probe->function, NULL);
		if (err) {
			ndm_probes_detach(probes);
			return err;
		}
		WRITE_ONCE(probe->attached, true);
	}
	return 0;
}

/* Add a space and a name for each attached probe, or for each missing one. */
void ndm_probes_list(const struct ndm_probe *probes, bool attached,
		     struct ndm_text *text)
{
	const struct ndm_probe *probe;

	for (probe = probes; probe && probe->name; probe++)
		if (attached ? READ_ONCE(probe->attached) :
			       READ_ONCE(probe->missing))
			ndm_text_add(text, " %s", probe->name);
}
