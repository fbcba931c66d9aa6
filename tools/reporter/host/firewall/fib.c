// SPDX-License-Identifier: GPL-2.0
/* The matches that look at the routing table: fib, addrtype and rpfilter. */
#include <errno.h>
#include <netinet/in.h>
#include <linux/netfilter.h>
#include <linux/netfilter/nf_tables.h>
#include <linux/netfilter/xt_addrtype.h>
#include <linux/netfilter/xt_rpfilter.h>
#include <linux/rtnetlink.h>

#include "host/firewall/questions.h"
#include "host/firewall/run.h"

#define UNKNOWN		(-1)
#define LOOPBACK_INDEX	1

struct question {
	uint8_t to[16], from[16];
	uint32_t len, has_from, mark, device;
};

struct route {
	int type;	/* RTN_*, or UNKNOWN */
	int device;	/* UNKNOWN if it has several */
};

static void take_route(struct span message, void *context)
{
	struct span device = span_attr(span_skip(message, sizeof(struct rtmsg)), RTA_OIF);
	struct route *route = context;
	struct rtmsg header;

	span_copy(message, &header, sizeof(header));
	route->type = header.rtm_type;
	route->device = device.len ? (int)span_u32(device, 0) : UNKNOWN;
}

static int type_of_refusal(int error)
{
	return error == ENETUNREACH || error == EHOSTUNREACH ? RTN_UNREACHABLE :
	       error == EINVAL ? RTN_BLACKHOLE :
	       error == EACCES ? RTN_PROHIBIT : UNKNOWN;
}

static struct route ask_route(struct ruleset *ruleset, const struct question *question)
{
	void **slot = answer_slot(ruleset, take_route, question, sizeof(*question));
	struct rtmsg header = {
		.rtm_family = question->len == 4 ? AF_INET : AF_INET6,
		.rtm_dst_len = question->len * 8,
		.rtm_src_len = question->has_from * question->len * 8,
		.rtm_flags = RTM_F_FIB_MATCH,
	};
	struct route route = { UNKNOWN, UNKNOWN };
	struct nlmsghdr *request;
	int error;

	if (*slot)
		return *(struct route *)*slot;
	request = netlink_request(RTM_GETROUTE, 0, &header, sizeof(header));
	mnl_attr_put(request, RTA_DST, question->len, question->to);
	if (question->has_from)
		mnl_attr_put(request, RTA_SRC, question->len, question->from);
	mnl_attr_put_u32(request, RTA_MARK, question->mark);
	mnl_attr_put_u32(request, RTA_OIF, question->device);
	error = ask_kernel(ruleset, NETLINK_ROUTE, request, take_route, &route);
	if (error)
		route.type = type_of_refusal(error);
	*slot = ruleset_copy(ruleset, &route, sizeof(route));
	return route;
}

/* The type that an address has by its value alone, or UNKNOWN. */
static int evident_type(struct bits address)
{
	static const uint8_t zeroes[16], ones[] = { 255, 255, 255, 255 };

	if (address.len == 16)
		return address.value[0] == 0xff ? RTN_MULTICAST :
		       !memcmp(address.value, zeroes, 16) ? RTN_UNSPEC : UNKNOWN;
	if (!memcmp(address.value, zeroes, 4) || !memcmp(address.value, ones, 4))
		return RTN_BROADCAST;
	return address.value[0] >> 4 == 0xe ? RTN_MULTICAST : UNKNOWN;
}

static struct route route_to(struct ruleset *ruleset, struct bits address)
{
	struct question question = { .len = address.len };
	struct route route = { UNKNOWN, UNKNOWN };

	if (!bits_are_known(address))
		return route;
	route.type = evident_type(address);
	if (route.type != UNKNOWN)
		return route;
	memcpy(question.to, address.value, address.len);
	route = ask_route(ruleset, &question);
	/* IPv4 looks only in its table of local addresses. */
	if (address.len == 4 && route.type > RTN_MULTICAST)
		route.type = RTN_UNICAST;
	return route;
}

