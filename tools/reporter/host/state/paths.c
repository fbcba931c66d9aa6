// SPDX-License-Identifier: GPL-2.0
/*
 * Route look-ups as a dropped flow met them: with its source, input device,
 * mark and ports, so that policy rules and VRFs have their say. A flow has a
 * row of "paths" for each WAY that its symptom calls for:
 *
 *	onward		to its destination
 *	back		to its source, as the reverse path filter asks
 *	back-marked	the same with its mark, as with src_valid_mark
 */
#include <arpa/inet.h>
#include <errno.h>
#include <stdlib.h>
#include <linux/rtnetlink.h>

#include "host/routes.h"
#include "host/state/inquiry.h"
#include "model/address.h"
#include "model/connection.h"
#include "model/file.h"

/* With an @iif it is about a received packet, and otherwise a local one. */
struct question {
	struct tuple tuple;
	uint32_t iif, oif, mark;
	bool may_be_refused;
};

struct asking {
	struct inquiry *inquiry;
	struct table *drafts;
	struct map answers;
	bool logs_martians;	/* on all devices */
};

static void put_address(struct nlmsghdr *request, int type, const char *text)
{
	struct address address = address_parse(text);

	if (address.family)
		mnl_attr_put(request, type, address.size, address.bytes);
}

static struct nlmsghdr *request_for(const struct question *question)
{
	struct address dst = address_parse(question->tuple.dst);
	const struct tuple *tuple = &question->tuple;
	struct rtmsg header = {
		.rtm_family = dst.family,
		.rtm_flags = RTM_F_FIB_MATCH | RTM_F_LOOKUP_TABLE,
	};
	struct nlmsghdr *request;

	request = netlink_request(RTM_GETROUTE, 0, &header, sizeof(header));
	put_address(request, RTA_DST, tuple->dst);
	put_address(request, RTA_SRC, tuple->src);
	mnl_attr_put_u32(request, RTA_IIF, question->iif);
	mnl_attr_put_u32(request, RTA_OIF, question->oif);
	mnl_attr_put_u32(request, RTA_MARK, question->mark);
	if (streq(tuple->proto, "tcp") || streq(tuple->proto, "udp")) {
		mnl_attr_put_u8(request, RTA_IP_PROTO, port_protocol(tuple->proto));
		mnl_attr_put_u16(request, RTA_SPORT, htons(atoi(tuple->sport)));
		mnl_attr_put_u16(request, RTA_DPORT, htons(atoi(tuple->dport)));
	}
	return request;
}

static void take_path(struct span message, void *row)
{
	parse_route(message, row);
}

/* The ifindex of the VRF that a device is, or is in, or 0. */
static uint32_t vrf_of(const struct asking *asking, uint32_t ifindex)
{
	const struct row *link = inquiry_link(asking->inquiry, ifindex);

	if (!cell_is(link, "KIND", "vrf"))
		link = inquiry_link(asking->inquiry, cell_u64(link, "MASTER"));
	return cell_is(link, "KIND", "vrf") ? cell_u64(link, "IFINDEX") : 0;
}

/* The nearest question that a local sender can ask. */
static struct question as_local(const struct asking *asking,
				struct question question)
{
	if (!inquiry_owns(asking->inquiry, question.tuple.src))
		question.tuple.src = "-";
	question.oif = vrf_of(asking, question.iif);
	question.iif = 0;
	return question;
}

/*
 * IPv4 checks the source of a received packet, and may log it as a martian. If
 * the device does not forward, it gives the same error whatever the routes.
 */
static bool can_ask(const struct asking *asking, const struct question *question)
{
	const struct row *link = inquiry_link(asking->inquiry, question->iif);

	return link && (strchr(question->tuple.dst, ':') ||
			(!asking->logs_martians && !cell_u64(link, "LOG_MARTIANS") &&
			 cell_u64(link, "FORWARDING")));
}

