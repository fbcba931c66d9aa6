// SPDX-License-Identifier: GPL-2.0
/*
 * At which hook a sampled packet was, and with which devices. The module tells
 * three: the one that it came in by, that of its route, and that of the drop
 * row, which the kernel changes from the first to the second on the way.
 */
#include <netinet/in.h>
#include <linux/if_arp.h>
#include <linux/netfilter.h>
#include <linux/rtnetlink.h>

#include "host/firewall/questions.h"
#include "host/firewall/sample.h"
#include "output/text.h"

#define NONE		0
#define UNKNOWN		(-1)
#define LOOPBACK_INDEX	1

static int index_in(const struct row *row, const char *column)
{
	return is_known(cell(row, column)) ? (int)(cell_u64(row, column) & INT32_MAX) : UNKNOWN;
}

static int row_device(const struct sample *sample)
{
	return index_in(sample->drop, "IFINDEX") ?: UNKNOWN;
}

static const struct row *link_at(const struct sample *sample, int index)
{
	return index > 0 ? visit_link(sample->visit, index) : NULL;
}

/* The device that @index is enslaved to, if it is of that @kind. */
static int master_of(const struct sample *sample, int index, const char *kind)
{
	const struct row *link = link_at(sample, index);
	int master = cell_u64(link, "MASTER");

	if (!link)
		return index == NONE ? NONE : UNKNOWN;
	return cell_is(link_at(sample, master), "KIND", kind) ? master : NONE;
}

static void set_device(const struct sample *sample, struct packet *packet,
		       struct field field, int index)
{
	const char *name = cell(link_at(sample, index), "DEV");
	struct device_fields device = { index };

	if (index == UNKNOWN)
		return;
	/* The drop row keeps the name of a device that has gone. */
	if (index == row_device(sample) && is_known(cell(sample->drop, "DEV")))
		name = cell(sample->drop, "DEV");
	if (is_known(name))
		strncpy(device.name, text_unescape(name), sizeof(device.name) - 1);
	else if (index != NONE)
		field.len = sizeof(device.index);
	bits_set(packet_bits(packet, field), &device);
}

struct devices {
	int in, out;
};

static struct devices devices_at(const struct sample *sample, const struct hook *hook)
{
	int came_by = index_in(sample->detail, "IIF"), here = row_device(sample);
	int route = index_in(sample->detail, "OIF") ?: UNKNOWN;

	if (hook->layer == LAYER_NETDEV || hook->layer == LAYER_ARP)
		return hook->number ? (struct devices){ NONE, here } :
				      (struct devices){ here, NONE };
	if (hook->layer == LAYER_BRIDGE || hook->bridged)
		return (struct devices){
			hook->number <= NF_INET_FORWARD ? came_by : NONE,
			hook->number >= NF_INET_FORWARD ? here : NONE,
		};
	switch (hook->number) {
	case NF_INET_FORWARD:
		return (struct devices){ here, route };
	case NF_INET_LOCAL_OUT:
		return (struct devices){ NONE, route };
	case NF_INET_POST_ROUTING:
		/* Only some kernels tell this hook where the packet came from. */
		return (struct devices){ UNKNOWN, here };
	}
	return (struct devices){ here, NONE };
}

/* What was routed may still have come through a bridge, and remember its port. */
static void set_routed(const struct sample *sample, const struct hook *hook,
		       struct packet *packet, int in)
{
	const struct row *link = link_at(sample, in);

	set_device(sample, packet, FIELD(out_port), NONE);
	if (hook->number == NF_INET_LOCAL_OUT || (link && !cell_is(link, "KIND", "bridge")))
		packet_set(packet, has_bridge_info, false);
	if (cell_is(link, "KIND", "vrf") || master_of(sample, in, "vrf") > 0)
		packet_set(packet, in_vrf, true);
}

void sample_devices(const struct sample *sample, const struct hook *hook,
		    struct packet *packet)
{
	struct devices devices = devices_at(sample, hook);
	struct devices bridges = {
		master_of(sample, devices.in, "bridge"),
		master_of(sample, devices.out, "bridge"),
	};

	if (hook->layer == LAYER_BRIDGE) {
		set_device(sample, packet, FIELD(in_bridge), bridges.in ?: UNKNOWN);
		set_device(sample, packet, FIELD(out_bridge), bridges.out ?: UNKNOWN);
	} else if (hook->bridged) {
		packet_set(packet, has_bridge_info, true);
		set_device(sample, packet, FIELD(in_port), devices.in ?: UNKNOWN);
		set_device(sample, packet, FIELD(out_port), devices.out);
		devices.in = devices.in ? bridges.in ?: UNKNOWN : NONE;
		devices.out = devices.out ? bridges.out ?: UNKNOWN : NONE;
	} else if (hook->layer == LAYER_IP) {
		set_routed(sample, hook, packet, devices.in);
	}
	set_device(sample, packet, FIELD(in), devices.in);
	set_device(sample, packet, FIELD(out), devices.out);
	if (devices.in == LOOPBACK_INDEX)
		packet_set(packet, in_type, ARPHRD_LOOPBACK);
	else if (devices.in > 0 && packet_flag(packet, FIELD(has_link)) == YES)
		packet_set(packet, in_type, ARPHRD_ETHER);
	/* Below IP, a frame's length has its padding or its header in it. */
	if (hook->layer != LAYER_IP)
		bits_forget(packet_bits(packet, FIELD(len)));
}