int address_type(struct ruleset *ruleset, struct bits address)
{
	return route_to(ruleset, address).type;
}

static struct bits address_of(struct run *run, enum end end)
{
	return run_field(run, address_field(run->matched->value.nfproto == NFPROTO_IPV6, end));
}

/* A VRF has tables of its own, which we do not ask. */
static bool can_ask(const struct run *run)
{
	const struct packet *packet = run->matched;

	return packet->known.nfproto && packet_flag(packet, FIELD(in_vrf)) != YES;
}

static int device_index(struct run *run, bool in)
{
	struct bits index = run_field(run, in ? FIELD(in.index) : FIELD(out.index));

	return bits_are_known(index) ? span_u32((struct span){ (char *)index.value, 4 }, 0) :
				       (uint32_t)UNKNOWN;
}

/* Unless @device is 0, an address of the host counts only on that device. */
static int type_on_device(struct run *run, enum end end, int device)
{
	struct route route = route_to(run->ruleset, address_of(run, end));

	if (!can_ask(run))
		return UNKNOWN;
	if (!device || route.type == UNKNOWN || evident_type(address_of(run, end)) != UNKNOWN)
		return route.type;
	if (address_of(run, end).len == 4 && route.type == RTN_UNICAST)
		return route.type;
	if (device == UNKNOWN || route.device == UNKNOWN)
		return UNKNOWN;
	/* The same address may be on that device too. */
	return route.device == device ? route.type : UNKNOWN;
}

static enum truth has_type(struct run *run, enum end end, int device, uint16_t types)
{
	const uint16_t by_route = XT_ADDRTYPE_LOCAL | XT_ADDRTYPE_ANYCAST;
	int type = type_on_device(run, end, device);

	if (type < 0 || type >= RTN_MAX)
		return MAYBE;
	if (address_of(run, end).len == 4)
		return truth_of(types & 1 << type);
	/* In IPv6 the types overlap, and it is not enough to have one of several. */
	if (types == XT_ADDRTYPE_MULTICAST || (!(types & ~by_route) && !device))
		return truth_of(types & 1 << type);
	return MAYBE;
}

enum truth match_addrtype(const struct op *op, struct run *run)
{
	const struct xt_addrtype_info_v1 *info = (const void *)op->a;
	enum truth truth = YES;
	int device = 0;

	if (info->flags & (XT_ADDRTYPE_LIMIT_IFACE_IN | XT_ADDRTYPE_LIMIT_IFACE_OUT))
		device = device_index(run, info->flags & XT_ADDRTYPE_LIMIT_IFACE_IN);
	if (info->source)
		truth = invert_if(info->flags & XT_ADDRTYPE_INVERT_SOURCE,
				  has_type(run, SOURCE, device, info->source));
	if (info->dest)
		truth = both(truth, invert_if(info->flags & XT_ADDRTYPE_INVERT_DEST,
					      has_type(run, DESTINATION, device, info->dest)));
	return truth;
}

static void take_routing_rule(struct span message, void *context)
{
	struct rtmsg header;

	span_copy(message, &header, sizeof(header));
	*(bool *)context |= header.rtm_src_len;
}

static bool routes_by_source(struct ruleset *ruleset)
{
	void **slot = answer_slot(ruleset, take_routing_rule, "", 0);
	struct rtmsg header = { .rtm_family = AF_INET };
	bool found = false;

	if (!*slot) {
		if (ask_kernel(ruleset, NETLINK_ROUTE,
			       netlink_request(RTM_GETRULE, NLM_F_DUMP, &header, sizeof(header)),
			       take_routing_rule, &found))
			found = true;
		*slot = ruleset_copy(ruleset, &found, sizeof(found));
	}
	return *(bool *)*slot;
}

