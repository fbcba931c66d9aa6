/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The collector moves what probes have recorded into the merged tables. It does
 * so for each reader, when a per-CPU table gets crowded, before a module's
 * symbols go away, and every five seconds. Its lock guards every merged table,
 * the symbols and the history.
 */
#ifndef NDM_COLLECTOR_H
#define NDM_COLLECTOR_H

#include <linux/types.h>

#include "core/component.h"

int ndm_collector_add(struct ndm_component *const *list);
void ndm_collector_remove_all(void);
int ndm_collector_start(void);
void ndm_collector_stop(void);
void ndm_collector_lock(void);
void ndm_collector_unlock(void);
int ndm_collector_read(void (*show)(struct ndm_text *text), struct ndm_text *text);
bool ndm_collector_spares(int cpu);
void ndm_collector_drain_crowded(void);
void ndm_collector_reset(void);
u64 ndm_collector_epoch_seconds(void);
void ndm_collector_status(struct ndm_text *text);

#endif
