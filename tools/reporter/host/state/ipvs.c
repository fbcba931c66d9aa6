// SPDX-License-Identifier: GPL-2.0
/*
 * IPVS: the virtual services and the connections that dropped flows have to do
 * with. Its files in /proc exist only while it is loaded, whereas to ask for
 * its netlink family would load it.
 */
#include <arpa/inet.h>
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "host/state/inquiry.h"
#include "model/address.h"
#include "model/connection.h"

struct reading {
	struct inquiry *inquiry;
	struct table *drafts;	/* a service, and then its servers */
	struct map clients;	/* by protocol and port */
	bool has_services;
};

/* IPv4 is eight hexadecimal digits. */
static const char *plain_address(const char *text)
{
	struct address address = address_parse(text);
	uint32_t v4 = htonl(strtoul(text, NULL, 16));

	if (strlen(text) == 8 && strspn(text, "0123456789ABCDEF") == 8)
		return address_text(&v4, sizeof(v4));
	return address_text(address.bytes, address.size);
}

/* "C0000201:0050" or "[2001:0db8:...]:0050" */
static bool set_endpoint(struct row *row, const char *address, const char *port,
			 char *text)
{
	char *colon = strrchr(text, ':');

	if (!colon)
		return false;
	*colon = '\0';
	row_set_u64(row, port, strtoul(colon + 1, NULL, 16));
	row_set(row, address, plain_address(strtok(text, "[]") ?: ""));
	return is_known(cell(row, address));
}

static void set_protocol(struct row *row, char *name)
{
	for (char *at = name; *at; at++)
		*at = tolower((unsigned char)*at);
	row_set_raw(row, "L4PROTO", name);
}

/* "TCP  C0000201:0050 rr", "FWM  0000002A rr", "  -> C0000202:0050 Masq 1 0 0" */
bool parse_ipvs_server(const char *line, struct row *row)
{
	char kind[8], where[64], method[16];
	unsigned int weight;
	int fields = sscanf(line, "%7s %63s %15s %u", kind, where, method, &weight);

	if (fields < 3)
		return false;
	if (streq(kind, "->")) {
		if (fields < 4)
			return false;
		row_set_raw(row, "METHOD", method);
		row_set_u64(row, "WEIGHT", weight);
		return set_endpoint(row, "SERVER", "SERVER_PORT", where);
	}
	if (streq(kind, "FWM")) {
		row_set_u64(row, "MARK", strtoul(where, NULL, 16));
		return true;
	}
	set_protocol(row, kind);
	return set_endpoint(row, "ADDR", "PORT", where);
}

/* "TCP C0000209 9C40 C0000201 0050 C0000202 0050 ESTABLISHED 899" */
bool parse_ipvs_connection(const char *line, struct row *row)
{
	static const char addresses[3][9] = { "ORIG_SRC", "ORIG_DST", "NAT_DST" };
	static const char ports[3][11] = { "ORIG_SPORT", "ORIG_DPORT", "NAT_DPORT" };
	char proto[8], address[3][48], state[16];
	unsigned int port[3];

	if (sscanf(line, "%7s %47s %x %47s %x %47s %x %15s", proto, address[0],
		   &port[0], address[1], &port[1], address[2], &port[2], state) != 8)
		return false;
	for (int i = 0; i < 3; i++) {
		row_set(row, addresses[i], plain_address(address[i]));
		row_set_u64(row, ports[i], port[i]);
	}
	set_protocol(row, proto);
	row_set(row, "NAT_SRC", cell(row, "ORIG_SRC"));
	row_set(row, "NAT_SPORT", cell(row, "ORIG_SPORT"));
	row_set_raw(row, "STATE", state);
	return is_known(cell(row, "ORIG_SRC"));
}

/* A service is kept whole, or not at all. */
static void end_service(struct reading *reading)
{
	struct inquiry *inquiry = reading->inquiry;
	bool wanted = false;

	for_each_row(row, reading->drafts)
		wanted |= is_known(cell(row, "MARK")) ||
			  inquiry_wants(inquiry, cell(row, "ADDR")) ||
			  inquiry_wants(inquiry, cell(row, "SERVER"));
	for_each_row(row, reading->drafts)
		if (wanted)
			inquiry_keep(inquiry, row);
	reading->drafts->nr_rows = 0;
}

static void take_server(char *line, void *context)
{
	struct reading *reading = context;
	struct table *drafts = reading->drafts;

	if (*line != ' ')
		end_service(reading);
	if (parse_ipvs_server(line, table_add_copy(drafts, table_row(drafts, 0))))
		reading->has_services = true;
	else
		drafts->nr_rows--;
}

static void take_connection(char *line, void *context)
{
	struct reading *reading = context;
	struct row *row = table_add(reading->drafts);
	const struct row_list *flows = NULL;

	reading->drafts->nr_rows = 0;
	if (parse_ipvs_connection(line, row))
		flows = map_get(&reading->clients, row_key(row, "L4PROTO ORIG_SPORT"));
	for_each_in_list(item, flows) {
		const char *dst = cell(item->row, "DST");

		if (!cell_is(row, "ORIG_DST", dst) && !cell_is(row, "NAT_DST", dst))
			continue;
		inquiry_keep(reading->inquiry, row);
		inquiry_want(reading->inquiry, cell(row, "NAT_DST"));
		inquiry_want(reading->inquiry, cell(row, "ORIG_DST"));
		break;
	}
}

static void read_services(struct reading *reading)
{
	reading->drafts = inquiry_drafts(reading->inquiry, "ipvs_servers");
	inquiry_read_lines(reading->inquiry, "ip_vs", take_server, reading);
	end_service(reading);
}

/* Connections outlive their service. The total is first on the third line. */
static bool has_had_connections(struct visit *visit)
{
	uint64_t total;

	return sscanf(visit_read(visit, "ip_vs_stats"), "%*[^\n] %*[^\n] %" SCNx64,
		      &total) == 1 && total;
}

void ask_ipvs(struct inquiry *inquiry)
{
	struct table *servers = snapshot_table(inquiry->visit->snapshot, "ipvs_servers");
	struct reading reading = { inquiry };
	size_t nr_before = servers->nr_rows;

	if (!inquiry->leads)
		return;
	read_services(&reading);
	if (!reading.has_services && !has_had_connections(inquiry->visit))
		return;
	for_each_lead(lead, inquiry->leads) {
		void **slot = map_slot(&reading.clients,
				       row_key(lead->flow, "L4PROTO SPORT"));

		*slot = row_list_add(*slot, lead->flow);
	}
	reading.drafts = inquiry_drafts(inquiry, "ipvs_connections");
	inquiry_read_lines(inquiry, "ip_vs_conn", take_connection, &reading);
	map_free(&reading.clients);

	/* A connection may name a service that no longer lists its server. */
	servers->nr_rows = nr_before;
	read_services(&reading);
}
