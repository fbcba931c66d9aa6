/* SPDX-License-Identifier: GPL-2.0 */
#ifndef NDM_COMPAT_SORT_H
#define NDM_COMPAT_SORT_H

#include <linux/sort.h>

#include "compat/features.h"

/* RHEL 8 has only sort(). */
#ifndef NDM_HAVE_SORT_R
typedef int (*cmp_func_t)(const void *a, const void *b);
typedef int (*cmp_r_func_t)(const void *a, const void *b, const void *priv);

void sort_r(void *base, size_t num, size_t size, cmp_r_func_t cmp_func,
	    void (*swap_func)(void *a, void *b, int size), const void *priv);
#endif

#endif
