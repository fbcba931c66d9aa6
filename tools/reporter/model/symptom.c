// SPDX-License-Identifier: GPL-2.0
#include "match.h"
#include "model/symptom.h"

static const struct {
	enum symptom symptom;
	const char *name, *reasons, *functions;
} symptoms[] = {
	{ SYMPTOM_NO_SOCKET, "no-socket", "NO_SOCKET",
	  "__udp?_lib_rcv*|udp_rcv*|udpv6_rcv*|tcp_v?_rcv*" },
	{ SYMPTOM_BAD_SOURCE, "bad-source", "IP_RPFILTER|IP_LOCAL*|IP_INVALID_*",
	  "ip_rcv_finish*" },
	{ SYMPTOM_NO_ROUTE, "no-route", "IP_*NOROUTES|IP_INADDRERRORS",
	  "ip_error*|ip6_pkt_*|dst_discard*|ip_forward*|ip6_forward*" },
	{ SYMPTOM_NO_NEIGHBOUR, "no-neighbour", "NEIGH_*",
	  "neigh_destroy*|neigh_invalidate*|__neigh_event_send*|neigh_resolve_*|*_error_report*" },
	{ SYMPTOM_WRONG_MAC, "wrong-mac", "OTHERHOST|VXLAN_*|NO_TX_TARGET",
	  "ip*_rcv_core*|*br_forward*|br_flood*|br_handle_frame_finish*|vxlan_*" },
	{ SYMPTOM_HOOK, "hook", "", "nf_hook_slow*|ip_vs_*" },
};

/* A reason that is given outweighs the function, which serves many. */
enum symptom symptom_of(const struct row *drop)
{
	const char *reason = cell(drop, "REASON");
	bool vague = matches("-|NOT_SPECIFIED|NETFILTER_DROP|IP_INHDR|QUEUE_PURGE", reason);

	/* A kernel that has reasons always gives one for a missing socket. */
	if (cell_is(drop, "CLASS", "noise") ||
	    (streq(reason, "NOT_SPECIFIED") && starts_with(cell(drop, "LOCATION"), "tcp_")))
		return SYMPTOM_NONE;
	for (size_t i = 0; i < ARRAY_SIZE(symptoms); i++)
		if (vague ? matches(symptoms[i].functions, cell(drop, "LOCATION")) :
			    matches(symptoms[i].reasons, reason))
			return symptoms[i].symptom;
	return SYMPTOM_NONE;
}

const char *symptom_name(enum symptom symptom)
{
	for (size_t i = 0; i < ARRAY_SIZE(symptoms); i++)
		if (symptoms[i].symptom == symptom)
			return symptoms[i].name;
	return "-";
}
