/* SPDX-License-Identifier: GPL-2.0 */
#ifndef NDM_DROPS_REASONS_H
#define NDM_DROPS_REASONS_H

#include <linux/limits.h>
#include <linux/types.h>

#include "core/component.h"

/* This stands for several reasons that were folded into one row. */
#define NDM_REASON_MANY U32_MAX

extern struct ndm_component ndm_reasons_component;
/* The reason that netfilter gives, or NDM_REASON_VAGUE if it gives none. */
extern u32 ndm_firewall_reason;

u32 ndm_reason_flags(u32 reason);

/* Both need the collector's lock. */
const char *ndm_reason_name(u32 reason);
void ndm_cell_reason(struct ndm_text *text, u32 reason);

#endif
