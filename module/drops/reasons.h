/* SPDX-License-Identifier: GPL-2.0 */
#ifndef NDM_DROPS_REASONS_H
#define NDM_DROPS_REASONS_H

#include <linux/compiler.h>
#include <linux/limits.h>
#include <linux/types.h>

#include "core/component.h"

/* This stands for several reasons that were folded into one row. */
#define NDM_REASON_MANY U32_MAX
/* The upper 16 bits of a reason are its subsystem, which is 0 for the core. */
#define NDM_REASON_SUBSYSTEMS	8
#define NDM_REASONS_EACH	256

extern struct ndm_component ndm_reasons_component;
/* The reason that netfilter gives, or NDM_REASON_VAGUE if it gives none. */
extern u32 ndm_firewall_reason;
/*
 * The packet flags that the class rules test, by subsystem and reason. Probes
 * cannot search the table of names, which needs the collector's lock.
 */
extern u32 ndm_tested_flags[NDM_REASON_SUBSYSTEMS][NDM_REASONS_EACH];

static inline u32 *ndm_tested_flags_of(u32 reason)
{
	u32 subsystem = reason >> 16, number = reason & U16_MAX;

	if (subsystem >= NDM_REASON_SUBSYSTEMS || number >= NDM_REASONS_EACH)
		return NULL;
	return &ndm_tested_flags[subsystem][number];
}

/* Return the packet flags on which the class of a drop depends. Any context. */
static __always_inline u32 ndm_reason_flags(u32 reason)
{
	const u32 *pkt_flags;

	if (likely(reason < NDM_REASONS_EACH))
		return READ_ONCE(ndm_tested_flags[0][reason]);
	pkt_flags = ndm_tested_flags_of(reason);
	return pkt_flags ? READ_ONCE(*pkt_flags) : 0;
}

/* Both need the collector's lock. */
const char *ndm_reason_name(u32 reason);
void ndm_cell_reason(struct ndm_text *text, u32 reason);

#endif
