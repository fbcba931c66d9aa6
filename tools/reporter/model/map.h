/* SPDX-License-Identifier: GPL-2.0 */
/* A hash map from text to a pointer. A zeroed map is empty. */
#ifndef MODEL_MAP_H
#define MODEL_MAP_H

#include "util.h"

struct map {
	struct map_entry *entries;
	size_t size, used;
	struct arena keys;
};

void *map_get(const struct map *map, const char *key);
/*
 * Returns where @key's value is kept, and adds the key with the value NULL if
 * it is new. The pointer is valid until the next call.
 */
void **map_slot(struct map *map, const char *key);
void map_free(struct map *map);

#endif