/* A row of the drafts, whose TYPE is unknown if there was no answer. */
static const struct row *ask(struct asking *asking, struct question question)
{
	const char *key = strf("%s %u %u %u %d", tuple_key(question.tuple), question.iif,
			       question.oif, question.mark, question.may_be_refused);
	struct row *answer = map_get(&asking->answers, key);
	int error;

	if (answer)
		return answer;
	if (question.iif && !can_ask(asking, &question))
		return ask(asking, as_local(asking, question));
	answer = table_add(asking->drafts);
	error = netlink_ask(NETLINK_ROUTE, request_for(&question), asking->drafts,
			    take_path, answer);
	/* Its source was refused. Since 6.13 that looks like a blackhole route. */
	if (question.iif && (error == EXDEV || (error == EINVAL && !question.may_be_refused)))
		return ask(asking, as_local(asking, question));
	if (error)
		row_set_raw(answer, "TYPE", route_refusal(error));
	*map_slot(&asking->answers, key) = answer;
	return answer;
}

static const struct row *keep(struct asking *asking, const struct lead *lead,
			      const char *way, struct question question)
{
	struct row *path = inquiry_keep(asking->inquiry, ask(asking, question));
	const char *columns = "ID L4PROTO SRC SPORT DST DPORT", *column;
	const char *gateways = cell(path, "GATEWAYS"), *gateway;

	while ((column = next_word(&columns)))
		row_set(path, column, cell(lead->flow, column));
	row_set(path, "WAY", way);
	while ((gateway = next_word(&gateways)))
		if (is_unicast(gateway))
			inquiry_want(asking->inquiry, gateway);
	return path;
}

/* The kernel asks as if a reply came in by the device that the packet leaves by. */
static void ask_back(struct asking *asking, const struct lead *lead,
		     struct question onward)
{
	struct question back = onward;
	const struct row *path;

	path = keep(asking, lead, "onward", as_local(asking, onward));
	back.tuple = tuple_reversed(onward.tuple);
	if (cell_is(path, "TYPE", "unicast"))
		back.iif = strtoul(cell(path, "OIFS"), NULL, 10);
	else
		back = as_local(asking, back);
	if (back.mark)
		keep(asking, lead, "back-marked", back);
	back.mark = 0;
	keep(asking, lead, "back", back);
}

static void ask_about(struct asking *asking, const struct lead *lead)
{
	struct question question = {
		flow_tuple(lead->flow),
		.iif = cell_u64(lead->detail, "IIF"),
		.mark = cell_u64(lead->detail, "MARK"),
		.may_be_refused = lead->symptom == SYMPTOM_NO_ROUTE,
	};
	uint32_t dropped_on = cell_u64(lead->flow, "IFINDEX");

	if (lead->symptom == SYMPTOM_NO_NEIGHBOUR) {
		/* It was routed before its source was translated. */
		if (question.iif && has_snat(lead->detail) &&
		    cell_is(lead->detail, "CT_DIR", "original"))
			question.tuple = connection_tuple(lead->detail, AFTER_DNAT);
	} else {
		question.iif = question.iif ?: dropped_on;
	}

	if (lead->symptom == SYMPTOM_BAD_SOURCE) {
		if (is_unicast(question.tuple.src))
			ask_back(asking, lead, question);
		return;
	}
	if (!question.iif || inquiry_owns(asking->inquiry, question.tuple.src)) {
		question.iif = dropped_on;
		question = as_local(asking, question);
	}
	keep(asking, lead, "onward", question);
}

void ask_paths(struct inquiry *inquiry)
{
	const char *logs = file_read_value("/proc/sys/net/ipv4/conf/all/log_martians");
	struct asking asking = {
		inquiry, inquiry_drafts(inquiry, "paths"),
		.logs_martians = !logs || !streq(logs, "0"),
	};

	for_each_lead(lead, inquiry->own)
		if (lead->symptom & ROUTING_SYMPTOMS)
			ask_about(&asking, lead);
	map_free(&asking.answers);
}
