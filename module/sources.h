/* SPDX-License-Identifier: GPL-2.0 */
/* All sources together, in the order of the list in Kbuild. */
#ifndef NDM_SOURCES_H
#define NDM_SOURCES_H

#include "core/source.h"

/* The list ends with NULL. */
extern const struct ndm_source *const ndm_sources[];

int ndm_sources_add(void);
int ndm_sources_start(void);
void ndm_sources_stop(void);
void ndm_sources_summary(struct ndm_text *text);
void ndm_sources_status(struct ndm_text *text);

#endif
