/* SPDX-License-Identifier: GPL-2.0 */
/* Reading the kernel's answers about routes. */
#ifndef HOST_ROUTES_H
#define HOST_ROUTES_H

#include "host/netlink.h"

/* The type of route that a look-up's error stands for, such as "none", or NULL. */
const char *route_refusal(int error);
/* The gateway among the attributes of a route or a next hop, or "-". */
const char *route_gateway(struct span attrs);

#endif
