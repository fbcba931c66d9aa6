// SPDX-License-Identifier: GPL-2.0
#include <linux/mutex.h>

#include "compat/sort.h"

#ifndef NDM_HAVE_SORT_R
/* Guards the two variables below, which sort() has no way to pass on. */
static DEFINE_MUTEX(sort_lock);
static cmp_r_func_t current_compare;
static const void *current_priv;

static int compare_with_priv(const void *a, const void *b)
{
	return current_compare(a, b, current_priv);
}

/* Unlike the function that it stands in for, this one may sleep. */
void sort_r(void *base, size_t num, size_t size, cmp_r_func_t cmp_func,
	    void (*swap_func)(void *a, void *b, int size), const void *priv)
{
	mutex_lock(&sort_lock);
	current_compare = cmp_func;
	current_priv = priv;
	sort(base, num, size, compare_with_priv, swap_func);
	mutex_unlock(&sort_lock);
}
#endif
