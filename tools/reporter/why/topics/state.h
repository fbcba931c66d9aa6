/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the topics share that look at the state behind a symptom. The fault may
 * lie in another namespace than the drop, so these take one as an argument.
 */
#ifndef WHY_TOPICS_STATE_H
#define WHY_TOPICS_STATE_H

#include "why/topic.h"

/* An address, with its device. DEV_STATE is the device's STATE. */
#define STATION_COLUMNS \
	"NETNS IFINDEX DEV KIND MAC DEV_STATE VRF ADDR PREFIX SUBNET SCOPE STATE"

/* state.c */
/* A row in scratch, with those of its cells that @from has too. */
struct row *made_row(const char *columns, const struct row *from);
/* What @find gives for the suspect, worked out once. */
const struct row *found_once(const struct suspect *suspect,
			     const struct row *(*find)(const struct suspect *));
/* The same suspect, as if it were in the namespace of @row. */
struct suspect suspect_in(const struct suspect *suspect, const struct row *row);
/* Adds @word to a list for people, which begins as "-" and stays short. */
const char *list_add(const char *list, const char *word);

/* stacking.c. All take and give rows of "links", or NULL. */
/* The device with that ifindex in the namespace of @near. */
const struct row *link_beside(const struct suspect *suspect, const struct row *near,
			      const char *ifindex);
const struct row *master_of(const struct suspect *suspect, const struct row *link);
/* A veth's other end, or what a VLAN, macvlan or tunnel is stacked on. */
const struct row *linked_to(const struct suspect *suspect, const struct row *link);
const struct row *vrf_of(const struct suspect *suspect, const struct row *link);
const struct row_list *devices_of_kind(const struct suspect *suspect, const char *netns,
				       const char *kind);
const struct row_list *members_of(const struct suspect *suspect,
				  const struct row *link);
const struct row_list *stacked_on(const struct suspect *suspect,
				  const struct row *link);
/* An IPv4 setting such as "RP_FILTER": the larger of the device's and "all". */
uint64_t ipv4_setting(const struct suspect *suspect, const struct row *link,
		      const char *column);

/* addresses.c. These give rows of "addresses". */
const struct row_list *addresses_of(const struct suspect *suspect,
				    const struct row *link);
/* The namespace's own, on @link if it is there. */
const struct row *own_address(const struct suspect *suspect, const char *address,
			      const struct row *link);
const struct row_list *address_owners(const struct suspect *suspect,
				      const char *address);
const char *subnet_of(const struct row *address);
/* From such a row, one of STATION_COLUMNS; NULL from NULL. */
const struct row *station_of(const struct suspect *suspect,
			     const struct row *address);

/* policy_routing.c */
struct routed {
	const char *src, *dst, *iif;	/* @iif is a device's name */
	const struct row *vrf;
	uint32_t mark;
};

struct route_choice {
	const struct row *rule, *route;	/* either may be NULL */
	bool known;			/* nothing was in doubt */
};

/* The rule and the route that decide, by the tables that were read. */
struct route_choice choose_route(const struct suspect *suspect,
				 const struct routed *packet);
/* The best of a table's routes to @address, or the best that is worse than @than. */
const struct row *best_route(const struct suspect *suspect, const char *table,
			     const char *address, const struct row *than);
bool route_uses(const struct row *route, const struct row *link);
/* As "ip route" and "ip rule" print them; "-" for NULL. */
const char *route_words(const struct suspect *suspect, const struct row *route);
const char *rule_words(const struct row *rule);

/* segment.c */
#define OBSTACLE_COLUMNS "KIND NETNS DEV BRIDGE STATE VLAN VLANS OTHER"

/* A device that a broadcast reaches, or would but for @obstacle. */
struct arrival {
	const struct row *link, *obstacle;
	const struct arrival *next;
};

/**
 * struct segment - where a broadcast goes that a device sends
 * @stations: the devices of this host that take it in
 * @exits: those by which it leaves the host, or goes where it cannot be followed
 * @obstacle: the first that it meets
 * @reaches_any: it gets to a station or an exit
 */
struct segment {
	const struct arrival *stations, *exits;
	const struct row *obstacle;
	bool reaches_any;
};

const struct segment *segment_of(const struct suspect *suspect,
				 const struct row *link);
/* For an address that @link's namespace has: another's on that link, or NULL. */
const struct row *rival_for(const struct suspect *suspect, const struct row *link,
			    const char *address);
/* What keeps a bridge from passing a frame with that tag, or 0, between two ports. */
const struct row *obstacle_between(const struct suspect *suspect,
				   const struct row *in, const struct row *out,
				   unsigned int tag);

/* ipvs.c */
#define IPVS_COLUMNS \
	"NETNS SERVICE SERVERS USABLE LIST SERVER SERVER_ADDR SERVER_STATE STATE METHOD"
/* The service that a connection was sent to, and how its server stands, or NULL. */
const struct row *ipvs_service_of(const struct suspect *suspect,
				  const struct row *connection);

#endif
