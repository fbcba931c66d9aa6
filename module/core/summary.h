/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Cells for the summary file, which is for people. Each has a fixed width,
 * whatever its value, so that a source can keep its lines within 80 columns.
 * Each is followed by a space, which the widths below include.
 */
#ifndef NDM_CORE_SUMMARY_H
#define NDM_CORE_SUMMARY_H

#include "core/text.h"

#define NDM_SUMMARY_WIDTH	80

/* These take 8 columns each, and align to the right. They round down. */
void ndm_summary_count(struct ndm_text *text, u64 count);
void ndm_summary_wait(struct ndm_text *text, u64 ns);
void ndm_summary_age(struct ndm_text *text, u64 seconds);

/* This takes 11 columns. */
void ndm_summary_netns(struct ndm_text *text, u32 id);

/* This takes 27 columns. */
#define NDM_SUMMARY_IFACE	"NETNS      DEV             "
void ndm_summary_iface(struct ndm_text *text, u32 id);

#endif
