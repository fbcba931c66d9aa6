/* SPDX-License-Identifier: GPL-2.0 */
/* Long-lived memory, which adds up to memory_bytes in the status file. */
#ifndef NDM_ALLOC_H
#define NDM_ALLOC_H

#include <linux/numa.h>
#include <linux/percpu.h>

void *ndm_alloc_node(size_t size, int node);
void ndm_free(const void *memory, size_t size);
void __percpu *ndm_alloc_percpu(size_t size);
void ndm_free_percpu(void __percpu *memory, size_t size);
unsigned long ndm_allocated(void);

static inline void *ndm_alloc(size_t size)
{
	return ndm_alloc_node(size, NUMA_NO_NODE);
}

#endif
