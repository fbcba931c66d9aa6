/* SPDX-License-Identifier: GPL-2.0 */
/* What the tcp source adds to other commands. */
#ifndef COMMANDS_TCP_H
#define COMMANDS_TCP_H

#include "commands/exporter.h"

#define TCP_EVENTS	"retransmit synack_retransmit reset_sent reset_received"

/* The metrics. It needs the tables "tcp" and "netns". */
void export_tcp(struct exporter *to);

#endif
