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

#endif
