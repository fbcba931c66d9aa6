// SPDX-License-Identifier: GPL-2.0
/* Most tracepoints are not exported, so all are found by name. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/tracepoint.h>

#include "compat/udp_read.h"
#include "core/text.h"
#include "latency/state.h"
#include "latency/tracker.h"
#include "probes.h"

#define DROP_PROBE	(&ndm_probes[0])
#define LATENCY_PROBES	(&ndm_probes[1])

static bool kprobe_attached;
static bool kprobe_failed;

static void find_probe(struct tracepoint *tracepoint, void *unused)
{
	struct ndm_probe *probe;

	for (probe = ndm_probes; probe->name; probe++)
		if (!strcmp(probe->name, tracepoint->name))
			probe->tracepoint = tracepoint;
}

static int attach(struct ndm_probe *probe)
{
	int err;

	if (!probe->tracepoint)
		return 0;
	err = tracepoint_probe_register(probe->tracepoint, probe->function, NULL);
	WRITE_ONCE(probe->attached, !err);
	return err;
}

static void detach(struct ndm_probe *probe)
{
	if (probe->attached)
		tracepoint_probe_unregister(probe->tracepoint, probe->function,
					    NULL);
	WRITE_ONCE(probe->attached, false);
}

static void stop_latency(void)
{
	struct ndm_probe *probe;

	ndm_latency_disarm();
	if (kprobe_attached)
		ndm_udp_read_detach();
	WRITE_ONCE(kprobe_attached, false);
	for (probe = LATENCY_PROBES; probe->name; probe++)
		detach(probe);
	static_branch_disable(&ndm_latency_on);

	/* Packets that a probe was holding have escaped the first clearing. */
	tracepoint_synchronize_unregister();
	ndm_tracker_clear();
}

static int start_latency(void)
{
	struct ndm_probe *probe;
	int err;

	static_branch_enable(&ndm_latency_on);
	for (probe = LATENCY_PROBES; probe->name; probe++) {
		err = attach(probe);
		if (err) {
			stop_latency();
			return err;
		}
	}
	if (ndm_udp_read_needs_kprobe()) {
		err = ndm_udp_read_attach(ndm_probe_udp_read);
		WRITE_ONCE(kprobe_attached, !err);
		WRITE_ONCE(kprobe_failed, !!err);
	}
	ndm_latency_arm();
	return 0;
}

int ndm_probes_set_latency(bool on)
{
	if (on == static_key_enabled(&ndm_latency_on))
		return 0;
	if (on)
		return start_latency();
	stop_latency();
	return 0;
}

/* When this returns, no probe is running. */
void ndm_probes_stop(void)
{
	ndm_probes_set_latency(false);
	detach(DROP_PROBE);
	tracepoint_synchronize_unregister();
}

int ndm_probes_start(bool latency)
{
	int err;

	for_each_kernel_tracepoint(find_probe, NULL);
	if (!DROP_PROBE->tracepoint) {
		pr_err("this kernel has no kfree_skb tracepoint\n");
		return -ENODEV;
	}

	err = attach(DROP_PROBE) ?: ndm_probes_set_latency(latency);
	if (err)
		ndm_probes_stop();
	return err;
}

static void list_probes(struct ndm_text *text, const char *key, bool attached)
{
	const struct ndm_probe *probe;
	size_t empty;

	ndm_text_add(text, "%s:", key);
	empty = text->len;
	for (probe = ndm_probes; probe->name; probe++)
		if (attached ? READ_ONCE(probe->attached) : !probe->tracepoint)
			ndm_text_add(text, " %s", probe->name);
	if (attached ? READ_ONCE(kprobe_attached) : READ_ONCE(kprobe_failed))
		ndm_text_add(text, " %s", NDM_UDP_READ_FUNCTION);
	ndm_text_add(text, "%s\n", text->len == empty ? " -" : "");
}

void ndm_probes_status(struct ndm_text *text)
{
	list_probes(text, "probes_attached", true);
	list_probes(text, "probes_missing", false);
}
