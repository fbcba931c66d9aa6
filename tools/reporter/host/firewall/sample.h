/* SPDX-License-Identifier: GPL-2.0 */
/* From the module's rows about a flow to the packet that a hook saw. */
#ifndef HOST_FIREWALL_SAMPLE_H
#define HOST_FIREWALL_SAMPLE_H

#include "host/firewall/ruleset.h"
#include "host/visit.h"
#include "model/hooks.h"

struct sample {
	struct visit *visit;
	struct ruleset *ruleset;
	const struct row *drop;
	const struct row *flow;		/* NULL for what the row's flows leave out */
	const struct row *detail;	/* NULL with a module that has none */
	bool has_our_users;		/* the namespace numbers users as the module does */
};

/* sample.c: the packet as it was when it was dropped, but for its devices. */
void sample_packet(const struct sample *sample, struct packet *packet);
void packet_set_untracked(struct packet *packet, uint32_t state);

/* place.c: adds the devices that the packet has at @hook. */
void sample_devices(const struct sample *sample, const struct hook *hook,
		    struct packet *packet);
/*
 * Those of the hooks in @seen at which the packet can have been. @has_ipvs says
 * that packets which came in may be sent on through the output hook.
 */
unsigned int sample_hooks(const struct sample *sample, const struct packet *packet,
			  unsigned int seen, bool has_ipvs);

#endif
