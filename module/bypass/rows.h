/* SPDX-License-Identifier: GPL-2.0 */
/* The merged table of the bypass source. It needs the collector's lock. */
#ifndef NDM_BYPASS_ROWS_H
#define NDM_BYPASS_ROWS_H

#include "bypass/event.h"
#include "core/component.h"
#include "core/iface_table.h"

/**
 * struct ndm_bypass_row - a row of the bypass file
 * @key: a wildcard row keeps only its reason and class
 * @key.iface: the interface
 * @key.reason: from ndm_bypass_reason()
 * @key.class: an enum ndm_class
 * @key.target: an enum ndm_bypass_target
 * @key.error: the positive errno, or 0
 * @key.prog_name: the XDP program's name, padded with zeros
 * @prog: the program's id at the latest event, or 0
 * @to_ifindex: the device that the latest event was for, or 0
 * @count: packets
 * @last: the jiffy of the latest
 *
 * Programs are reloaded and their targets come and go while the device stays. If
 * those numbers were in the key, rows that can never age would fill the table.
 */
struct ndm_bypass_row {
	struct ndm_bypass_row_key {
		u32 iface;
		u8 reason;
		u8 class;
		u16 target;
		u32 error;
		char prog_name[BPF_OBJ_NAME_LEN];
	} key __aligned(8);
	u32 prog;
	u32 to_ifindex;
	u64 count;
	u64 last;
};

extern struct ndm_component ndm_bypass_rows_component;
extern struct ndm_iface_table ndm_bypass_rows;

void ndm_bypass_merge(const void *data);
void ndm_bypass_glance(const void *data);

#define NDM_BYPASS_COLUMNS \
	"CLASS SOURCE REASON " NDM_IFACE_COLUMNS " PROG PROG_NAME ERROR TARGET TO_IFINDEX"
void ndm_cells_bypass(struct ndm_text *text, const struct ndm_bypass_row *row);
void ndm_show_bypass(struct ndm_text *text);
void ndm_summarize_bypass(struct ndm_text *text);

#endif
