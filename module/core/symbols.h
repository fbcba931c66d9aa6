/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The names of functions and of drop reasons, which must outlive the module
 * that they came from. Each is kept once and for good, so a module that is
 * loaded again goes on counting in the same rows. Everything here needs the
 * collector's lock.
 */
#ifndef NDM_SYMBOLS_H
#define NDM_SYMBOLS_H

#include <linux/types.h>

#include "core/component.h"

#define NDM_SYMBOL_NONE		0	/* unknown, shown as - */
#define NDM_SYMBOL_MANY		1	/* folded, shown as * */

struct module;

struct ndm_location {
	u32 symbol;
	u32 offset;
};

extern struct ndm_component ndm_symbols_component;

u16 ndm_symbol_intern(const char *name, const char *module);
struct ndm_location ndm_locate(unsigned long address);
u16 ndm_locate_frame(unsigned long address);
struct ndm_location ndm_locate_at(unsigned long address, u64 seen_ns);
const char *ndm_symbol_name(u16 symbol);
const char *ndm_symbol_module(u16 symbol);
u64 ndm_symbol_retired_ns(u16 symbol);
void ndm_symbols_module_changed(const struct module *module, bool going);
void ndm_symbols_catch_up(u64 collected_ns);
void ndm_cell_location(struct ndm_text *text, struct ndm_location location);

/* These two need no lock. */
int ndm_symbols_miss_load(const struct module *module);
bool ndm_function_is(const char *function, const char *patterns);

#endif
