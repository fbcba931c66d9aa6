/* SPDX-License-Identifier: GPL-2.0 */
#ifndef NDM_PLACES_H
#define NDM_PLACES_H

struct ndm_text;

/* Each writes the file of that name, under the collector's lock. */
void ndm_show_interfaces(struct ndm_text *text);
void ndm_show_netns(struct ndm_text *text);

#endif
