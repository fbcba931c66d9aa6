/* SPDX-License-Identifier: GPL-2.0 */
#ifndef NDM_COMPAT_MODULE_H
#define NDM_COMPAT_MODULE_H

#include <linux/module.h>

#include "compat/features.h"

/* This module's code and static data. */
static inline unsigned long ndm_module_size(void)
{
#ifdef NDM_HAVE_MODULE_MEMORY
	unsigned long size = 0;

	for_class_mod_mem_type(type, core)
		size += THIS_MODULE->mem[type].size;
	return size;
#else
	return THIS_MODULE->core_layout.size;
#endif
}

/* Where a module's init code lies, until it is freed after MODULE_STATE_LIVE. */
static inline void ndm_module_init_text(const struct module *module,
					unsigned long *start, unsigned long *size)
{
#ifdef NDM_HAVE_MODULE_MEMORY
	*start = (unsigned long)module->mem[MOD_INIT_TEXT].base;
	*size = module->mem[MOD_INIT_TEXT].size;
#else
	*start = (unsigned long)module->init_layout.base;
	*size = module->init_layout.text_size;
#endif
}

#endif
