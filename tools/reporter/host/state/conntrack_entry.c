// SPDX-License-Identifier: GPL-2.0
/*
 * An entry of connection tracking, from ctnetlink or from /proc. As in
 * flow_details, the NAT_ columns are its reply direction turned round: the
 * connection as it looks after NAT.
 */
#include <arpa/inet.h>
#include <stdlib.h>
#include <linux/netfilter/nf_conntrack_common.h>
#include <linux/netfilter/nfnetlink.h>
#include <linux/netfilter/nfnetlink_conntrack.h>

#include "host/state/inquiry.h"
#include "model/address.h"
#include "model/flows.h"

enum { SRC, DST, SPORT, DPORT, NR_FIELDS };

static const char columns[2][NR_FIELDS][11] = {
	{ "ORIG_SRC", "ORIG_DST", "ORIG_SPORT", "ORIG_DPORT" },
	{ "NAT_DST", "NAT_SRC", "NAT_DPORT", "NAT_SPORT" },
};

static void set_port(struct row *row, const char *column, struct span value)
{
	if (value.len)
		row_set_u64(row, column, ntohs(span_u16(value)));
}

static void take_tuple(struct span tuple, bool reply, struct row *row)
{
	struct span ports = span_attr(tuple, CTA_TUPLE_PROTO);
	struct span ip = span_attr(tuple, CTA_TUPLE_IP);
	bool v6 = span_attr(ip, CTA_IP_V6_SRC).len;

	row_set(row, "L4PROTO",
		protocol_name(span_u8(span_attr(ports, CTA_PROTO_NUM))));
	row_set(row, columns[reply][SRC],
		span_address(span_attr(ip, v6 ? CTA_IP_V6_SRC : CTA_IP_V4_SRC)));
	row_set(row, columns[reply][DST],
		span_address(span_attr(ip, v6 ? CTA_IP_V6_DST : CTA_IP_V4_DST)));
	set_port(row, columns[reply][SPORT], span_attr(ports, CTA_PROTO_SRC_PORT));
	set_port(row, columns[reply][DPORT], span_attr(ports, CTA_PROTO_DST_PORT));
}

bool parse_conntrack_message(struct span message, struct row *row)
{
	static const char states[][12] = {
		"-", "SYN_SENT", "SYN_RECV", "ESTABLISHED", "FIN_WAIT",
		"CLOSE_WAIT", "LAST_ACK", "TIME_WAIT", "CLOSE", "SYN_SENT2",
	};
	struct span attrs = span_skip(message, sizeof(struct nfgenmsg));
	struct span tcp = span_attr(span_attr(attrs, CTA_PROTOINFO),
				    CTA_PROTOINFO_TCP);
	unsigned int state = span_u8(span_attr(tcp, CTA_PROTOINFO_TCP_STATE));
	uint32_t status = span_be32(span_attr(attrs, CTA_STATUS));

	take_tuple(span_attr(attrs, CTA_TUPLE_ORIG), false, row);
	take_tuple(span_attr(attrs, CTA_TUPLE_REPLY), true, row);
	row_set(row, "STATE", states[state < ARRAY_SIZE(states) ? state : 0]);
	row_set_u64(row, "REPLIED", !!(status & IPS_SEEN_REPLY));
	return is_known(cell(row, "ORIG_SRC")) && is_known(cell(row, "NAT_SRC"));
}

/* "src=192.0.2.1". Each key comes twice, the second time for the reply. */
static void take_field(char *word, struct row *row)
{
	static const char keys[NR_FIELDS][7] = {
		"src=", "dst=", "sport=", "dport=",
	};

	for (int i = 0; i < NR_FIELDS; i++) {
		const char *column, *value;
		struct address address;

		if (!starts_with(word, keys[i]))
			continue;
		value = word + strlen(keys[i]);
		column = columns[is_known(cell(row, columns[0][i]))][i];
		address = address_parse(value);
		if (i >= SPORT)
			row_set_u64(row, column, strtoul(value, NULL, 10));
		else
			row_set(row, column,
				address_text(address.bytes, address.size));
	}
}

/* "ipv4 2 tcp 6 117 SYN_SENT src=... [UNREPLIED] src=... mark=0 use=2" */
bool parse_conntrack_line(char *line, struct row *row)
{
	char *word;

	row_set(row, "REPLIED", "1");
	for (int i = 0; (word = strtok_r(line, "\n ", &line)); i++) {
		if (i == 3)
			row_set(row, "L4PROTO", protocol_name(atoi(word)));
		else if (streq(word, "[UNREPLIED]"))
			row_set(row, "REPLIED", "0");
		else if (strchr(word, '='))
			take_field(word, row);
		else if (i == 5 && cell_is(row, "L4PROTO", "tcp"))
			row_set_raw(row, "STATE", word);
	}
	return is_known(cell(row, "ORIG_SRC")) && is_known(cell(row, "NAT_SRC"));
}
