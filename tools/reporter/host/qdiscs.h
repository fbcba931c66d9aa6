/* SPDX-License-Identifier: GPL-2.0 */
/* The packet scheduler's clock, in which qdiscs and policers give their bursts. */
#ifndef HOST_QDISCS_H
#define HOST_QDISCS_H

#include "util.h"

/* How much is sent in that many ticks, at @rate a second. */
uint64_t sent_in_ticks(uint64_t rate, uint64_t ticks);

#endif
