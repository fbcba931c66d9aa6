// SPDX-License-Identifier: GPL-2.0
/* The routes to a flow's two addresses, and the devices that they leave by. */
#include "why/topic.h"

static const struct index routes = { "routes", "NETNS ADDR" };

static const struct row *route_to(const struct suspect *suspect,
				  const char *column)
{
	return first_row(look_up(suspect, &routes, "%s %s", suspect->netns,
				 cell(suspect->flow, column)));
}

static const struct row *find_to(const struct suspect *suspect)
{
	return route_to(suspect, "DST");
}

static const struct row *find_from(const struct suspect *suspect)
{
	return route_to(suspect, "SRC");
}

static const struct row *find_out(const struct suspect *suspect)
{
	return link_at(suspect, cell(find_to(suspect), "OIF"));
}

static const struct row *find_back(const struct suspect *suspect)
{
	return link_at(suspect, cell(find_from(suspect), "OIF"));
}

static const struct relation relations[] = {
	{ "to", "routes", .find = find_to },
	{ "from", "routes", .find = find_from },
	{ "out", "links", .find = find_out },
	{ "back", "links", .find = find_back },
	{}
};

const struct topic routes_topic = { .relations = relations };
