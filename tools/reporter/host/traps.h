/* SPDX-License-Identifier: GPL-2.0 */
#ifndef HOST_TRAPS_H
#define HOST_TRAPS_H

#include "host/netlink.h"

/* Fills a row of "traps". Returns false unless @message is about a drop trap. */
bool parse_trap(struct span message, struct row *trap);

#endif