/* The question for the route to one @end from the other; false if we cannot put it. */
static bool prepare(struct question *question, struct run *run, enum end end, bool by_mark)
{
	struct bits to = address_of(run, end), from = address_of(run, !end);

	if (!can_ask(run) || !bits_are_known(to) || !bits_are_known(from) ||
	    evident_type(to) != UNKNOWN ||
	    (by_mark && !bits_are_known(run_field(run, FIELD(mark)))))
		return false;
	*question = (struct question){ .len = to.len };
	question->mark = by_mark ? run->matched->value.mark : 0;
	memcpy(question->to, to.value, to.len);
	if (evident_type(from) != UNKNOWN)
		return true;
	/* IPv4 takes no question from an address that is not the host's. */
	if (to.len == 4 && address_type(run->ruleset, from) != RTN_LOCAL)
		return !routes_by_source(run->ruleset);
	question->has_from = true;
	memcpy(question->from, from.value, from.len);
	return true;
}

/* The device that leads to that @end, 0 for none, or UNKNOWN. If not 0, only @wanted counts. */
static int device_towards(struct run *run, enum end end, bool by_mark, int wanted)
{
	struct question question;
	struct route route;

	if (wanted == UNKNOWN || !prepare(&question, run, end, by_mark))
		return UNKNOWN;
	if (question.len == 16 && question.to[0] == 0xfe)
		question.device = wanted;
	route = ask_route(run->ruleset, &question);
	if (route.type == UNKNOWN || route.type == RTN_BROADCAST)
		return UNKNOWN;
	if (route.type != RTN_UNICAST)
		return 0;
	if (!wanted || route.device == wanted || route.device == UNKNOWN)
		return route.device;
	if (question.len == 4)
		return 0;
	/* IPv6 may prefer a route by that device to one that is otherwise better. */
	question.device = wanted;
	question.has_from = false;
	return ask_route(run->ruleset, &question).type == RTN_UNICAST ? UNKNOWN : 0;
}

enum truth match_rpfilter(const struct op *op, struct run *run)
{
	uint8_t flags = ((const struct xt_rpfilter_info *)op->a)->flags;
	int in = device_index(run, true), back;

	if (in == LOOPBACK_INDEX)
		return truth_of(!(flags & XT_RPFILTER_INVERT));
	back = device_towards(run, SOURCE, flags & XT_RPFILTER_VALID_MARK,
			      flags & XT_RPFILTER_LOOSE ? 0 : in);
	if (in == UNKNOWN || back == UNKNOWN || (!back && (flags & XT_RPFILTER_ACCEPT_LOCAL)))
		return MAYBE;
	return invert_if(flags & XT_RPFILTER_INVERT, truth_of(back));
}

static int fib_result(const struct fib_options *options, struct run *run)
{
	enum end end = options->flags & NFTA_FIB_F_DADDR ? DESTINATION : SOURCE;
	int in = device_index(run, true), device = 0;

	if (options->flags & (NFTA_FIB_F_IIF | NFTA_FIB_F_OIF))
		device = device_index(run, options->flags & NFTA_FIB_F_IIF);
	if (options->result == NFT_FIB_RESULT_ADDRTYPE)
		return evident_type(address_of(run, end)) == RTN_UNSPEC ? UNKNOWN :
		       type_on_device(run, end, device);
	if (in == UNKNOWN || (in == LOOPBACK_INDEX && run->hook != NF_INET_PRE_ROUTING))
		return UNKNOWN;
	if (in == LOOPBACK_INDEX)
		return in;
	device = device_towards(run, end, options->flags & NFTA_FIB_F_MARK, device);
	/* Newer kernels trust a packet that has found its socket. */
	return run->hook == NF_INET_LOCAL_IN && device != in ? UNKNOWN : device;
}

enum truth run_fib(const struct op *op, struct run *run)
{
	const struct fib_options *options = (const void *)op->a;
	int result = fib_result(options, run);
	uint8_t present[4] = { !!result };

	bits_forget(run_register(run, options->to, DEVICE_NAME_SIZE));
	if (result == UNKNOWN)
		return run->matched->known.nfproto ? YES : MAYBE;
	if (options->flags & NFTA_FIB_F_PRESENT)
		bits_set(run_register(run, options->to, 4), present);
	else if (options->result != NFT_FIB_RESULT_OIFNAME)
		bits_set(run_register(run, options->to, 4), &result);
	return YES;
}
