/* SPDX-License-Identifier: GPL-2.0 */
/* What the attributes of RTM_NEWLINK say of a device's kind and settings. */
#ifndef HOST_LINK_ATTRS_H
#define HOST_LINK_ATTRS_H

#include "host/netlink.h"

/* Fills those columns of a row of "links" that the attributes give. */
void parse_link(struct span attrs, struct row *link);

#endif
