/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The reasons of the bypass file, and their classes. A reason is an XDP kind
 * or the name of a trap. Everything here needs the collector's lock.
 */
#ifndef NDM_BYPASS_REASONS_H
#define NDM_BYPASS_REASONS_H

#include "bypass/event.h"
#include "core/class.h"
#include "core/component.h"

#define NDM_MAX_TRAPS		128
/* XDP's reasons are its kinds. Then come one for unnamed traps, and the named. */
#define NDM_TRAP_UNNAMED	NDM_TRAP_DROP
#define NDM_BYPASS_REASONS	(NDM_TRAP_UNNAMED + 1 + NDM_MAX_TRAPS)

extern struct ndm_component ndm_bypass_reasons_component;

u8 ndm_bypass_reason(const struct ndm_bypass_key *key);
enum ndm_class ndm_bypass_class(const struct ndm_bypass_key *key, u8 reason,
				const char *freed_in);
const char *ndm_bypass_reason_name(u8 reason);
const char *ndm_bypass_source_name(u8 reason);

#endif
