// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "core/alloc.h"

static atomic_long_t allocated;

static size_t footprint(size_t size)
{
	return size > PAGE_SIZE ? PAGE_ALIGN(size) : roundup_pow_of_two(size);
}

/**
 * ndm_alloc_node() - allocate zeroed memory
 * @size: bytes, not 0
 * @node: the preferred NUMA node
 *
 * Return: memory for ndm_free(), or NULL.
 */
void *ndm_alloc_node(size_t size, int node)
{
	void *memory;

	/* The node of a CPU that was never online may have no data yet. */
	if (node != NUMA_NO_NODE && !node_online(node))
		node = NUMA_NO_NODE;

	/* kvzalloc() would round a table up to a power of two. */
	if (size > PAGE_SIZE)
		memory = vzalloc_node(size, node);
	else
		memory = kzalloc_node(size, GFP_KERNEL, node);
	if (memory)
		atomic_long_add(footprint(size), &allocated);
	return memory;
}

void ndm_free(const void *memory, size_t size)
{
	if (memory)
		atomic_long_sub(footprint(size), &allocated);
	kvfree(memory);
}

/*
 * Allocate whole cache lines, because other CPUs write to some of this memory.
 */
void __percpu *ndm_alloc_percpu(size_t size)
{
	void __percpu *memory;

	size = ALIGN(size, SMP_CACHE_BYTES);
	memory = __alloc_percpu(size, SMP_CACHE_BYTES);
	if (memory)
		atomic_long_add(size * num_possible_cpus(), &allocated);
	return memory;
}

void ndm_free_percpu(void __percpu *memory, size_t size)
{
	size = ALIGN(size, SMP_CACHE_BYTES);
	if (memory)
		atomic_long_sub(size * num_possible_cpus(), &allocated);
	free_percpu(memory);
}

unsigned long ndm_allocated(void)
{
	return atomic_long_read(&allocated);
}
