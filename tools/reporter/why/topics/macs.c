// SPDX-License-Identifier: GPL-2.0
/* Whose MAC address a frame was sent to, who chose it, and its bridge port. */
#include "why/topics/state.h"

#define ENTRY_COLUMNS	"NETNS DEV ADDR MAC STATE"

static const struct index links_by_mac = { "links", "MAC" };
static const struct index entries_by_mac = { "neighbours", "MAC" };
static const struct index entries_by_address = { "neighbours", "NETNS ADDR" };
static const struct index fdb = { "fdb", "NETNS MAC" };

/* The entry for the destination, in the sender's namespace if that is here. */
static const struct row *senders_entry(const struct suspect *suspect)
{
	return first_row(look_up(suspect, &entries_by_address, "%s %s",
				 fact(suspect, "far_src.NETNS"),
				 cell(suspect->flow, "DST")));
}

static const char *fact_dmac(const struct suspect *suspect)
{
	const char *mac = fact(suspect, "detail.DMAC");

	return is_known(mac) ? mac : cell(senders_entry(suspect), "MAC");
}

static const char *fact_to_our_mac(const struct suspect *suspect)
{
	const char *mac = fact_dmac(suspect), *ours = fact(suspect, "dev.MAC");

	if (!is_known(mac) || !is_known(ours))
		return "-";
	return streq(mac, ours) ? "yes" : "no";
}

static const struct row *find_mac_owner(const struct suspect *suspect)
{
	const char *mac = fact_dmac(suspect);

	return is_known(mac) ? first_row(look_up(suspect, &links_by_mac, "%s", mac)) :
			       NULL;
}

static const struct row *entry_words(const struct suspect *suspect,
				     const struct row *entry)
{
	struct row *row = made_row(ENTRY_COLUMNS, entry);

	row_set(row, "DEV", cell(link_beside(suspect, entry, cell(entry, "IFINDEX")), "DEV"));
	return row;
}

/* An entry for a gateway on the far end of our veth, which reaches only us. */
static bool is_peers_gateway(const struct suspect *suspect, const struct row *entry)
{
	const struct row *peer = related_row(suspect, "peer");

	return peer && link_beside(suspect, entry, cell(entry, "IFINDEX")) == peer &&
	       !cell_is(entry, "ADDR", cell(suspect->flow, "DST"));
}

/*
 * Another namespace's entry that gave the frame its MAC address: for the
 * destination, or for an address of this device that it uses as a gateway.
 */
static const struct row *find_sent_by(const struct suspect *suspect)
{
	const struct row *dev = related_row(suspect, "dev"), *ours;
	const char *mac = fact_dmac(suspect);

	if (!is_known(mac))
		return NULL;
	if (cell_is(senders_entry(suspect), "MAC", mac))
		return entry_words(suspect, senders_entry(suspect));
	for_each_in_list(item, look_up(suspect, &entries_by_mac, "%s", mac)) {
		ours = own_address(suspect, cell(item->row, "ADDR"), dev);
		if (cell_is(item->row, "NETNS", suspect->netns))
			continue;
		if ((ours && cell_is(ours, "IFINDEX", cell(dev, "IFINDEX"))) ||
		    is_peers_gateway(suspect, item->row))
			return entry_words(suspect, item->row);
	}
	return NULL;
}

/* The address that the sender looked up, if the receiving device stands for it. */
static const char *fact_meant_for_us(const struct suspect *suspect)
{
	const struct row *dev = related_row(suspect, "dev"), *ours;
	const char *gateway;

	ours = own_address(suspect, cell(suspect->flow, "DST"), dev);
	if (dev && cell_is(ours, "IFINDEX", cell(dev, "IFINDEX")))
		return cell(ours, "ADDR");
	gateway = cell(find_sent_by(suspect), "ADDR");
	return cell_is(suspect->flow, "DST", gateway) ? "-" : gateway;
}

/* The port of the suspect's bridge behind which the frame's destination is. */
static const struct row *find_egress(const struct suspect *suspect)
{
	const struct row *dev = related_row(suspect, "dev"), *port;
	const struct row *bridge = cell_is(dev, "KIND", "bridge") ? dev :
				   master_of(suspect, dev);

	for_each_in_list(item, look_up(suspect, &fdb, "%s %s", suspect->netns,
				       fact_dmac(suspect))) {
		port = link_at(suspect, cell(item->row, "IFINDEX"));
		if (bridge && master_of(suspect, port) == bridge)
			return port;
	}
	return NULL;
}

static const struct row *find_port_obstacle(const struct suspect *suspect)
{
	const struct row *in = related_row(suspect, "dev");
	const struct row *out = find_egress(suspect);

	if (!out || out == in)
		return NULL;
	return obstacle_between(suspect, in, out, cell_u64(suspect->flow, "VLAN"));
}

static const struct fact facts[] = {
	{ "dmac", fact_dmac },
	{ "to_our_mac", fact_to_our_mac },
	{ "meant_for_us", fact_meant_for_us },
	{}
};

static const struct relation relations[] = {
	{ "mac_owner", "links", .find = find_mac_owner },
	{ "sent_by", .columns = ENTRY_COLUMNS, .find = find_sent_by },
	{ "egress", "links", .find = find_egress },
	{ "port_obstacle", .columns = OBSTACLE_COLUMNS, .find = find_port_obstacle },
	{}
};

const struct topic macs_topic = { facts, relations };
