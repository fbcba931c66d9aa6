/* SPDX-License-Identifier: GPL-2.0 */
/* The lines of the summary file about TCP. */
#ifndef NDM_TCP_SUMMARY_H
#define NDM_TCP_SUMMARY_H

struct ndm_text;

void ndm_summarize_tcp(struct ndm_text *text);

#endif
