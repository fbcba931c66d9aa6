/* SPDX-License-Identifier: GPL-2.0 */
/* The debugfs files about memory. Each needs the collector's lock. */
#ifndef NDM_MEMORY_FILES_H
#define NDM_MEMORY_FILES_H

#include "core/text.h"

void ndm_show_iomem(struct ndm_text *text);
void ndm_show_numa(struct ndm_text *text);

#endif
