/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The drops whose reason is only a symptom. host/state/ reads the state behind
 * them, and the knowledge chooses among their causes.
 */
#ifndef MODEL_SYMPTOM_H
#define MODEL_SYMPTOM_H

#include "model/table.h"

enum symptom {
	SYMPTOM_NONE		= 0,
	SYMPTOM_NO_SOCKET	= 0x01,
	SYMPTOM_BAD_SOURCE	= 0x02,
	SYMPTOM_NO_ROUTE	= 0x04,
	SYMPTOM_NO_NEIGHBOUR	= 0x08,
	SYMPTOM_WRONG_MAC	= 0x10,	/* another host's frame, or no port for it */
	SYMPTOM_HOOK		= 0x20,	/* conntrack, NAT and IPVS drop there */
};

/* Of a row of "drops". Where the kernel gave no reason, it is only possible. */
enum symptom symptom_of(const struct row *drop);
/* "no-socket", or "-" for SYMPTOM_NONE. */
const char *symptom_name(enum symptom symptom);

#endif