static bool may_be(int device, int other)
{
	return device == other || device == UNKNOWN || other == UNKNOWN;
}

/* Whether it may be on the device that it came by, and not yet have been routed. */
static bool has_just_arrived(const struct sample *sample)
{
	int came_by = index_in(sample->detail, "IIF"), here = row_device(sample);
	const char *kind = cell(link_at(sample, here), "KIND");

	/* These devices pass a packet on with the route that it has. */
	return came_by && may_be(came_by, here) &&
	       (may_be(index_in(sample->detail, "OIF"), NONE) ||
		may_be(came_by, LOOPBACK_INDEX) || has_word("bridge vrf", kind));
}

static bool fits_routed_hook(const struct sample *sample, const struct hook *hook,
			     bool has_ipvs)
{
	int came_by = index_in(sample->detail, "IIF"), here = row_device(sample);
	int route = index_in(sample->detail, "OIF");

	switch (hook->number) {
	case NF_INET_PRE_ROUTING:
		return has_just_arrived(sample);
	case NF_INET_LOCAL_IN:
	case NF_INET_FORWARD:
		return came_by && may_be(came_by, here) && route;
	case NF_INET_LOCAL_OUT:
		/* IPVS and IPsec send on a packet that still tells where it came from. */
		return route && (may_be(came_by, NONE) || has_ipvs ||
				 has_word("esp ah", cell(sample->flow, "L4PROTO")));
	}
	return route && may_be(route, here);
}

static bool fits_hook(const struct sample *sample, const struct hook *hook, bool has_ipvs)
{
	int came_by = index_in(sample->detail, "IIF"), here = row_device(sample);
	bool is_arp = cell_is(sample->drop, "PROTO", "arp");

	if (hook->layer == LAYER_NETDEV)
		return hook->number || has_just_arrived(sample);
	if (hook->layer == LAYER_ARP)
		return is_arp && may_be(came_by, hook->number ? NONE : here);
	if (hook->layer == LAYER_IP && is_arp)
		return false;
	if (hook->layer == LAYER_IP && !hook->bridged)
		return fits_routed_hook(sample, hook, has_ipvs);
	if (hook->number >= NF_INET_FORWARD && !master_of(sample, here, "bridge"))
		return false;
	if (hook->number == NF_INET_LOCAL_OUT)
		return master_of(sample, came_by, "bridge") <= NONE;
	return hook->number == NF_INET_POST_ROUTING || master_of(sample, came_by, "bridge");
}

/* The ways that the packet's addresses allow. Source NAT and spoofing fake the source. */
static enum direction direction_of(const struct sample *sample, const struct packet *packet)
{
	struct ruleset *ruleset = sample->ruleset;
	bool ipv6 = packet->value.nfproto == NFPROTO_IPV6;
	int to = address_type(ruleset, packet_bits(packet, address_field(ipv6, DESTINATION)));
	int from = address_type(ruleset, packet_bits(packet, address_field(ipv6, SOURCE)));
	enum direction ways = ANY_WAY;

	if (!packet->known.nfproto)
		return ANY_WAY;
	if (to == RTN_LOCAL)
		ways &= ~THROUGH;
	if (to == RTN_UNICAST && index_in(sample->detail, "OIF") != LOOPBACK_INDEX)
		ways &= ~INBOUND;
	if (!sample->detail && from == RTN_UNICAST)
		ways &= ~OUTBOUND;
	if (!sample->detail && from == RTN_LOCAL)
		ways &= ~THROUGH;
	return ways;
}

/* Evidence that would leave no hook at all is taken to be out of date. */
unsigned int sample_hooks(const struct sample *sample, const struct packet *packet,
			  unsigned int seen, bool has_ipvs)
{
	unsigned int by_devices = 0, by_addresses = 0;
	enum direction ways = ANY_WAY;

	for (int i = 0; i < NR_HOOKS; i++)
		by_devices |= fits_hook(sample, &netfilter_hooks[i], has_ipvs) << i;
	/* If the call paths and the devices disagree, either may be right. */
	seen = seen & by_devices ?: seen | by_devices;
	if (seen & (seen - 1))
		ways = direction_of(sample, packet) | (has_ipvs ? OUTBOUND : 0);
	for (int i = 0; i < NR_HOOKS; i++)
		by_addresses |= !!(netfilter_hooks[i].directions & ways) << i;
	return seen & by_addresses ?: seen;
}
