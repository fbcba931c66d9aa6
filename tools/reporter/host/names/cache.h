/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The table "pods", kept under /run from one run to the next. It is only an aid,
 * so nothing here fails: without it, deleted pods have no names.
 */
#ifndef HOST_NAMES_CACHE_H
#define HOST_NAMES_CACHE_H

#include "model/snapshot.h"

/**
 * struct name_cache - the cache, between reading and writing it
 * @stored: holds the "pods" that were read, if there were any for this load
 * @directory: where it is, or NULL if the module has no ids to keep names by
 * @load_id: of the module
 * @lock: the directory, locked; or -1
 */
struct name_cache {
	struct snapshot *stored;
	const char *directory, *load_id;
	int lock;
};

void cache_open(struct name_cache *cache, const char *root, const char *load_id);
/* Replaces the cache with @pods, and lets go of it. */
void cache_close(struct name_cache *cache, const struct table *pods);

#endif
