/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The collector's timer does not interrupt an isolated CPU, whose counts may so
 * wait in its tables for days. They would all get the time at which they were
 * drained. Instead the timer glances at those rows from its own CPU, and tells
 * the history what is new in them. That is later deducted from the drained rows.
 *
 * Everything here needs the collector's lock.
 */
#ifndef NDM_GLANCE_H
#define NDM_GLANCE_H

#include "core/component.h"

#define NDM_GLANCE_SUMS 4

extern struct ndm_component ndm_glance_component;

void ndm_glance_at(const struct ndm_component *component, bool (*is_spared)(int cpu));
void ndm_glance_end(void);
bool ndm_glance_is_idle(void);
bool ndm_glance_deduct(const void *key, size_t key_size, u64 *sums, unsigned int count);

#endif
